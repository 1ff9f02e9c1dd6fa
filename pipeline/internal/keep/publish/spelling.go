package publish

import (
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// folding returns what makes the names of one file equal: nothing, unless the output folder's disk ignores letter case.
func (f *Folder) folding() func(name string) string {
	if !disk.Exists(filepath.Join(f.Dir, strings.ToUpper(ownerFile))) {
		return func(name string) string { return name }
	}
	return func(name string) string { return strings.ToLower(norm.NFC.String(name)) }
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
