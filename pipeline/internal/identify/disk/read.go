package disk

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

// A Stamp changes when its file does, unless that happens within a tick of the change before.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

// Tick bounds the step of the file system's clock: a few milliseconds, or two seconds where it keeps no fractions.
func (s Stamp) Tick() time.Duration {
	if s.Changed%1e7 == 0 {
		return 2 * time.Second
	}
	return 20 * time.Millisecond
}

// Info is what the engine needs from stat.
type Info struct {
	Stamp
	Mode   content.Mode // empty for a symbolic link, a pipe, a socket or a device
	Device uint64
	Links  uint64
}

// Stat follows symbolic links.
func Stat(path string) (Info, error) { return stat(unix.AT_FDCWD, path, 0) }

// Lstat does not follow a last symbolic link.
func Lstat(path string) (Info, error) { return stat(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW) }

// StatIn is Stat of a name in an open folder, which spares the kernel the path.
func StatIn(folder *os.File, name string) (Info, error) { return stat(int(folder.Fd()), name, 0) }

// StatFresh is Stat past a network file system's cache of attributes, which opening a file renews.
func StatFresh(path string) (Info, error) {
	file, err := Open(path)
	if err != nil {
		return Info{}, err
	}
	defer file.Close()
	var raw unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &raw); err != nil {
		return Info{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return infoOf(&raw), nil
}

func stat(folder int, path string, flags int) (Info, error) {
	var raw unix.Stat_t
	err := ignoringEINTR(func() error { return unix.Fstatat(folder, path, &raw, flags) })
	if err != nil {
		return Info{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return infoOf(&raw), nil
}

func infoOf(raw *unix.Stat_t) Info {
	//nolint:unconvert // the types differ between systems
	info := Info{Stamp: Stamp{raw.Size, raw.Mtim.Nano(), raw.Ctim.Nano(), raw.Ino}, Device: uint64(raw.Dev), Links: uint64(raw.Nlink)}
	switch kind := raw.Mode & unix.S_IFMT; {
	case kind == unix.S_IFDIR:
		info.Mode = content.Folder
	case kind == unix.S_IFREG && raw.Mode&unix.S_IXUSR != 0:
		info.Mode = content.Executable
	case kind == unix.S_IFREG:
		info.Mode = content.File
	}
	return info
}

func openToRead(path string) (int, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err == nil {
			return fd, nil
		}
		if !errors.Is(err, unix.EINTR) {
			return fd, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// Open is os.Open without its attempt to poll the file, which costs five system calls.
func Open(path string) (*os.File, error) {
	fd, err := openToRead(path)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// ReadFile is os.ReadFile in three system calls instead of nine, for a file under 4 kB.
func ReadFile(path string) ([]byte, error) {
	var start [4096]byte
	fd, err := openToRead(path)
	if err != nil {
		return nil, err
	}
	n, err := unix.Read(fd, start[:])
	_ = unix.Close(fd)
	if err != nil || n == len(start) {
		return os.ReadFile(path)
	}
	return bytes.Clone(start[:n]), nil
}

// Absent reports an error which means that there is nothing at a path.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) }

// Exists reports whether anything, even a dangling link, is at path.
func Exists(path string) bool {
	_, err := Lstat(path)
	return err == nil
}
