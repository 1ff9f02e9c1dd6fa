package disk

import (
	"errors"
	"math"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Free returns the bytes that this user may still write to the file system of a path. Tests replace it.
var Free = func(path string) int64 {
	for !Exists(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	var info unix.Statfs_t
	if unix.Statfs(path, &info) != nil || info.Blocks == 0 { // unknown, so a write will find out
		return math.MaxInt64
	}
	block := uint64(info.Bsize)
	return int64(min(info.Bavail, math.MaxInt64/block) * block)
}

// Full reports an error that means a full disk, or a quota that is used up.
func Full(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }
