package disk

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
)

// A Syncer makes files durable, in one batch for all who ask while the last is being written.
type Syncer struct {
	writing sync.Mutex
	mu      sync.Mutex
	next    *batch
}

type batch struct {
	paths []string
	done  bool
	err   error
}

// Sync returns when the files, which are on one file system, and their names would survive a power cut.
func (s *Syncer) Sync(paths ...string) error {
	s.mu.Lock()
	if s.next == nil {
		s.next = &batch{}
	}
	mine := s.next
	mine.paths = append(mine.paths, paths...)
	s.mu.Unlock()

	s.writing.Lock()
	defer s.writing.Unlock()
	if !mine.done {
		s.mu.Lock()
		s.next = nil
		s.mu.Unlock()
		mine.done, mine.err = true, syncAll(mine.paths)
	}
	return mine.err
}

func syncAll(paths []string) error {
	if len(paths) > threshold.SyncEach && syncFileSystem != nil {
		return flush(filepath.Dir(paths[0]), func(file *os.File) error { return syncFileSystem(int(file.Fd())) })
	}
	for _, path := range paths {
		paths = append(paths, filepath.Dir(path))
	}
	slices.Sort(paths)
	for i, path := range slices.Backward(slices.Compact(paths)) {
		// On macOS, fsync leaves the data in the drive's cache. Sync empties all of that cache, slowly, so it is called last.
		call := func(file *os.File) error { return unix.Fsync(int(file.Fd())) }
		if i == 0 {
			call = (*os.File).Sync
		}
		if err := flush(path, call); err != nil {
			return err
		}
	}
	return nil
}

func flush(path string, call func(*os.File) error) error {
	return do("sync", path, func() error {
		file, err := Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := call(file); !errors.Is(err, unix.EINVAL) { // a file system that cannot sync a folder
			return err
		}
		return nil
	})
}
