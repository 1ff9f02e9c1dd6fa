package publish

import (
	"path/filepath"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// Files lists the files in all the manifests of the folder state.
func Files(state string) (files content.Listing) {
	entries, _ := disk.ReadDir(state) // none, before the first run
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "published-") {
			continue
		}
		m := manifest{path: filepath.Join(state, entry.Name()), ignoresCase: func() bool { return false }}
		for _, name := range m.unwanted(func(string) bool { return false }) {
			for _, item := range m.at(name) {
				if item.Mode != content.Folder {
					files = append(files, item)
				}
			}
		}
	}
	return files
}
