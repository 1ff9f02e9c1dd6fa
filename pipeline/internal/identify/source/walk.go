package source

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// An Entry is a file or folder, by its slash-separated path below a root.
type Entry struct {
	Name string
	disk.Info
}

type identity struct{ device, inode uint64 }

func identify(info disk.Info) identity { return identity{info.Device, info.Inode} }

type walker struct {
	root, shown, glob string
	leaveOut          rules
	own               []identity // Fovea's folders
	aboveOwn          []identity // the folders above those, which are left out if they hold nothing else
	trail             []identity
	entries           []Entry
}

// Walk lists all that is below a folder, following symbolic links. Errors call the folder shown.
func Walk(root, shown string) ([]Entry, error) {
	info, err := disk.Stat(root)
	if err != nil {
		return nil, err
	}
	w := walker{root: root, shown: shown}
	err = w.walk("", info, true)
	return w.entries, err
}

// walk lists a folder: all of it if whole, and otherwise what matches the glob.
func (w *walker) walk(below string, info disk.Info, whole bool) error {
	if slices.Contains(w.trail, identify(info)) {
		return fmt.Errorf("%s is a link to a folder that holds it; remove the link, or leave it out", w.show(below))
	}
	w.trail = append(w.trail, identify(info))
	defer func() { w.trail = w.trail[:len(w.trail)-1] }()
	folder, err := disk.OpenFolder(filepath.Join(w.root, below))
	if err != nil {
		return err
	}
	defer folder.Close()
	w.entries = slices.Grow(w.entries, len(folder.Entries))
	for _, listed := range folder.Entries {
		name := listed.Name()
		entry := Entry{Name: name}
		if below != "" {
			entry.Name = below + "/" + name
		}
		wanted := whole || matches(w.glob, entry.Name)
		if !wanted && !w.mayMatchBelow(entry.Name) || w.leaveOut.match(w.root, entry.Name, name) {
			continue
		}
		entry.Info, err = folder.Stat(name)
		switch {
		case entry.Mode == content.Folder:
			if err := w.descend(entry, wanted); err != nil {
				return err
			}
		case !wanted:
		case entry.Mode != "":
			w.entries = append(w.entries, entry)
		default:
			return unreadable(filepath.Join(w.root, entry.Name), w.show(entry.Name), err)
		}
	}
	return nil
}

func (w *walker) descend(folder Entry, wanted bool) error {
	if slices.Contains(w.own, identify(folder.Info)) {
		return nil
	}
	if wanted {
		w.entries = append(w.entries, Entry{folder.Name, disk.Info{Mode: content.Folder}})
	}
	before := len(w.entries)
	if err := w.walk(folder.Name, folder.Info, wanted); err != nil {
		return err
	}
	if wanted && len(w.entries) == before && slices.Contains(w.aboveOwn, identify(folder.Info)) {
		w.entries = w.entries[:before-1]
	}
	return nil
}

func (w *walker) mayMatchBelow(folder string) bool {
	patterns := strings.Split(w.glob, "/")
	for i, name := range strings.Split(folder, "/") {
		if strings.Contains(patterns[i], "**") || strings.Count(patterns[i], "{") != strings.Count(patterns[i], "}") {
			return true
		}
		if i == len(patterns)-1 || !matches(patterns[i], name) {
			return false
		}
	}
	return true
}

func (w *walker) show(below string) string { return Below(w.shown, below) }

// Below joins a name to a folder as a user wrote it, keeping its "./".
func Below(folder, name string) string {
	if name == "" {
		return folder
	}
	return strings.TrimSuffix(folder, "/") + "/" + path.Clean(name)
}

// unreadable says why there is no file or folder at a path, given stat's error.
func unreadable(at, shown string, err error) error {
	target, linkErr := disk.Readlink(at)
	switch {
	case err == nil:
		return fmt.Errorf("%s is a pipe, a socket or a device, which has no content to hash; leave it out", shown)
	case errors.Is(err, syscall.ELOOP):
		return fmt.Errorf("%s is a loop of symbolic links; remove it, or leave it out", shown)
	case disk.Absent(err) && linkErr == nil:
		return fmt.Errorf("%s is a link to %s, which does not exist; mend it, or leave it out", shown, target)
	case disk.Absent(err):
		return &missingError{at, shown}
	}
	return fmt.Errorf("%s: %w", shown, errors.Unwrap(err))
}
