package publish

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A folder cannot be deleted in one step. So it first moves, in one step, to its own name below retiredFolder,
// and is cleared there like any published path: by this run or, after a crash, by the next.

func (f *Folder) retired() string { return f.Dir + "/" + retiredFolder }

func (f *Folder) moveToRetired(ctx context.Context, from, name string) error {
	if err := f.clear(ctx, f.retired(), name); err != nil {
		return err
	}
	return disk.Rename(from, f.retired()+"/"+name)
}

// swap puts a draft in the place of what is at name, and clears that.
func (f *Folder) swap(ctx context.Context, d draft, name string) error {
	at, old := f.at(name), f.retired()+"/"+name
	if err := f.moveToRetired(ctx, d.path, name); err != nil {
		return err
	}
	err := disk.Exchange(old, at)
	if errors.Is(err, errors.ErrUnsupported) { // so for a moment neither is there
		err = exchangeVia(d.path, old, at)
	}
	if err != nil {
		return err
	}
	for below, inode := range d.linked { // which live on in the new folder, edited or not
		if info, _ := disk.Lstat(f.retired() + "/" + below); info.Inode == inode && info.Links > 1 {
			_ = disk.Remove(f.retired() + "/" + below) // or else it is read, below
			if !disk.Exists(f.at(below)) {
				f.manifest.forget(below)
			}
		}
	}
	return f.clear(ctx, f.retired(), name)
}

// exchangeVia swaps a and b in three steps.
func exchangeVia(spare, a, b string) error {
	if err := disk.Rename(a, spare); err != nil {
		return err
	}
	if err := disk.Rename(b, a); err != nil {
		return err
	}
	return disk.Rename(spare, b)
}

// retire removes a folder in one step if all that is in it is unwanted, and returns how many files went.
func (f *Folder) retire(ctx context.Context, name string, unwanted map[string]bool) (files int, _ error) {
	whole := true
	//nolint:forbidigo // the manifest has something unwanted, so this run is not one that changes nothing
	err := fs.WalkDir(os.DirFS(f.Dir), name, func(at string, entry fs.DirEntry, err error) error {
		whole = err == nil && unwanted[at]
		if !whole {
			return fs.SkipAll
		}
		if !entry.IsDir() {
			files++
		}
		return nil
	})
	if err != nil || !whole {
		return 0, err
	}
	if above := path.Dir(name); above != "." { // so that the run after a crash knows of the folder that this may empty
		if err := f.manifest.writeAhead(content.Listing{{Name: above, Mode: content.Folder}}); err != nil {
			return 0, err
		}
	}
	if err := f.moveToRetired(ctx, f.at(name), name); err != nil {
		return 0, err
	}
	return files, f.clear(ctx, f.retired(), name)
}

// clearRetired removes retiredFolder, and keeps aside whatever in it is the user's.
func (f *Folder) clearRetired(ctx context.Context) error {
	if info, _ := disk.Stat(f.retired()); info.Mode != content.Folder {
		return nil
	}
	return f.clearFolder(ctx, f.retired(), "")
}
