package publish

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A draft is a complete copy of an output, waiting to take its place.
type draft struct {
	path  string
	items content.Listing // the output itself comes first
	dates []int64         // the modification times that the items have
	// linked has the inodes of the files that it shares with the folder it replaces, by their names there.
	linked map[string]uint64
}

func (f *Folder) draft(ctx context.Context, name string, item content.Item) (d draft, err error) {
	d.path = f.at(fmt.Sprint(draftsFolder, "/", f.drafts.Add(1)))
	if item.Mode != content.Folder {
		date, err := f.copyOut(ctx, item, d.path)
		item.Name = name
		d.items, d.dates = content.Listing{item}, []int64{date}
		return d, err
	}
	if err := disk.MkdirAll(d.path); err != nil {
		return d, err
	}
	var listing content.Listing
	d.dates, d.linked = []int64{0}, map[string]uint64{}
	present := f.present(name)
	var toCopy []int
	err = f.store.Each(item, func(each content.Item) (err error) {
		var date int64
		to, alike := d.path+"/"+each.Name, bytesOf(each)
		switch old := present[alike]; {
		case each.Mode == content.Folder:
			err = disk.MkdirAll(to)
		case len(old) > 0 && disk.Link(f.at(old[0].Name), to) == nil:
			date, d.linked[old[0].Name] = old[0].Modified, old[0].Inode
			present[alike] = slices.Delete(old, 0, 1) // two published paths must not be one file
		default:
			toCopy = append(toCopy, len(listing))
		}
		listing, d.dates = append(listing, each), append(d.dates, date)
		return err
	})
	if err != nil {
		return d, err
	}
	d.items = below(name, listing)
	faults := make([]error, len(listing))
	err = parallel.Each(copiers(item.Size), toCopy, func(i int) error {
		d.dates[1+i], faults[i] = f.copyOut(ctx, listing[i], d.path+"/"+listing[i].Name)
		if store.IsDamage(faults[i]) { // go on, so that one run finds them all
			return nil
		}
		return faults[i]
	})
	if damage := cmp.Or(faults...); err == nil && damage != nil {
		err = f.store.Each(item, func(content.Item) error { return damage }) // which makes the folder a miss
	}
	return d, err
}

// copiers is how many files of a folder are copied at once. Each is hashed on the way, which takes a core.
func copiers(bytes int64) int { return int(min(1+bytes>>24, 8, int64(runtime.GOMAXPROCS(0)))) }

// copyOut dates a copy back by a tick, so that even an edit made at once changes its stamp. If it cannot, the date is 0.
func (f *Folder) copyOut(ctx context.Context, file content.Item, to string) (date int64, _ error) {
	if err := f.store.CopyOut(ctx, file, to); err != nil {
		return 0, err
	}
	info, err := disk.Lstat(to)
	date = info.Modified - int64(info.Tick())
	if err != nil || disk.SetTime(to, date) != nil {
		return 0, nil //nolint:nilerr // it is then read again, the next time
	}
	return date, nil
}

func bytesOf(file content.Item) content.Item {
	return content.Item{Mode: file.Mode, Digest: file.Digest}
}

// present finds the files of a published folder that are as Fovea left them, without reading any. They can go into the
// next version under any name, so a folder that has grown by one file costs one copy. One with another name is the user's too.
func (f *Folder) present(name string) map[content.Item][]source.Entry {
	files := map[content.Item][]source.Entry{}
	if info, _ := disk.Lstat(f.at(name)); info.Mode != content.Folder {
		return files
	}
	entries, _ := source.Walk(f.at(name), name) // what cannot be listed is copied anew
	for _, entry := range entries {
		entry.Name = name + "/" + entry.Name
		digest, trusted := f.digests.Trusted(f.at(entry.Name), entry.Stamp)
		own, _ := disk.Lstat(f.at(entry.Name))
		published := slices.ContainsFunc(f.manifest.at(entry.Name), func(item content.Item) bool { return item.Digest == digest })
		if trusted && published && own.Stamp == entry.Stamp && own.Links == 1 {
			alike := content.Item{Mode: entry.Mode, Digest: digest}
			files[alike] = append(files[alike], entry)
		}
	}
	return files
}
