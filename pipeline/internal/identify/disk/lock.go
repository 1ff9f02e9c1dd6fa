package disk

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// The kernel drops a lock with its process, so none is ever stale. A file
// system without locks grants every one.

func tryLock(fd uintptr, how int) bool {
	return !errors.Is(unix.Flock(int(fd), how|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// Lock holds the file until it is closed. If another holds it, waiting is called once.
func (f *File) Lock(ctx context.Context, shared bool, waiting func()) error {
	how := unix.LOCK_EX
	if shared {
		how = unix.LOCK_SH
	}
	for tries := 0; !tryLock(f.file.Fd(), how); tries++ {
		if tries == 2 && waiting != nil { // not at once, since Locked holds a file for an instant
			waiting()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(15 * time.Millisecond):
		}
	}
	return nil
}

// Lock opens a file and holds it until it is closed.
func Lock(ctx context.Context, path string, shared bool, waiting func()) (*File, error) {
	file, err := Append(path)
	if err != nil {
		return nil, err
	}
	if err := file.Lock(ctx, shared, waiting); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Locked reports whether a live process holds a file for itself.
func Locked(path string) bool {
	file, err := Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return !tryLock(file.Fd(), unix.LOCK_SH)
}
