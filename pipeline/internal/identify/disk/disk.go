// Package disk is the one way in which the engine changes files, so that a
// test can make any single change fail, or be the last before a crash.
package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Fault is asked before each change, if a test sets it, and an error from it is returned instead of making the change.
var Fault func(op, path string) error

func do(op, path string, change func() error) error {
	var err error
	if Fault != nil {
		err = Fault(op, path)
	}
	if err == nil {
		err = ignoringEINTR(change)
	}
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

func ignoringEINTR(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// withParent makes the folder of path only if a change turns out to need it.
func withParent(op, path string, change func() error) error {
	err := do(op, path, change)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	return do(op, path, change)
}

// MkdirAll makes a folder and those above it.
func MkdirAll(path string) error {
	err := withParent("mkdir", path, func() error { return unix.Mkdir(path, 0o777) })
	if errors.Is(err, fs.ErrExist) {
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			return nil
		}
	}
	return err
}

// MkdirPrivate makes a folder that must not exist, for this user alone.
func MkdirPrivate(path string) error {
	return do("mkdir", path, func() error { return unix.Mkdir(path, 0o700) })
}

// A File is open for writing.
type File struct{ file *os.File }

// Create makes a file that must not exist, and the folders above it.
func Create(path string, perm fs.FileMode) (*File, error) {
	return open(path, unix.O_CREAT|unix.O_EXCL|unix.O_WRONLY, perm)
}

// Append opens a file at its end, making it and the folders above it if need be.
func Append(path string) (*File, error) {
	return open(path, unix.O_CREAT|unix.O_APPEND|unix.O_RDWR, 0o666)
}

func open(path string, flags int, perm fs.FileMode) (*File, error) {
	var fd int
	err := withParent("create", path, func() (err error) {
		fd, err = unix.Open(path, flags|unix.O_CLOEXEC, uint32(perm))
		return err
	})
	if err != nil {
		return nil, err
	}
	return &File{os.NewFile(uintptr(fd), path)}, nil
}

func (f *File) Write(data []byte) (n int, err error) {
	err = do("write", f.file.Name(), func() (err error) {
		n, err = f.file.Write(data)
		return err
	})
	return n, err
}

// Close may be called twice, so that it can be both deferred and checked.
func (f *File) Close() error {
	if err := f.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

// WriteNew makes a file that must not exist.
func WriteNew(path string, data []byte, perm fs.FileMode) error {
	file, err := Create(path, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Replace writes a file so that a reader sees the old bytes or the new, never a part.
func Replace(path string, data []byte) error {
	return ReplaceVia(filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"), path, data)
}

// ReplaceVia is Replace for a folder that the user sees, where crashes must not pile up drafts. No other process may use draft.
func ReplaceVia(draft, path string, data []byte) error {
	err := WriteNew(draft, data, 0o666)
	if errors.Is(err, fs.ErrExist) && Remove(draft) == nil {
		err = WriteNew(draft, data, 0o666)
	}
	if err == nil {
		err = Rename(draft, path)
	}
	if err != nil {
		_ = Remove(draft) // the first error is the one to report
	}
	return err
}

// Rename moves a file or folder, making the folders above its new place.
func Rename(from, to string) error {
	return withParent("rename to", to, func() error { return unix.Rename(from, to) })
}

// Exchange swaps two files or folders in one step. Its error is [errors.ErrUnsupported] where the file system cannot.
func Exchange(a, b string) error {
	return do("exchange", b, func() error {
		err := exchange(a, b)
		if errors.Is(err, unix.EINVAL) {
			return unix.ENOTSUP
		}
		return err
	})
}

// Link gives a file a second name, which must not exist.
func Link(from, to string) error {
	return withParent("link", to, func() error { return unix.Link(from, to) })
}

// Symlink makes path point to target.
func Symlink(target, path string) error {
	return withParent("symlink", path, func() error { return unix.Symlink(target, path) })
}

// Chmod sets permissions.
func Chmod(path string, perm fs.FileMode) error {
	return do("chmod", path, func() error { return unix.Chmod(path, uint32(perm)) })
}

// SetTime sets a file's modification time, in nanoseconds.
func SetTime(path string, nanoseconds int64) error {
	at := unix.NsecToTimespec(nanoseconds)
	return do("set the time of", path, func() error { return unix.UtimesNano(path, []unix.Timespec{at, at}) })
}

// Remove deletes a file or an empty folder, if it is there.
func Remove(path string) error {
	if err := do("remove", path, func() error { return os.Remove(path) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveAll deletes a folder, even one in which a command left read-only folders.
func RemoveAll(path string) error {
	return do("remove", path, func() error {
		if os.RemoveAll(path) == nil {
			return nil
		}
		_ = filepath.WalkDir(path, func(at string, entry fs.DirEntry, err error) error { // what still fails shows below
			if err == nil && entry.IsDir() {
				_ = os.Chmod(at, 0o700)
			}
			return nil
		})
		return os.RemoveAll(path)
	})
}
