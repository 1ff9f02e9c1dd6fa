package disk

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// observe reads a new folder in each way that there is.
func observe(t *testing.T) (dir string, _ Observations) {
	dir = t.TempDir()
	must(t, os.Mkdir(dir+"/listed", 0o777))
	for _, name := range []string{"read", "hashed", "seen", "listed/a"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("1"), 0o666))
	}
	must(t, os.Symlink("seen", dir+"/link"))
	trace := BeginTrace()
	_, _ = ReadFile(dir + "/read")
	_, _ = ReadFile(dir + "/unread")
	_, _, _ = Hash(t.Context(), dir+"/hashed")
	_, _ = Stat(dir + "/seen")
	_, _ = Stat(dir)
	_, _ = Readlink(dir + "/link")
	_, _ = ReadDir(dir + "/listed")
	Exists(dir + "/absent")
	observed, whole := trace.End()
	if !whole {
		t.Fatal("the trace is spoiled")
	}
	return dir, DecodeObservations(observed.Encode())
}

func TestObservationsHoldUntilWhatWasReadChanges(t *testing.T) {
	for name, holds := range map[string]bool{
		"other": true, "read": false, "unread": false, "hashed": false, "seen": false, "listed/b": false, "absent": false,
	} {
		dir, observed := observe(t)
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("22"), 0o666))
		if got, _ := observed.Hold(t.Context()); got != holds {
			t.Errorf("after a write to %s, they hold: %v", name, got)
		}
	}
	for _, name := range []string{"read", "listed", "link"} {
		dir, observed := observe(t)
		must(t, os.RemoveAll(filepath.Join(dir, name)))
		must(t, unix.Mkfifo(filepath.Join(dir, name), 0o666))
		if holds, _ := observed.Hold(t.Context()); holds {
			t.Errorf("they hold though %s is now a pipe", name)
		}
	}
}

func TestAnEditWithinATickIsSeen(t *testing.T) {
	dir, observed := observe(t)
	path := dir + "/read"
	must(t, os.WriteFile(path, []byte("2"), 0o666))
	info, err := Stat(path)
	must(t, err)
	// As if the clock had not moved: the stamp that was seen is the one that the file has now.
	i := slices.IndexFunc(observed.all, func(o observation) bool { return o.path == path && o.question == askFresh })
	observed.all[i].answer = string(appendInfo(nil, info, nil))
	if holds, _ := observed.Hold(t.Context()); holds {
		t.Error("they hold")
	}
}

func TestContentsAreReadUntilATickHasPassed(t *testing.T) {
	_, observed := observe(t)
	for _, step := range []struct {
		settlesIn time.Duration
		settled   bool
	}{{time.Hour, false}, {-time.Second, true}, {-time.Second, false}} {
		observed.settles = time.Now().Add(step.settlesIn)
		if holds, settled := observed.Hold(t.Context()); !holds || settled != step.settled {
			t.Errorf("%+v: they hold: %v, and have settled: %v", step, holds, settled)
		}
	}
}

func TestAnOpenFileSpoilsATrace(t *testing.T) {
	trace := BeginTrace()
	file, err := Open(os.DevNull)
	must(t, err)
	defer file.Close()
	if _, whole := trace.End(); whole {
		t.Error("it is whole")
	}
}
