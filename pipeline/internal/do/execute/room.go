package execute

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

var (
	// ErrNoRoom means that a command did not start, because copies of its inputs do not fit even with the disk to itself.
	ErrNoRoom = errors.New("there is no room to copy its inputs")

	// errDiskFilled means that copies did not fit where they seemed to, as happens under a quota.
	errDiskFilled = errors.New("the disk filled while its inputs were copied")
)

// room shares the disk among this process's jobs, so that those whose copies do not fit together take turns.
type room struct {
	mu sync.Mutex
	// holders have copies, or are making them: promised is the bytes of those.
	holders  int
	promised int64
	// changed is closed when either falls.
	changed chan struct{}
}

func (r *room) giveBack(holders int, promised int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holders, r.promised = r.holders-holders, r.promised-promised
	if r.changed != nil {
		close(r.changed)
		r.changed = nil
	}
}

// withMargin is the room that copies call for, since a job's outputs need some too.
func withMargin(bytes int64) int64 { return bytes + bytes/8 }

// reserveRoom waits until the copies fit, and chooses their spares. The caller says when they are made.
func (a *attempt) reserveRoom(ctx context.Context, all []placement) (copied func(), _ error) {
	if !slices.ContainsFunc(all, func(p placement) bool { return p.IsBulky() && p.method == byCopy }) {
		return func() {}, nil
	}
	for {
		promised, changed, err := a.tryToReserve(ctx, all)
		if err != nil {
			return nil, err
		}
		if changed == nil {
			a.holdsRoom = true
			return func() { a.room.giveBack(0, promised) }, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// tryToReserve returns a channel to wait on if the copies may fit once other jobs have ended.
func (a *attempt) tryToReserve(ctx context.Context, all []placement) (promised int64, changed <-chan struct{}, _ error) {
	r := &a.room
	r.mu.Lock()
	defer r.mu.Unlock()
	promised = withMargin(a.chooseSpares(all))
	fits := func() bool { return promised == 0 || promised <= disk.Free(a.Session.Dir)-r.promised }
	if a.alone || !fits() {
		if r.holders > 0 {
			if r.changed == nil {
				r.changed = make(chan struct{})
			}
			return 0, r.changed, nil
		}
		a.evictSpares(ctx, all)
		if !fits() {
			return 0, nil, a.noRoom()
		}
	}
	if a.alone {
		promised = math.MaxInt64
	}
	r.holders, r.promised = r.holders+1, r.promised+promised
	return promised, nil, nil
}

// noRoom never offers links to a command that is known to write to its inputs.
func (a *attempt) noRoom() error {
	if a.mayWrite {
		return fmt.Errorf("it needs a copy of its own of its inputs, which a job has changed, and %s has no room for one; "+
			"free some, or choose another disk with --store", a.Session.Dir)
	}
	return ErrNoRoom
}
