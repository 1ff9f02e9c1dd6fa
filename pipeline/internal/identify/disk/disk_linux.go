package disk

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

var syncFileSystem = unix.Syncfs

func reflink(from, to string, perm fs.FileMode) bool {
	source, err := Open(from)
	if err != nil {
		return false
	}
	defer source.Close()
	file, err := Create(to, perm)
	if err != nil {
		return false
	}
	defer file.Close()
	if unix.IoctlFileClone(int(file.file.Fd()), int(source.Fd())) != nil {
		_ = Remove(to) // if it stays, the caller's other way fails and says why
		return false
	}
	return true
}

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

// StartSync begins to write a file to the disk, so that a later sync has less to wait for.
func StartSync(path string) {
	if file, err := Open(path); err == nil {
		_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // that sync reports any failure
		_ = file.Close()
	}
}
