package store

import (
	"fmt"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A Format is the file that says which layout a folder of Fovea's has.
type Format struct {
	Dir, Of string
	Version int
}

func (f Format) path() string { return filepath.Join(f.Dir, "format") }

// Check refuses a later version. It reports false if the file is absent, or empty after a power cut.
func (f Format) Check() (marked bool, err error) {
	text, err := disk.ReadFile(f.path())
	if disk.Absent(err) || err == nil && len(text) == 0 {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var version int
	if _, err := fmt.Sscanf(string(text), "fovea "+f.Of+" %d", &version); err != nil {
		return false, fmt.Errorf("%s does not say %q; if the folder is Fovea's %s, delete that one file",
			f.path(), fmt.Sprint("fovea ", f.Of, " ", f.Version), f.Of)
	}
	if version > f.Version {
		return false, fmt.Errorf("%s has format %d, from a newer Fovea; this one reads format %d, so upgrade it", f.Dir, version, f.Version)
	}
	return true, nil
}

// Mark makes the folder, hidden from git, unless it is marked already.
func (f Format) Mark() error {
	if marked, err := f.Check(); marked || err != nil {
		return err
	}
	if err := HideFromGit(f.Dir, disk.Replace); err != nil {
		return err
	}
	return disk.Replace(f.path(), fmt.Appendf(nil, "fovea %s %d\n", f.Of, f.Version))
}

// HideFromGit gives a folder a .gitignore of everything, unless it has one.
func HideFromGit(dir string, write func(path string, data []byte) error) error {
	if path := filepath.Join(dir, ".gitignore"); !disk.Exists(path) {
		return write(path, []byte("*\n"))
	}
	return nil
}
