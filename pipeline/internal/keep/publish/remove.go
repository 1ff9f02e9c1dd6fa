package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// Below, a name is that of a published path, and root is where that is now: in the output folder, or retired.

// published returns the item that a file was published as, if it still is that.
func (f *Folder) published(ctx context.Context, root, name string, info disk.Info) (content.Item, bool) {
	items := f.manifest.at(name)
	if len(items) == 0 || info.Mode != content.File && info.Mode != content.Executable {
		return content.Item{}, false
	}
	var err error
	digest, known := f.digests.Trusted(f.at(name), info.Stamp) // moving a folder changes no stamp in it
	if !known {
		digest, _, err = disk.Hash(ctx, root+"/"+name)
	}
	for _, item := range items {
		if err == nil && item.Digest == digest {
			return item, true
		}
	}
	return content.Item{}, false
}

// isOurs reports a file that can be destroyed, because it can be restored.
func (f *Folder) isOurs(ctx context.Context, root, name string, info disk.Info) bool {
	item, is := f.published(ctx, root, name, info)
	return is && f.store.Verify(ctx, item) == nil
}

// clear leaves nothing at a path.
func (f *Folder) clear(ctx context.Context, root, name string) error {
	at := root + "/" + name
	info, err := disk.Lstat(at)
	switch {
	case disk.Absent(err):
		err = nil
	case err != nil:
	case info.Mode == content.Folder:
		err = f.clearFolder(ctx, root, name)
	case f.isOurs(ctx, root, name, info):
		err = disk.Remove(at)
	default:
		err = f.keep(ctx, root, name, info)
	}
	if err == nil && (root == f.Dir || !disk.Exists(f.at(name))) {
		f.manifest.forget(name)
	}
	return err
}

// clearFolder clears what is in a folder, and removes it.
func (f *Folder) clearFolder(ctx context.Context, root, name string) error {
	at := path.Join(root, name)
	entries, err := disk.ReadDir(at)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := f.clear(ctx, root, path.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	return disk.Remove(at)
}

// keep moves a file aside, and says why.
func (f *Folder) keep(ctx context.Context, root, name string, info disk.Info) error {
	why := "was not written by Fovea"
	if _, is := f.published(ctx, root, name, info); is {
		why = "is no longer in the store"
	} else if len(f.manifest.at(name)) > 0 {
		why = "was edited"
	}
	f.moving.Lock()
	defer f.moving.Unlock()
	if f.keptIn == "" {
		now := path.Join(keptFolder, time.Now().Format("2006-01-02T15-04-05"))
		f.keptIn = now
		for n := 2; disk.Exists(f.at(f.keptIn)); n++ {
			f.keptIn = fmt.Sprintf("%s-%d", now, n)
		}
	}
	to := path.Join(f.keptIn, name)
	for disk.Exists(f.at(to)) {
		to += "~"
	}
	if err := disk.Rename(path.Join(root, name), f.at(to)); err != nil {
		return err
	}
	f.Kept(fmt.Sprintf("%s/%s %s, so it was moved to %[1]s/%[4]s", f.Shown, name, why, to))
	return nil
}

// Leftovers lists the files that [Folder.Prune] would take away.
func (f *Folder) Leftovers(wanted func(name string) bool) (shown []string) {
	for _, name := range slices.Backward(f.manifest.unwanted(wanted)) {
		if f.hasFile(name) {
			shown = append(shown, f.Shown+"/"+name)
		}
	}
	return shown
}

// Prune takes away what Fovea published and is no longer wanted, with the folders that this empties.
func (f *Folder) Prune(ctx context.Context, wanted func(name string) bool) (removed int, err error) {
	names := f.manifest.unwanted(wanted)
	unwanted := map[string]bool{}
	for _, name := range names {
		unwanted[name] = true
	}
	for _, name := range slices.Backward(names) {
		if info, _ := disk.Lstat(f.at(name)); info.Mode == content.Folder && !unwanted[path.Dir(name)] {
			files, err := f.retire(ctx, name, unwanted)
			removed += files
			if err != nil {
				return removed, err
			}
		}
	}
	for _, name := range names {
		if f.hasFile(name) {
			if err := f.clear(ctx, f.Dir, name); err != nil {
				return removed, err
			}
			removed++
		}
		f.manifest.forget(name) // a folder stays if the user has put files in it
		f.removeEmptyFolders(name)
	}
	return removed, nil
}

// hasFile reports that something other than a folder has a name.
func (f *Folder) hasFile(name string) bool {
	info, err := disk.Lstat(f.at(name))
	return err == nil && info.Mode != content.Folder
}

// removeEmptyFolders goes up from a name.
func (f *Folder) removeEmptyFolders(name string) {
	for ; name != "." && !f.hasFile(name); name = path.Dir(name) {
		if err := disk.Remove(f.at(name)); err != nil {
			if !errors.Is(err, fs.ErrExist) { // it may be empty, so the next run tries again
				f.manifest.commit(content.Listing{{Name: name, Mode: content.Folder}})
			}
			return
		}
	}
}
