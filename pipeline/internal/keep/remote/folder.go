package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A folder is a file:// remote. What is made in it gets the folder's own permissions,
// whatever the umask, so that all who can push to it can also push after each other.
type folder struct {
	dir    string
	mode   fs.FileMode
	syncer disk.Syncer
}

// openFolder makes no folder above dir, since an absent one may be a file system that is not mounted.
func openFolder(dir string, create bool) (backend, error) {
	if create && !disk.Exists(dir) && disk.Exists(filepath.Dir(dir)) {
		if err := disk.MkdirAll(dir); err != nil {
			return nil, err
		}
	}
	info, err := os.Stat(dir)
	switch {
	case disk.Absent(err) && !disk.Exists(filepath.Dir(dir)):
		return nil, fmt.Errorf("%s does not exist; make or mount it", filepath.Dir(dir))
	case disk.Absent(err):
		return nil, errors.New("the folder does not exist; the first push makes it")
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, errors.New("it is a file, not a folder")
	}
	return &folder{dir: dir, mode: info.Mode() & (fs.ModePerm | fs.ModeSetgid)}, nil
}

func (f *folder) get(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	if _, err := f.size(ctx, name); err != nil { // opening a pipe would wait for ever
		return nil, err
	}
	file, err := disk.Open(f.dir + "/" + name)
	if disk.Absent(err) {
		return nil, errAbsent
	} else if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f *folder) makeFolder(name string) error {
	if name == "." || disk.Exists(f.dir+"/"+name) {
		return nil
	}
	if err := errors.Join(f.makeFolder(path.Dir(name)), disk.MkdirAll(f.dir+"/"+name)); err != nil {
		return err
	}
	_ = os.Chmod(f.dir+"/"+name, f.mode) // another may have made it first, or the file system has no modes
	return nil
}

func (f *folder) put(ctx context.Context, name string, from *io.SectionReader) error {
	if err := f.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	draft := filepath.Join(f.dir, path.Dir(name), "."+rand.Text()+".tmp")
	_, _, err := disk.Save(ctx, from, draft, 0o444)
	if err == nil {
		_ = disk.Chmod(draft, f.mode&0o444) // as for folders
		err = f.syncer.Sync(draft)
	}
	if err == nil {
		err = disk.Rename(draft, f.dir+"/"+name)
	}
	if err != nil {
		_ = disk.Remove(draft) // the first error is the one to report
	}
	return err
}

func (f *folder) size(_ context.Context, name string) (int64, error) {
	info, err := os.Stat(f.dir + "/" + name)
	if disk.Absent(err) || err == nil && !info.Mode().IsRegular() {
		return 0, errAbsent
	} else if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f *folder) list(ctx context.Context, below string, visit func(string, int64) bool) error {
	return fs.WalkDir(os.DirFS(f.dir), below, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			var info fs.FileInfo
			info, err = entry.Info()
			if err == nil && !visit(name, info.Size()) {
				return fs.SkipAll
			}
		}
		if err == nil || disk.Absent(err) {
			return ctx.Err()
		}
		return err
	})
}

func (f *folder) remove(_ context.Context, name string) error { return disk.Remove(f.dir + "/" + name) }
