package disk

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

var syncFileSystem func(fd int) error

func reflink(from, to string, perm fs.FileMode) bool {
	return withParent("clone to", to, func() error { return unix.Clonefile(from, to, 0) }) == nil && Chmod(to, perm&0o755) == nil
}

func exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }

// StartSync does nothing, since macOS has no way to begin a sync without waiting for it.
func StartSync(string) {}
