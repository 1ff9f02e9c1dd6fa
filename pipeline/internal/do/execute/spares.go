package execute

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/do/spare"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// Sharing says how a task may share copies of its large inputs with the other jobs of its run.
type Sharing struct {
	// Dir is a folder that all of those jobs can reach. Without one, nothing is shared.
	Dir   string
	Stage string
	// Wanted has the origins of the inputs that other unfinished jobs read too.
	Wanted map[string]bool
}

// SparesOf is the folder of the spare copies of what comes from one origin.
func SparesOf(dir, origin string) string {
	return filepath.Join(dir, "spares", content.Of([]byte(origin)).String()[:16])
}

// nameSpares gives each place its own, since two paths in one job must never be one inode.
// A script that gives a file to gzip or its like has none, since they pass over a file with a second name.
func (a *attempt) nameSpares(all []placement) {
	if !a.Sight.Large || a.Sharing.Dir == "" || patterns().compressor.MatchString(a.Job.Command.Script) {
		return
	}
	uses := map[string]int{}
	for i, p := range all {
		if p.method != byCopy || !p.IsBulky() {
			continue
		}
		if len(uses) == 0 && !spare.Possible(a.Session.Scratch()) {
			return
		}
		name := fmt.Sprint(SparesOf(a.Sharing.Dir, p.Origin), "/", p.Mode, p.Digest.Short(), "-")
		all[i].spare = spare.Spare(fmt.Sprint(name, uses[name]))
		uses[name]++
	}
}

// chooseSpares decides between a spare and a private copy, as things stand, and returns the bytes that must be copied.
func (a *attempt) chooseSpares(all []placement) (toCopy int64) {
	for i, p := range all {
		if p.spare == "" {
			if p.method == byCopy {
				toCopy += p.Size
			}
			continue
		}
		status := p.spare.Status(a.Sharing.Stage)
		// A stage that has once found another's jobs on a spare has one of its own.
		own := p.spare + spare.Spare("-"+content.Of([]byte(a.Sharing.Stage)).Short())
		if ownStatus := own.Status(a.Sharing.Stage); status == spare.Busy || ownStatus != spare.Absent {
			all[i].spare, status = own, ownStatus
		}
		all[i].method = byCopy
		if status == spare.Ready || status == spare.Absent && a.Sharing.Wanted[p.Origin] {
			all[i].method = bySpare
		}
		if status != spare.Ready {
			toCopy += p.Size
		}
		a.mayWrite = a.mayWrite || status == spare.Spoiled
	}
	return toCopy
}

// evictSpares makes room by discarding the idle spares that the job has no use for.
func (a *attempt) evictSpares(ctx context.Context, all []placement) {
	if a.Sharing.Dir == "" {
		return
	}
	names, _ := fs.Glob(os.DirFS(a.Sharing.Dir), "spares/*/*") // fails only for a bad pattern
	for _, name := range names {
		s := spare.Spare(filepath.Join(a.Sharing.Dir, name))
		if !slices.ContainsFunc(all, func(p placement) bool { return p.spare == s }) {
			_ = s.Evict(ctx) // the caller looks at the room that there is afterwards
		}
	}
}

type lease struct {
	*spare.Lease
	origin string
}

func (a *attempt) attachSpare(ctx context.Context, p placement) error {
	var files []input
	var links []string
	err := a.eachUnplaced(p, func(in input, to string) error {
		files, links = append(files, in), append(links, to)
		return nil
	})
	if err != nil {
		return err
	}
	taken, err := p.spare.Attach(ctx, a.Sharing.Stage, links, func(i int, to string) error {
		return a.placeFile(ctx, byCopy, files[i], to)
	})
	if store.IsDamage(err) {
		return cmp.Or(a.Session.Verify(ctx, p.Item), err) // which finds the rest, and makes the folder a miss
	}
	if err == nil {
		a.leases = append(a.leases, lease{taken, p.Origin})
	}
	return err
}

// watchSpares returns a context that ends as soon as another job finds one of this job's spares spoiled.
func (a *attempt) watchSpares(ctx context.Context) (_ context.Context, stop func()) {
	if len(a.leases) == 0 {
		return ctx, func() {}
	}
	time.Sleep(a.leases[0].Tick)
	ctx, cancel := context.WithCancelCause(ctx)
	go func(leases []lease) {
		for !slices.ContainsFunc(leases, lease.IsSpoiled) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(250 * time.Millisecond):
			}
		}
		cancel(spare.ErrSpoiled)
	}(a.leases)
	return ctx, func() { cancel(nil) }
}

// A spoiledError means that a job must run again, with a copy of its own of what came from origin.
type spoiledError struct{ origin, why string }

func (e *spoiledError) Error() string {
	return fmt.Sprintf("%s %s, so it runs again with a copy of its own", e.why, e.origin)
}

// detachSpares takes the job's links away, and says whether what it made can be trusted.
func (a *attempt) detachSpares(ctx context.Context, failed bool) (failure error) {
	if len(a.leases) == 0 {
		return nil
	}
	if saved, _ := os.ReadDir(a.Checkpoint); len(saved) > 0 {
		ctx = context.WithoutCancel(ctx) // the spares will be gone when an interrupted job resumes
	}
	defer func() { a.unmarkCheckpoint(failure == nil) }()
	links, refused := a.hardLinks(), a.refusedHardLinks(failed)
	for _, l := range a.leases {
		err := l.Detach(ctx, links)
		switch {
		case errors.Is(err, spare.ErrSpoiled):
			err = &spoiledError{l.origin, "a job changed the shared copy of"}
		case err == nil && refused:
			err = cmp.Or[error](l.Spoil(), &spoiledError{l.origin, "a program refused the hard links to the shared copy of"})
		}
		failure = cmp.Or(failure, err)
	}
	return failure
}

// hardLinks finds them by inode, wherever the command has moved their folders.
func (a *attempt) hardLinks() map[uint64][]string {
	links := map[uint64][]string{}
	_ = filepath.WalkDir(a.dir, func(path string, entry fs.DirEntry, err error) error { // one that is missed spoils its spare
		if err == nil && entry.Type().IsRegular() {
			if info, err := disk.Lstat(path); err == nil && info.Links > 1 {
				links[info.Inode] = append(links[info.Inode], path)
			}
		}
		return nil
	})
	return links
}

// refusedHardLinks reports the complaint of a gzip, bzip2 or xz that the script does not name, or of a tar: that takes
// a file for changed if another job links or unlinks it during the read, and may have been told to fail in silence.
func (a *attempt) refusedHardLinks(failed bool) bool {
	if failed && patterns().tar.MatchString(a.Job.Command.Script) {
		return true
	}
	log, err := disk.Open(a.Log)
	if err != nil {
		return false
	}
	defer log.Close()
	return patterns().hardLink.MatchReader(bufio.NewReader(log))
}
