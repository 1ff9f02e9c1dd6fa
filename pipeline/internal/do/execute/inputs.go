package execute

import (
	"cmp"
	"context"
	"path"
	"runtime"
	"time"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// An input is one file, or one folder without what is in it.
type input struct {
	content.Item // named by its path below the placed file or folder
	path, origin string
	// original is set for a user's file, of which path may be a snapshot. stamp is then that of path, when it was hashed.
	original string
	stamp    disk.Stamp
}

func (in input) isStored() bool { return in.original == "" }
func (in input) changed() error { return &source.ChangedError{Path: in.original, Shown: in.origin} }

// each visits a placed file, or all that is in a placed folder.
func (a *attempt) each(f key.Placed, visit func(input) error) error {
	if f.Found == nil {
		stored := func(item content.Item) error {
			return visit(input{Item: item, path: a.Session.Path(item.Digest), origin: path.Join(f.Origin, item.Name)})
		}
		if f.Mode == content.Folder {
			return a.Session.Each(f.Item, stored)
		}
		f.Name = ""
		return stored(f.Item)
	}
	from := f.Found.Steady()
	if a.Sight.Links(f) {
		from = f.Found
	}
	for i := range from.Entries {
		if err := visit(userInput(f, from, i)); err != nil {
			return err
		}
	}
	return nil
}

// userInput is an entry of one of the user's paths, as it is in from, which may be a snapshot.
func userInput(f key.Placed, from *source.Found, i int) input {
	entry := from.Entries[i]
	in := input{Item: from.ItemAt(i), path: from.Path(i), origin: source.Below(f.Origin, entry.Name), stamp: entry.Stamp}
	in.original = in.path
	if from != f.Found {
		in.original = f.Found.Path(i)
	}
	return in
}

// pastDamage calls use for each of a list. It goes on past damage in the store, so that one more pass mends it all.
func pastDamage[T any](list []T, use func(T) error) (damage error) {
	for _, each := range list {
		err := use(each)
		if store.IsDamage(err) {
			damage = cmp.Or(damage, err)
		} else if err != nil {
			return err
		}
	}
	return damage
}

// eachInput visits every input at some ports.
func (a *attempt) eachInput(ports []key.Port, visit func(key.Port, key.Placed, input) error) error {
	return pastDamage(ports, func(port key.Port) error {
		return pastDamage(port.Files, func(f key.Placed) error {
			return a.each(f, func(in input) error { return visit(port, f, in) })
		})
	})
}

// An inPlace is an input that the job reads where it lies, with its stamp from before.
type inPlace struct {
	input
	before disk.Stamp
}

// readInPlace makes sure that a file is what the key says, and remembers to check that it stays so.
func (a *attempt) readInPlace(ctx context.Context, in input) error {
	if in.isStored() {
		if err := a.Session.Verify(ctx, in.Item); err != nil {
			return err
		}
	}
	info, err := disk.Stat(in.path)
	if !in.isStored() && (err != nil || info.Stamp != in.stamp && !a.matches(ctx, in, &info)) {
		return cmp.Or(ctx.Err(), in.changed())
	}
	a.inPlace = append(a.inPlace, inPlace{in, info.Stamp})
	return err
}

// matches reports whether a user's file has the bytes that the key says. It reads the file only if the stamp proves nothing.
func (a *attempt) matches(ctx context.Context, in input, info *disk.Info) bool {
	digest, err := a.Digests.Of(ctx, in.path, info, time.Now())
	return err == nil && digest == in.Digest
}

// A taintedError means that an input changed under a job, whose outputs may then be anything.
type taintedError struct {
	origin string
	linked bool
}

func (e *taintedError) Error() string {
	if e.linked {
		return e.origin + " changed while the job had a link to it, so nothing was kept; " +
			"if the job writes to its input, then it changed the file itself, which you must restore before you run again"
	}
	return e.origin + " changed while the job was reading it, so nothing was kept; run again"
}

func (a *attempt) checkInPlace(ctx context.Context, failed bool) error {
	var tainted error
	for _, in := range a.inPlace {
		info, err := disk.Stat(in.path)
		intact := err == nil && info.Stamp == in.before
		if in.isStored() && !intact { // another run may have stored the same bytes again
			intact = a.Session.Recheck(ctx, in.Item) == nil
		} else if !in.isStored() && intact && !failed {
			intact = a.matches(ctx, in.input, &info)
		}
		if !intact {
			tainted = &taintedError{in.origin, a.Job.Command != nil && !a.Job.Batched()}
		}
	}
	if tainted != nil {
		return tainted
	}
	return a.checkFolders(ctx)
}

// checksOnlyAfter reports a folder of the user's, of which a job in parts reads few files, and which it soon checks.
// Its files are then held to the stamps that they were hashed with, which saves a stat of each.
func (a *attempt) checksOnlyAfter(f key.Placed) bool {
	return a.Job.Parts != nil && f.Found != nil && f.Found.IsFolder()
}

type uncheckedFolder struct {
	key.Placed
	from *source.Found
}

func (a *attempt) checkFolders(ctx context.Context) error {
	const filesAtOnce = 1000
	for _, f := range a.unchecked {
		chunks := xslices.Rows(xslices.Indices(len(f.from.Entries)), filesAtOnce)
		err := parallel.Each(runtime.GOMAXPROCS(0), chunks, func(chunk []int) error {
			for _, i := range chunk {
				in := userInput(f.Placed, f.from, i)
				if in.Mode == content.Folder {
					continue
				}
				if info, err := disk.Stat(in.path); err != nil || info.Stamp != in.stamp || !a.matches(ctx, in, &info) {
					return in.changed()
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
