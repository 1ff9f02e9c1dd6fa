package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Fetcher brings objects into a store, each once however many ask, and remembers those that it could not get.
type Fetcher struct {
	ctx     context.Context
	remote  *Remote
	session *store.Session

	mu      sync.Mutex
	flights map[flightKey]func() error
	lost    map[content.Item]*LostError
}

// A flightKey is an item without what makes no difference to its bytes. A wrong size must fail no one else.
type flightKey struct {
	digest content.Digest
	size   int64
	folder bool
}

// Fetcher downloads until the context ends.
func (r *Remote) Fetcher(ctx context.Context, session *store.Session) *Fetcher {
	return &Fetcher{ctx: ctx, remote: r, session: session, flights: map[flightKey]func() error{}, lost: map[content.Item]*LostError{}}
}

// Fetch downloads a file, or all of a folder, unless the store holds it. The remote's faults are a [LostError].
func (f *Fetcher) Fetch(item content.Item) error {
	err := f.expect(item)()
	lost, is := errors.AsType[*LostError](err)
	if _, unusable := errors.AsType[*UnusableError](err); unusable {
		lost = &LostError{item.Name, Unreachable}
	} else if !is {
		return err
	} else if item.Mode != content.Folder {
		lost = &LostError{item.Name, lost.How} // the same bytes may have been asked for by another name
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lost[item] = lost
	return lost
}

// expect lets the meter know of a download before it has its turn.
func (f *Fetcher) expect(item content.Item) func() error {
	key := flightKey{item.Digest, item.Size, item.Mode == content.Folder}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.session.Holds(item) == nil {
		return func() error { return nil }
	} else if f.flights[key] != nil {
		return f.flights[key]
	}
	download := f.folder
	if !key.folder {
		download = f.file
		f.remote.Meter.expect(1, item.Size)
	}
	f.flights[key] = sync.OnceValue(func() error {
		err := download(item)
		if err == nil { // so that it can be fetched again, should it get damaged here
			f.mu.Lock()
			defer f.mu.Unlock()
			delete(f.flights, key)
		}
		return err
	})
	return f.flights[key]
}

// Lost says why an item could not be fetched, or returns nil.
func (f *Fetcher) Lost(item content.Item) *LostError {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.lost[item]
}

// All fetches items side by side. It goes on past those that are lost, and returns the first of them.
func (f *Fetcher) All(items []content.Item) (*LostError, error) {
	for _, item := range items {
		f.expect(item)
	}
	var first atomic.Pointer[LostError]
	err := parallel.Each(mostQuestions, items, func(item content.Item) error {
		err := f.Fetch(item)
		if lost, is := errors.AsType[*LostError](err); is {
			first.CompareAndSwap(nil, lost)
			return nil
		}
		return err
	})
	return first.Load(), err
}

// folder stores the listing last, since to the store that stands for the whole.
func (f *Fetcher) folder(item content.Item) error {
	listing, err := f.remote.listing(f.ctx, item)
	if err != nil {
		return err
	}
	if lost, err := f.All(filesOf(listing)); err != nil {
		return err
	} else if lost != nil {
		return &LostError{item.Name + "/" + lost.What, lost.How}
	}
	_, err = f.session.Receive(f.ctx, item.Digest, bytes.NewReader(listing.Encode()))
	return err
}

// Listing reads that of a folder whose size is not known, as a source in a lock is.
func (f *Fetcher) Listing(folder content.Item) (content.Listing, error) {
	text := f.session.Note(folder.Digest)
	if text == nil && f.note(folder.Digest) {
		text = f.session.Note(folder.Digest)
	}
	if text == nil {
		return nil, f.remote.absent(f.ctx, folder, errAbsent)
	}
	return content.ParseListing(text)
}

// Size is that of a file in the store, or else in the remote.
func (f *Fetcher) Size(file content.Item) (size int64, err error) {
	if info, err := disk.Stat(f.session.Path(file.Digest)); err == nil {
		return info.Size, nil
	}
	err = f.remote.call(f.ctx, f.remote.questions, func(b backend) (err error) {
		size, err = b.size(f.ctx, nameOf(objects, file.Digest))
		return err
	})
	if errors.Is(err, errAbsent) {
		err = f.remote.absent(f.ctx, file, err)
	}
	return size, err
}

func filesOf(listing content.Listing) []content.Item {
	return xslices.Filter(listing, func(item content.Item) bool { return item.Mode != content.Folder })
}

func (f *Fetcher) file(item content.Item) error {
	var sound bool
	var own error
	var got int64
	meter := &f.remote.Meter
	err := f.remote.call(f.ctx, f.remote.transfers, func(b backend) error {
		from := &stream{ctx: f.ctx, backend: b, name: nameOf(objects, item.Digest), counted: &meter.Bytes}
		defer from.close()
		sound, own = f.session.Receive(f.ctx, item.Digest, io.LimitReader(from, item.Size+1))
		got = from.offset
		return from.err
	})
	switch {
	case errors.Is(err, errAbsent):
		err = f.remote.absent(f.ctx, item, err)
	case err != nil:
	case own != nil:
		err = own
	case !sound || got != item.Size:
		f.remote.reportDamage(f.ctx, item.Digest)
		err = &LostError{item.Name, isDamaged}
	default:
		meter.Objects.Add(1)
		return nil
	}
	meter.Bytes.Add(-got)
	meter.expect(-1, -item.Size)
	return err
}

// Keep puts results that came from the remote into the store, so that they are hits without it: as
// the store's own if it holds their outputs, and otherwise as a record of the remote's.
func (f *Fetcher) Keep(found []*store.Result) error {
	notes := map[content.Digest]func() bool{}
	for _, result := range found {
		for _, note := range result.Notes {
			notes[note] = sync.OnceValue(func() bool { return f.note(note) })
		}
	}
	return parallel.Each(mostQuestions, found, func(result *store.Result) error {
		kept := *result
		// Neither a note nor a log is worth running the job again for.
		kept.Notes = xslices.Filter(kept.Notes, func(note content.Digest) bool { return notes[note]() })
		whole := f.session.HoldsAll(kept.Outputs)
		if whole && !kept.Log.Digest.IsZero() && f.Fetch(kept.Log) != nil {
			kept.Log = content.Item{}
		}
		if !whole || f.ctx.Err() != nil { // after an interruption, the next run gets the log and notes
			return f.session.RecordRemote(result, string(f.remote.URL))
		}
		return f.session.Adopt(f.ctx, &kept)
	})
}

func (f *Fetcher) note(digest content.Digest) (has bool) {
	if f.session.Note(digest) != nil {
		return true
	}
	if text, err := f.remote.read(f.ctx, nameOf(objects, digest), mostListing); err == nil {
		has, _ = f.session.Receive(f.ctx, digest, bytes.NewReader(text))
	}
	return has
}
