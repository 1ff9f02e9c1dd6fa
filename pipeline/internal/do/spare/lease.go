package spare

import (
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

var (
	// ErrUnavailable means that the spare is busy or spoiled, so the job needs a copy of its own.
	ErrUnavailable = errors.New("the spare copy cannot be used")
	// ErrSpoiled means that a job may have read what another wrote, so its outputs may be anything.
	ErrSpoiled = errors.New("a spare copy was changed while jobs shared it")

	errChanged = errors.New("a file of the spare copy has changed")
)

// A Lease is one job's use of a spare.
type Lease struct {
	Spare
	// moves is the state's after this job's own links, and alone says that no other job had any then.
	moves int
	alone bool
	// Tick must pass before the job starts, or its first writes might move no stamp.
	Tick time.Duration
}

// Attach links file i at links[i], unless that is empty. If there is no copy yet, fill makes each file.
func (s Spare) Attach(ctx context.Context, stage string, links []string, fill func(i int, path string) error) (*Lease, error) {
	lease := &Lease{Spare: s}
	err := s.update(ctx, func(st *state) error {
		switch s.status(st, stage) {
		case Busy, Spoiled:
			return ErrUnavailable
		case Absent:
			if err := s.create(ctx, st, len(links), fill); err != nil {
				_ = disk.RemoveAll(s.path("files")) // or else with the run's folder
				return err
			}
		}
		err := s.moveLinks(st, func(i int) error {
			if links[i] == "" {
				return nil
			}
			return disk.Link(s.file(i), links[i])
		})
		lease.moves, lease.alone, lease.Tick = st.Moves, st.Users == 0, st.Files[0].Stamp.Tick()
		st.Stage = stage
		st.Users++
		return err
	})
	switch {
	case err == nil:
		return lease, nil
	case !errors.Is(err, errChanged) && !s.IsSpoiled():
		return nil, err
	}
	if err := s.Spoil(); err != nil {
		return nil, err
	}
	return nil, ErrUnavailable
}

func (s Spare) create(ctx context.Context, st *state, count int, fill func(i int, path string) error) error {
	if err := disk.RemoveAll(s.path("files")); err != nil { // what a killed job began
		return err
	}
	st.Files = make([]file, count)
	for i := range st.Files {
		if err := fill(i, s.file(i)); err != nil {
			return err
		}
		sum, err := checksum(ctx, s.file(i))
		if err != nil {
			return err
		}
		info, err := disk.StatFresh(s.file(i))
		if err != nil {
			return err
		}
		st.Files[i] = file{info.Stamp, sum}
	}
	return nil
}

// moveLinks calls move for each file, between a check of its stamp and a record of the change time that move gave it.
func (s Spare) moveLinks(st *state, move func(i int) error) error {
	st.Moves++
	for i := range st.Files {
		stamp := &st.Files[i].Stamp
		before, err := disk.StatFresh(s.file(i))
		if err != nil || before.Stamp != *stamp {
			return errChanged
		}
		if err := move(i); err != nil {
			return err
		}
		after, err := disk.StatFresh(s.file(i))
		stamp.Changed = after.Changed
		if err != nil || after.Stamp != *stamp {
			return errChanged
		}
	}
	return nil
}

// Detach removes a job's links, given by inode, once the job has ended. A job that changed the
// spare while it had it to itself did no more than to a copy of its own, and gets no error.
func (l *Lease) Detach(ctx context.Context, links map[uint64][]string) error {
	patient := context.WithoutCancel(ctx) // links that stayed would spoil the spare for others, once they went
	var seen state
	err := l.locked(patient, func(st *state) error {
		seen = *st
		return nil
	})
	if err == nil {
		err = l.checkBytes(ctx, &seen)
	}
	// A job that is stopped before that check stays among the users, so that no later one takes a change for its own.
	unchecked := err != nil && errors.Is(err, ctx.Err())
	if err == nil || unchecked {
		err = cmp.Or(l.update(patient, func(st *state) error {
			if !unchecked {
				st.Users--
			}
			return l.unlink(st, links)
		}), err)
	}
	// Whoever else spoiled it may have linked to some of it first.
	if l.IsSpoiled() {
		return ErrSpoiled
	}
	if !errors.Is(err, errChanged) {
		return err
	}
	if err := l.Spoil(); err != nil {
		return err
	}
	if l.wasShared(&seen) {
		return ErrSpoiled
	}
	return nil
}

func (l *Lease) wasShared(st *state) bool { return !l.alone || st.Moves != l.moves }

func (l *Lease) unlink(st *state, links map[uint64][]string) error {
	return l.moveLinks(st, func(i int) error {
		for _, link := range links[st.Files[i].Stamp.Inode] {
			if err := disk.Remove(link); err != nil {
				return errChanged // as when the job took the right to write from its folder
			}
		}
		return nil
	})
}

// IsIntact reports whether nothing has changed a spare, whose jobs may have been killed.
func (s Spare) IsIntact(ctx context.Context) bool {
	return disk.Exists(s.path("state")) && !s.IsSpoiled() && s.locked(ctx, func(st *state) error {
		if len(st.Files) == 0 {
			return errChanged
		}
		return cmp.Or(s.moveLinks(st, func(int) error { return nil }), s.checkBytes(ctx, st))
	}) == nil
}

func (s Spare) checkBytes(ctx context.Context, st *state) error {
	for i, want := range st.Files {
		sum, err := checksum(ctx, s.file(i))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil || sum != want.Checksum {
			return errChanged
		}
	}
	return nil
}

// checksum only backs up the stamps, against accidents, so it is a CRC: several times as fast as a digest.
func checksum(ctx context.Context, path string) (uint32, error) {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	err := disk.Stream(ctx, path, sum)
	return sum.Sum32(), err
}
