package publish

import (
	"path"
	"strings"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// fold gives the key in items of a path: the same for all spellings that the disk takes for one name.
func (m *manifest) fold(name string) string {
	if m.ignoresCase() {
		return strings.ToLower(nfc.Of(name))
	}
	return name
}

// respell renames the parts of a path that were published in another letter case.
func (f *Folder) respell(name string) {
	for before := f.manifest.spelling(name); before != name; before, name = path.Dir(before), path.Dir(name) {
		if path.Base(before) != path.Base(name) {
			above := f.Dir + "/" + path.Dir(before) + "/"
			_ = disk.Rename(above+path.Base(before), above+path.Base(name)) // or else it opens by either name
		}
	}
}
