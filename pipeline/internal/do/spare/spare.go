// Package spare lets the jobs of a sweep share one copy of a large input, through hard links.
//
// A job that writes through its link spoils the spare. Every write moves a file's change time, but so does
// making or removing a link. So links are made and removed under a lock, between a check of the recorded
// stamp and a new record. A write that falls within that moment would hide, as would one through
// a memory map on tmpfs, so each job also checks the bytes. All state is on disk, since the jobs may be on the nodes of a cluster.
package spare

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A Spare is a folder, which need not exist until a job attaches.
type Spare string

func (s Spare) path(name string) string { return string(s) + "/" + name }
func (s Spare) file(i int) string       { return s.path("files/" + strconv.Itoa(i)) }

type state struct {
	// Stage is that of the Users. Stages take turns, so that one which writes never costs another its work.
	Stage string
	Users int
	// Moves counts the times that links were made or removed.
	Moves int
	// Files is empty until the copy is complete.
	Files []file
}

type file struct {
	Stamp    disk.Stamp
	Checksum uint32
}

func (s Spare) load() (st state, _ error) {
	err := disk.LoadValue(s.path("state"), &st)
	if disk.Absent(err) {
		return st, nil
	}
	return st, err
}

func (s Spare) locked(ctx context.Context, use func(*state) error) error {
	lock, err := disk.Lock(ctx, s.path("lock"), false, nil)
	if err != nil {
		return err
	}
	defer lock.Close()
	st, err := s.load()
	if err != nil {
		return err
	}
	return use(&st)
}

// update changes the state under the lock, and saves it unless the change fails.
func (s Spare) update(ctx context.Context, change func(*state) error) error {
	return s.locked(ctx, func(st *state) error {
		if err := change(st); err != nil {
			return err
		}
		return disk.SaveValue(s.path("state"), st)
	})
}

// A Status is what a spare can do for a stage's job.
type Status int

// The statuses.
const (
	Absent  Status = iota // attaching makes the copy
	Ready                 // attaching only makes links
	Busy                  // another stage has it, or has spoiled it
	Spoiled               // for the rest of the run
)

// Status takes no lock, so [Spare.Attach] may yet find otherwise.
func (s Spare) Status(stage string) Status {
	st, _ := s.load() // Attach reports the error
	return s.status(&st, stage)
}

func (s Spare) status(st *state, stage string) Status {
	switch {
	case st.Stage != stage && (st.Users > 0 || s.IsSpoiled()):
		return Busy
	case s.IsSpoiled():
		return Spoiled
	case len(st.Files) == 0:
		return Absent
	}
	return Ready
}

// IsSpoiled is cheap enough to poll.
func (s Spare) IsSpoiled() bool { return disk.Exists(s.path("spoiled")) }

// Spoil discards the copy, and keeps another from being made.
func (s Spare) Spoil() error {
	if err := disk.Replace(s.path("spoiled"), nil); err != nil {
		return err
	}
	_ = disk.RemoveAll(s.path("files")) // or else with the run's folder
	return nil
}

// Evict discards the copy if no job has it.
func (s Spare) Evict(ctx context.Context) error {
	err := s.update(ctx, func(st *state) error {
		if st.Users > 0 {
			return ErrUnavailable
		}
		st.Files = nil
		return disk.RemoveAll(s.path("files"))
	})
	if errors.Is(err, ErrUnavailable) {
		return nil
	}
	return err
}

// Possible reports whether the file system has hard links and locks. It tries both, with files at a new path.
func Possible(scratch string) bool {
	defer func() { _ = disk.RemoveAll(scratch) }() // or else with the session
	probe := filepath.Join(scratch, "probe")
	lock, err := disk.Lock(context.Background(), probe, false, nil)
	if err != nil {
		return false
	}
	defer lock.Close()
	return disk.Locked(probe) && disk.Link(probe, probe+"2") == nil
}
