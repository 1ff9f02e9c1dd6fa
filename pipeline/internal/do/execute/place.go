package execute

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/do/spare"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// A placement is an input at one of its places in a command's folder.
type placement struct {
	key.Placed
	at     string
	method method
	spare  spare.Spare
}

// A method is how an input gets there. Only bySymlink shows in what the command sees, and so in its key.
type method int

const (
	byCopy method = iota
	byReflink
	bySpare
	bySymlink
)

func placements(sight key.Sight) (all []placement) {
	type place struct {
		at     string
		digest content.Digest
		by     method
	}
	seen := map[place]bool{} // two ports may name one path
	for _, port := range sight.Ports {
		if port.Table { // of which a command gets only batches
			continue
		}
		for _, f := range port.Files {
			by := byCopy
			if sight.Links(f) {
				by = bySymlink
			}
			for _, at := range []string{f.Place, f.Also} {
				if at != "" && !seen[place{at, f.Digest, by}] {
					seen[place{at, f.Digest, by}] = true
					all = append(all, placement{Placed: f, at: at, method: by})
				}
			}
		}
	}
	// Where two overlap, the first decides, and a file that any port wants copied must be safe.
	slices.SortStableFunc(all, func(p, q placement) int { return cmp.Compare(p.method, q.method) })
	return all
}

// RoomFor is the room that copies of a command's bulky inputs call for.
func RoomFor(sight key.Sight) (bytes int64) {
	for _, p := range placements(sight) {
		if p.IsBulky() && p.method == byCopy {
			bytes += p.Size
		}
	}
	return withMargin(bytes)
}

// placeInputs fills the command's folder, once the disk has room for that.
func (a *attempt) placeInputs(ctx context.Context, all []placement) error {
	for i, p := range all {
		if p.method == byCopy && p.IsBulky() && a.canReflink(p.Placed) {
			all[i].method = byReflink
		}
	}
	a.nameSpares(all)
	copied, err := a.reserveRoom(ctx, all)
	if err != nil {
		return err
	}
	defer copied()
	defer a.countPlaced(all)()
	err = pastDamage(all, func(p placement) error {
		if p.method == bySpare {
			return a.attachSpare(ctx, p)
		}
		return a.eachUnplaced(p, func(in input, to string) error { return a.placeFile(ctx, p.method, in, to) })
	})
	if disk.Full(err) && a.holdsRoom {
		return errDiskFilled
	}
	return err
}

// countPlaced shows the placing of large inputs as the job's progress.
func (a *attempt) countPlaced(all []placement) (end func()) {
	a.placedBytes = func(int64) {}
	if !a.Sight.Large || a.Progress == nil {
		return func() {}
	}
	var done, total int64
	for _, p := range all {
		total += p.Size
	}
	a.placedBytes = func(size int64) {
		done += size
		a.Progress(int(done), int(total))
	}
	return func() { a.Progress(0, 0) }
}

// eachUnplaced makes an input's folders, and visits its files with their paths. That of a file which is there already is empty.
func (a *attempt) eachUnplaced(p placement, visit func(in input, to string) error) error {
	if p.Mode == content.Folder {
		if err := a.makeFolder(p.at); err != nil {
			return err
		}
	}
	return a.each(p.Placed, func(in input) error {
		name := path.Join(p.at, in.Name)
		if in.Mode == content.Folder {
			return a.makeFolder(name)
		}
		if a.placed[name] { // two ports, or two patterns, name one file
			return visit(in, "")
		}
		if err := a.makeFolder(path.Dir(name)); err != nil {
			return err
		}
		a.placed[name] = true
		return visit(in, filepath.Join(a.dir, name))
	})
}

func (a *attempt) makeFolder(name string) error {
	if a.placed[name] {
		return nil
	}
	if err := a.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	a.placed[name] = true
	return disk.MkdirAll(a.dir + "/" + name)
}

func (a *attempt) placeFile(ctx context.Context, by method, in input, to string) error {
	defer a.placedBytes(in.Size)
	switch {
	case to == "":
		return nil
	case by == bySymlink && (!in.isStored() || in.Mode != content.Executable): // objects have no such bit
		if err := a.readInPlace(ctx, in); err != nil {
			return err
		}
		return disk.Symlink(in.path, to)
	case by == byReflink && disk.Reflink(in.path, to, disk.Perm(in.Mode)):
		return a.checkReflink(ctx, in, to)
	case in.isStored():
		return a.Session.CopyOut(ctx, in.Item, to)
	}
	digest, _, err := disk.Copy(ctx, in.path, to, disk.Perm(in.Mode))
	if err == nil && digest != in.Digest || errors.Is(err, fs.ErrNotExist) {
		return in.changed()
	}
	return err
}

// canReflink tries one of an input's files.
func (a *attempt) canReflink(f key.Placed) bool {
	from := a.Session.Path(f.Digest)
	if f.Found != nil {
		found := f.Found.Steady()
		first := slices.IndexFunc(found.Entries, func(e source.Entry) bool { return e.Mode != content.Folder })
		from = filepath.Join(found.Root, found.Entries[first].Name)
	}
	probe := a.Session.Scratch()
	return disk.Reflink(from, probe, 0o666) && disk.Remove(probe) == nil
}

// checkReflink reads the copy only if the stamp of its original proves nothing.
func (a *attempt) checkReflink(ctx context.Context, in input, copied string) error {
	if in.isStored() {
		return a.Session.Verify(ctx, in.Item)
	}
	info, _ := disk.Stat(in.path) // an empty stamp proves nothing
	if known, trusted := a.Digests.Trusted(in.path, info.Stamp); trusted && known == in.Digest {
		return nil
	}
	digest, _, err := disk.Hash(ctx, copied)
	if err == nil && digest != in.Digest {
		return in.changed()
	}
	return err
}
