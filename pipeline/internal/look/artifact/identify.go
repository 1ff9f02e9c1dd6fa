package artifact

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// A Match is a job that made some bytes.
type Match struct {
	Run *history.Run
	Job *history.Job
	// Name is JOB:PORT, and the file's path if it is in a folder.
	Name string
}

// Identify finds the jobs that made a file or folder with these bytes, in the newest run that has any. The likeliest is first.
func (f Finder) Identify(ctx context.Context, path string) (matches []Match, digest content.Digest, err error) {
	digest, err = digestOf(ctx, path)
	if err != nil {
		return nil, digest, err
	}
	ids, err := f.History.IDs()
	listed := map[content.Digest]bool{}
	for i := len(ids) - 1; i >= 0 && len(matches) == 0 && ctx.Err() == nil; i-- {
		run, err := f.History.Read(ids[i])
		if err != nil {
			continue
		}
		for _, job := range run.Jobs {
			for _, output := range job.Outputs {
				if output.Digest == digest {
					matches = append(matches, Match{run, job, job.Name + ":" + output.Port})
				} else if output.Mode == content.Folder && !listed[output.Digest] {
					listed[output.Digest] = true
					listing, _ := content.ParseListing(f.Store.Note(output.Digest))
					at := slices.IndexFunc(listing, func(item content.Item) bool { return item.Digest == digest })
					if at >= 0 {
						matches = append(matches, Match{run, job, listing[at].Name + " of " + job.Name + ":" + output.Port})
					}
				}
			}
		}
	}
	// A published file lies in its job's folder.
	folder := filepath.Dir(filepath.Clean(path))
	at := slices.IndexFunc(matches, func(m Match) bool { return strings.HasSuffix(folder, "/"+m.Job.Name) })
	if at > 0 {
		matches[0], matches[at] = matches[at], matches[0]
	}
	return matches, digest, err
}

func digestOf(ctx context.Context, path string) (digest content.Digest, err error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		digest, _, err = disk.Hash(ctx, path)
		return digest, err
	}
	entries, err := source.Walk(path, path)
	listing := make(content.Listing, len(entries))
	for i := 0; err == nil && i < len(entries); i++ {
		item := &listing[i]
		item.Name, item.Mode = entries[i].Name, entries[i].Mode
		if item.Mode != content.Folder {
			item.Digest, item.Size, err = disk.Hash(ctx, filepath.Join(path, item.Name))
		}
	}
	return listing.Item("").Digest, err
}
