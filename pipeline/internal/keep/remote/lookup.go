package remote

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// The most that is read into memory: enough for a gather of 300,000 jobs, and for a folder of two million files.
const (
	mostRecord  = 64 << 20
	mostListing = 256 << 20
)

// A LostError is something that a remote should have, and cannot give. It is a miss, as damage in the store is.
type LostError struct{ What, How string }

func (e *LostError) Error() string { return e.What + " " + e.How }
func (e *LostError) Unwrap() error { return &store.DamageError{What: e.What, Missing: true} }

// The ways of being lost.
const (
	isMissing   = "is missing from the remote"
	isDamaged   = "is damaged in the remote"
	isArchived  = "is archived in the remote"
	Unreachable = "is in a remote that cannot be used"
)

// Result returns nil and no error for a key that has none.
func (r *Remote) Result(ctx context.Context, key content.Digest) (*store.Result, error) {
	text, err := r.read(ctx, nameOf(results, key), mostRecord)
	if errors.Is(err, errArchived) {
		return nil, &LostError{"the record of its result", isArchived}
	} else if errors.Is(err, errAbsent) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	result, err := store.DecodeResult(key, text)
	if err != nil || slices.ContainsFunc(result.Outputs, func(o store.Output) bool { return !plausible(o.Item) }) ||
		result.Log != (content.Item{}) && (result.Log.Mode != content.File || !plausible(result.Log)) {
		return nil, &LostError{"the record of its result", isDamaged}
	}
	return result, nil
}

func plausible(item content.Item) bool {
	return item.Valid() && item.Size >= 0 && item.Size < 1<<60 && !strings.Contains(item.Name, "\x00")
}

// listing reads a folder's, and checks that it can be written out as it says.
func (r *Remote) listing(ctx context.Context, folder content.Item) (content.Listing, error) {
	text, err := r.read(ctx, nameOf(objects, folder.Digest), mostListing)
	if errors.Is(err, errAbsent) {
		return nil, r.absent(ctx, folder, err)
	} else if err != nil {
		return nil, err
	}
	listing, sound := parseListing(text, folder)
	if !sound {
		r.reportDamage(ctx, folder.Digest)
		return nil, &LostError{folder.Name, isDamaged}
	}
	return listing, nil
}

func parseListing(text []byte, folder content.Item) (_ content.Listing, sound bool) {
	if content.Of(text) != folder.Digest {
		return nil, false
	}
	listing, err := content.ParseListing(text)
	modes := map[string]content.Mode{"": content.Folder}
	for _, item := range listing {
		above := item.Name[:max(0, strings.LastIndexByte(item.Name, '/'))]
		if !plausible(item) || modes[item.Name] != "" || modes[above] != content.Folder {
			return nil, false
		}
		modes[item.Name] = item.Mode
	}
	return listing, err == nil && listing.Item(folder.Name) == folder
}

// absent says why an object is not to be had. A listing does not show every sort of archive, so the next push is told.
func (r *Remote) absent(ctx context.Context, item content.Item, err error) *LostError {
	if !errors.Is(err, errArchived) {
		return &LostError{item.Name, isMissing}
	}
	r.reportDamage(ctx, item.Digest)
	return &LostError{item.Name, isArchived}
}

// reportDamage asks the next push to send an object again. Removing it instead could lose the only copy to a faulty network.
func (r *Remote) reportDamage(ctx context.Context, digest content.Digest) {
	_ = r.backend.put(ctx, nameOf(damaged, digest), section(nil)) // a reader may have no right to write
}

// Lookups are the questions of one run, each asked once and side by side.
type Lookups struct {
	ctx    context.Context
	remote *Remote

	mu      sync.Mutex
	answers map[content.Digest]func() (*store.Result, error)
	misses  int
	// listed has the names of all the remote's results, as of listedAt.
	listed   map[string]bool
	listedAt time.Time
	listing  bool
}

// Jobs that become ready one by one cannot be asked for together, so after many misses a listing answers for a while.
const listingLasts = time.Minute

// Lookups end with the context.
func (r *Remote) Lookups(ctx context.Context) *Lookups {
	return &Lookups{ctx: ctx, remote: r, answers: map[content.Digest]func() (*store.Result, error){}}
}

// Listing reads that of a folder, without its files.
func (l *Lookups) Listing(folder content.Item) (content.Listing, error) {
	return l.remote.listing(l.ctx, folder)
}

// Ask starts to look a key up, and returns a function that waits for [Remote.Result].
func (l *Lookups) Ask(key content.Digest) func() (*store.Result, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.answers[key] != nil {
		return l.answers[key]
	}
	if l.remote.Err() != nil || time.Since(l.listedAt) < listingLasts && !l.listed[nameOf(results, key)] {
		return func() (*store.Result, error) { return nil, nil }
	}
	answer := sync.OnceValues(func() (*store.Result, error) {
		result, err := l.remote.Result(l.ctx, key)
		if result == nil && err == nil {
			l.missed()
		}
		return result, err
	})
	l.answers[key] = answer
	go answer() //nolint:errcheck // the caller gets the same answer
	return answer
}

func (l *Lookups) missed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.misses++
	if l.misses < threshold.MissesBeforeListing || l.listing {
		return
	}
	l.listing = true
	go func() {
		names := map[string]bool{}
		err := l.remote.backend.list(l.ctx, results, func(name string, _ int64) bool {
			names[name] = true
			return len(names) < threshold.MostListed
		})
		if err == nil && len(names) < threshold.MostListed { // or else it is not tried again
			l.mu.Lock()
			defer l.mu.Unlock()
			l.listed, l.listedAt, l.misses, l.listing = names, time.Now(), 0, false
		}
	}()
}
