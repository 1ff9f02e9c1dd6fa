package disk

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A Folder is open for reading.
type Folder struct {
	file *os.File
	// Entries are sorted by name.
	Entries []fs.DirEntry
}

// OpenFolder lists a folder. The caller closes it.
func OpenFolder(path string) (*Folder, error) {
	file, _, err := openNoted(path, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	entries, err := file.ReadDir(-1)
	if err != nil {
		spoilTrace()
		_ = file.Close()
		return nil, err
	}
	noteEntries(path, entries)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return &Folder{file, entries}, nil
}

// Stat is that of an entry, and spares the kernel the folder's path.
func (f *Folder) Stat(name string) (Info, error) {
	info, err := stat(int(f.file.Fd()), name, 0)
	if tracing.Load() != nil {
		noteStat(askStat, f.file.Name()+"/"+name, info, err)
	}
	return info, err
}

// Close leaves the entries as they are.
func (f *Folder) Close() { _ = f.file.Close() }

// ReadDir gives a folder's entries, sorted by name.
func ReadDir(path string) ([]fs.DirEntry, error) {
	folder, err := OpenFolder(path)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Entries, nil
}

// list gives them in the file system's order.
func list(path string) ([]fs.DirEntry, error) {
	file, _, err := openNoted(path, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ReadDir(-1)
}
