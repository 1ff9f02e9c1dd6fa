package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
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
func Stat(path string) (Info, error) {
	info, err := stat(unix.AT_FDCWD, path, 0)
	noteStat(askStat, path, info, err)
	return info, err
}

// Lstat does not follow a last symbolic link.
func Lstat(path string) (Info, error) {
	info, err := stat(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW)
	noteStat(askLstat, path, info, err)
	return info, err
}

// StatFresh is Stat past a network file system's cache of attributes, which opening a file renews.
func StatFresh(path string) (Info, error) {
	info, err := statFresh(unix.AT_FDCWD, path)
	noteStat(askFresh, path, info, err)
	return info, err
}

func statFresh(folder int, path string) (Info, error) {
	fd, info, err := openAndStat(folder, path, unix.O_NONBLOCK) // it may have become a pipe
	if err == nil {
		_ = unix.Close(fd)
	}
	return info, err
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

func openToRead(folder int, path string, flags int) (fd int, _ error) {
	err := ignoringEINTR(func() (err error) {
		fd, err = unix.Openat(folder, path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
		return err
	})
	if err != nil {
		return fd, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return fd, nil
}

func openAndStat(folder int, path string, flags int) (int, Info, error) {
	fd, err := openToRead(folder, path, flags)
	if err != nil {
		return fd, Info{}, err
	}
	var raw unix.Stat_t
	if err := unix.Fstat(fd, &raw); err != nil {
		_ = unix.Close(fd)
		return fd, Info{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return fd, infoOf(&raw), nil
}

// openNoted is os.Open without its attempt to poll the file, which costs five system calls. A trace hears only of a failure.
func openNoted(path string, flags int) (*os.File, Info, error) {
	fd, info, err := openAndStat(unix.AT_FDCWD, path, flags)
	if err != nil {
		noteStat(askFresh, path, info, err)
		return nil, info, err
	}
	return os.NewFile(uintptr(fd), path), info, nil
}

// Open spoils a trace, which cannot know what the caller reads.
func Open(path string) (*os.File, error) {
	spoilTrace()
	file, _, err := openNoted(path, 0)
	return file, err
}

// ReadFile reads a whole file.
func ReadFile(path string) ([]byte, error) { return read(path, math.MaxInt64, askFresh) }

// ReadImmutable is ReadFile for a file that is only ever made or removed, so that a trace need not open it again.
func ReadImmutable(path string) ([]byte, error) { return read(path, math.MaxInt64, askStat) }

// ReadAtMost reads a file up to a limit.
func ReadAtMost(path string, limit int64) ([]byte, error) { return read(path, limit, askFresh) }

func read(path string, limit int64, stamp question) ([]byte, error) {
	file, info, err := openNoted(path, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text := bytes.NewBuffer(make([]byte, 0, min(info.Size, limit)+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(file, limit)); err != nil {
		spoilTrace()
		return nil, err
	}
	noteContent(stamp, path, info, func() content.Digest { return content.Of(text.Bytes()) })
	return text.Bytes(), nil
}

// Readlink gives the target of a symbolic link.
func Readlink(path string) (string, error) {
	_, _ = Lstat(path) // for a trace: a link cannot be changed, only replaced
	return os.Readlink(path)
}

// Absent reports an error which means that there is nothing at a path.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) }

// Exists reports whether anything, even a dangling link, is at path.
func Exists(path string) bool {
	_, err := Lstat(path)
	return err == nil
}
