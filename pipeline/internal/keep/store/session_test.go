package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

func activity(t *testing.T, s *Session) Activity {
	t.Helper()
	a, err := s.Activity()
	must(t, err)
	return a
}

func TestASessionKeepsItsKeysFromGCUntilItEnds(t *testing.T) {
	dir := t.TempDir()
	run, gc := begin(t, dir), begin(t, dir)
	mustCommit(t, run, "text", false)
	_, temp, err := run.ShortPath(run.Scratch())
	must(t, err)
	if a := activity(t, gc); a.Live != 2 || len(a.Dead) > 0 || !slices.Contains(a.Keys, testKey) {
		t.Errorf("during the run: %+v", a)
	}
	run.End()
	if a := activity(t, gc); a.Live != 1 || len(a.Dead)+len(a.Keys) > 0 || disk.Exists(temp) || storedText(t, dir) != "text" {
		t.Errorf("after the run: %+v, and its temporary folder exists: %v", a, disk.Exists(temp))
	}
}

func TestNoObjectIsAddedWhileGCHoldsTheStore(t *testing.T) {
	s := begin(t, t.TempDir())
	lock, err := s.Lock(t.Context(), false, nil)
	must(t, err)
	defer lock.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	batch, file := s.NewBatch(), fileOf("text")
	must(t, batch.Write(file.Digest, func() []byte { return []byte("text") }))
	_, err = batch.Commit(ctx, &Result{Key: testKey, Lines: keyLines}, false)
	if !errors.Is(err, context.DeadlineExceeded) || disk.Exists(s.Path(file.Digest)) {
		t.Errorf("the commit did not wait: %v", err)
	}
}

func TestOnlyDeadSessionsAreCleared(t *testing.T) {
	ended := exec.Command("true")
	must(t, ended.Run())
	deadPID := ended.Process.Pid
	for name, c := range map[string]struct {
		host          string
		pid           int
		locked, stays bool
	}{
		"dead":                      {host(), deadPID, false, false},
		"alive, on a lockless disk": {host(), os.Getpid(), false, true},
		"in another PID namespace":  {host(), deadPID, true, true},
		"on another machine":        {"not-" + host(), deadPID, false, true},
	} {
		// A real session is given the name that such a process would have.
		dir := t.TempDir()
		s := begin(t, dir)
		_, temp, err := s.ShortPath(s.Scratch())
		must(t, err)
		defer os.RemoveAll(filepath.Dir(temp))
		renamed := filepath.Join(dir, sessions, fmt.Sprintf("%s,%d,name", c.host, c.pid))
		must(t, os.Rename(s.dir, renamed))
		if !c.locked {
			must(t, s.keys.Close())
		}
		begin(t, dir)
		if disk.Exists(renamed) != c.stays || disk.Exists(temp) != c.stays {
			t.Errorf("%s: its folder stays: %v, and its temporary one: %v", name, disk.Exists(renamed), disk.Exists(temp))
		}
	}
}

func TestAnotherMachinesSessionExpiresAfterAMonth(t *testing.T) {
	s := begin(t, t.TempDir())
	other := filepath.Join(s.Dir, sessions, "not-"+host()+",1,name")
	must(t, disk.WriteNew(filepath.Join(other, keysFile), testKey[:], 0o666))
	for days, live := range map[int]bool{29: true, 31: false} {
		must(t, disk.SetTime(other, time.Now().AddDate(0, 0, -days).UnixNano()))
		if a := activity(t, s); slices.Contains(a.Keys, testKey) != live || slices.Contains(a.Dead, other) == live {
			t.Errorf("after %d days: %+v", days, a)
		}
	}
}
