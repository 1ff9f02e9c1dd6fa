package query

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// Save writes a user's file beside its place, and moves it there only when it is whole and on disk.
func Save(name string, write func(io.Writer) error) error {
	path, perm := resolved(name), fs.FileMode(0o666)
	old, err := os.Stat(path)
	switch {
	case err != nil:
	case !old.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file; name another", name)
	case old.Mode()&0o200 == 0:
		return fmt.Errorf("%s is read-only; name another", name)
	default:
		perm = old.Mode().Perm()
	}
	return replace(name, path, func(draft string) error {
		if err := create(draft, perm, write); err != nil {
			return err
		}
		return new(disk.Syncer).Sync(draft)
	})
}

// SaveFolder fills a folder that is new or empty.
func SaveFolder(name string, fill func(draft string) error) error {
	entries, err := os.ReadDir(name)
	if len(entries) > 0 || err != nil && disk.Exists(filepath.Clean(name)) {
		return fmt.Errorf("%s exists and is not an empty folder; remove it, or name another", name)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	return replace(name, resolved(path), func(draft string) error {
		if err := disk.MkdirAll(draft); err != nil {
			return err
		}
		return fill(draft)
	})
}

// resolved follows symbolic links, if the path exists.
func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

// replace builds a temporary file or folder beside path, and renames it there.
func replace(name, path string, build func(draft string) error) error {
	draft := filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp")
	err := build(draft)
	if err == nil {
		err = disk.Rename(draft, path)
	}
	if err == nil {
		return nil
	}
	_ = disk.RemoveAll(draft) // the first error is the one to report
	if inPath, is := errors.AsType[*fs.PathError](err); is && inPath.Path == draft {
		err = inPath.Err
	}
	return fmt.Errorf("%s was not written: %w", name, err)
}

func create(path string, perm fs.FileMode, write func(io.Writer) error) error {
	file, err := disk.Create(path, perm)
	if err != nil {
		return err
	}
	defer file.Close()
	out := bufio.NewWriterSize(file, 1<<16)
	if err := write(out); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return file.Close()
}
