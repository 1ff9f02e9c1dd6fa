package publish

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A folder cannot be deleted in one step. So it first moves, in one step, to its own name below retiredFolder,
// and is cleared there like any published path: by this run or, after a crash, by the next.

func (f *Folder) retired() string { return f.Dir + "/" + retiredFolder }

// swap puts a draft in the place of what is at name, and clears that.
func (f *Folder) swap(ctx context.Context, draft, name string) error {
	at, old := f.Dir+"/"+name, f.retired()+"/"+name
	if err := f.clear(ctx, f.retired(), name); err != nil {
		return err
	}
	if err := disk.Rename(draft, old); err != nil {
		return err
	}
	err := disk.Exchange(old, at)
	if errors.Is(err, errors.ErrUnsupported) { // so for a moment neither is there
		err = inOrder([2]string{old, draft}, [2]string{at, old}, [2]string{draft, at})
	}
	if err != nil {
		return err
	}
	return f.clear(ctx, f.retired(), name)
}

func inOrder(renames ...[2]string) error {
	for _, each := range renames {
		if err := disk.Rename(each[0], each[1]); err != nil {
			return err
		}
	}
	return nil
}

// retire removes a folder in one step if all that is in it is unwanted, and returns how many files went.
func (f *Folder) retire(ctx context.Context, name string, unwanted map[string]bool) (files int, _ error) {
	whole := true
	err := fs.WalkDir(os.DirFS(f.Dir), name, func(at string, entry fs.DirEntry, err error) error {
		if whole = err == nil && unwanted[at]; !whole {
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
	if err := f.clear(ctx, f.retired(), name); err != nil {
		return 0, err
	}
	if err := disk.Rename(f.Dir+"/"+name, f.retired()+"/"+name); err != nil {
		return 0, err
	}
	return files, f.clear(ctx, f.retired(), name)
}

// clearRetired removes retiredFolder, and keeps aside whatever in it is the user's.
func (f *Folder) clearRetired(ctx context.Context) error {
	entries, err := os.ReadDir(f.retired())
	if disk.Absent(err) {
		return nil
	}
	for i := 0; err == nil && i < len(entries); i++ {
		err = f.clear(ctx, f.retired(), entries[i].Name())
	}
	if err != nil {
		return err
	}
	return disk.Remove(f.retired())
}
