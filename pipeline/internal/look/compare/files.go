package compare

import (
	"context"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
)

// Files names the files whose bytes differ. Two lone files are compared whatever their names.
func Files(ctx context.Context, before, after []artifact.File) (changes []string, err error) {
	var listings [2]content.Listing
	for i, files := range [][]artifact.File{before, after} {
		for _, file := range files {
			item := content.Item{Name: file.Place(), Digest: file.Digest}
			if len(before) == 1 && len(after) == 1 {
				item.Name = after[0].Place()
			}
			if item.Digest.IsZero() {
				item.Digest, _, err = disk.Hash(ctx, file.Path)
				if err != nil {
					return nil, err
				}
			}
			// A folder output's own name is no part of what is compared.
			_, below, inFolder := strings.Cut(file.Name, "/")
			if inFolder && !file.Digest.IsZero() && len(file.Labels) == 0 && len(files) > 1 {
				item.Name = below
			}
			listings[i] = append(listings[i], item)
		}
	}
	return key.ChangedFiles(".", listings[0], listings[1]), nil
}

// Lines gives the hunks by which two texts differ.
func Lines(before, after []byte) []string {
	const header = 3
	lines := strings.Split(strings.TrimSuffix(string(diff.Diff("a", before, "b", after)), "\n"), "\n")
	return lines[min(header, len(lines)):]
}
