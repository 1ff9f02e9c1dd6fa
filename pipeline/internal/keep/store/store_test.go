package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk/disktest"
)

const keyLines = "script\t\"make\"\n"

var testKey = content.Of([]byte(keyLines))

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// begin opens a store anew, as another process would.
func begin(t *testing.T, dir string) *Session {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	session, err := s.Begin(t.Context())
	must(t, err)
	t.Cleanup(session.End)
	return session
}

func fileOf(text string) content.Item {
	return content.Item{Name: text, Mode: content.File, Size: int64(len(text)), Digest: content.Of([]byte(text))}
}

// commit stores a result of testKey that has a file and a folder. Its objects get into the batch in each of the three ways.
func commit(t *testing.T, s *Session, text string, replace bool) (*Result, error) {
	taken, copied := s.Scratch(), filepath.Join(t.TempDir(), "copied")
	listing := content.Listing{fileOf(text + " inside")}
	batch, folder := s.NewBatch(), listing.Item("folder")
	err := errors.Join(disk.WriteNew(taken, []byte(text), 0o666), os.WriteFile(copied, []byte(listing[0].Name), 0o666))
	if err != nil {
		return nil, err
	}
	_, _, takeErr := batch.Take(t.Context(), taken)
	_, _, copyErr := batch.Copy(t.Context(), copied)
	if err := errors.Join(takeErr, copyErr, batch.Write(folder.Digest, listing.Encode)); err != nil {
		return nil, err
	}
	outputs := []Output{{"file", fileOf(text)}, {"folder", folder}}
	return batch.Commit(t.Context(), &Result{Key: testKey, Lines: keyLines, Outputs: outputs}, replace)
}

func mustCommit(t *testing.T, s *Session, text string, replace bool) *Result {
	t.Helper()
	r, err := commit(t, s, text, replace)
	must(t, err)
	return r
}

// storedText is the text that testKey's result was committed with, or "" if there is none. All else must be sound.
func storedText(t *testing.T, dir string) string {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	inventory, err := s.Inventory()
	must(t, err)
	if len(inventory.Strays) > 0 {
		t.Fatalf("there are strays: %v", inventory.Strays)
	}
	for digest := range inventory.Objects {
		must(t, s.Verify(t.Context(), content.Item{Name: digest.String(), Digest: digest}))
	}
	r, err := s.Hit(testKey)
	must(t, err)
	if r == nil {
		return ""
	}
	for _, output := range r.Outputs {
		must(t, s.Verify(t.Context(), output.Item))
	}
	return r.Outputs[0].Name
}

// onEachChange puts a hook before each change to a file, in front of that of the disk's setting.
func onEachChange(hook func(op, path string) error) (restore func()) {
	before := disk.Fault
	disk.Fault = func(op, path string) error {
		err := hook(op, path)
		if err == nil && before != nil {
			return before(op, path)
		}
		return err
	}
	return func() { disk.Fault = before }
}

func onEachDisk(t *testing.T, test func(*testing.T)) {
	for _, setting := range disktest.Settings {
		t.Run(setting.Name, func(t *testing.T) {
			defer setting.Apply()()
			test(t)
		})
	}
}

func TestACrashAtAnyStepNamesOnlyCompleteFiles(t *testing.T) {
	onEachDisk(t, func(t *testing.T) {
		for _, earlier := range []string{"", "old"} {
			steps := 0
			for crashAfter(t, steps, earlier) {
				steps++
			}
			if steps < 10 {
				t.Errorf("the hook saw only %d steps", steps)
			}
		}
	})
}

// crashAfter lets a commit make so many changes and no more, and reports whether that stopped it.
func crashAfter(t *testing.T, steps int, earlier string) (crashed bool) {
	dir := t.TempDir()
	s := begin(t, dir)
	if earlier != "" {
		mustCommit(t, s, earlier, false)
	}
	left := steps
	restore := onEachChange(func(op, path string) error {
		inPlace := strings.HasPrefix(path, dir+"/"+objects) || strings.HasPrefix(path, dir+"/"+results)
		if inPlace && (op == "create" || op == "write") {
			t.Errorf("%s is written under its final name", path)
		}
		left--
		if left < 0 {
			return syscall.EIO
		}
		return nil
	})
	_, err := commit(t, s, "new", earlier != "")
	restore()
	got := storedText(t, dir)
	if got != "new" && (got != earlier || err == nil) {
		t.Fatalf("after %d steps the result is %q, and the commit said: %v", steps, got, err)
	}
	return left < 0
}

// A commit of so few files flushes them one by one, so the hook sees which.
func TestObjectsAreDurableBeforeTheirResultIsNamed(t *testing.T) {
	// Another process may have stored the objects, and died before it flushed them.
	for _, storedBefore := range []bool{false, true} {
		dir := t.TempDir()
		if storedBefore {
			first := begin(t, dir)
			mustCommit(t, first, "text", false)
			must(t, os.Remove(first.ResultPath(testKey)))
		}
		s := begin(t, dir)
		var flushed []string
		restore := onEachChange(func(op, path string) error {
			if op == "sync" && disk.Exists(path) && !disk.Exists(s.ResultPath(testKey)) {
				flushed = append(flushed, path)
			}
			return nil
		})
		r := mustCommit(t, s, "text", false)
		restore()
		for _, item := range []content.Item{r.Outputs[0].Item, r.Outputs[1].Item, fileOf("text inside")} {
			path := s.Path(item.Digest)
			if !slices.Contains(flushed, path) || !slices.Contains(flushed, filepath.Dir(path)) {
				t.Errorf("%s and its folder are not among those flushed first: %v", item.Name, flushed)
			}
		}
		if !slices.ContainsFunc(flushed, func(path string) bool { return filepath.Dir(path) == s.dir }) {
			t.Error("the result's own bytes were not flushed before it was named")
		}
	}
}

func TestNoResultWithoutAFlush(t *testing.T) {
	onEachDisk(t, func(t *testing.T) {
		s := begin(t, t.TempDir())
		restore := onEachChange(func(op, _ string) error {
			return map[string]error{"sync": syscall.EIO}[op]
		})
		_, err := commit(t, s, "text", false)
		restore()
		if !errors.Is(err, syscall.EIO) || storedText(t, s.Dir) != "" {
			t.Errorf("the commit said %v, and left %q", err, storedText(t, s.Dir))
		}
	})
}

func TestTheFirstResultWins(t *testing.T) {
	onEachDisk(t, func(t *testing.T) {
		dir := t.TempDir()
		for _, step := range []struct {
			text    string
			replace bool
			want    string
		}{{"first", false, "first"}, {"second", false, "first"}, {"forced", true, "forced"}} {
			returned := mustCommit(t, begin(t, dir), step.text, step.replace).Outputs[0].Name
			if stored := storedText(t, dir); returned != step.want || stored != step.want {
				t.Errorf("committing %s returned %s, and left %s", step.text, returned, stored)
			}
		}
	})
}

func TestRacingCommitsAgreeOnOneResult(t *testing.T) {
	dir := t.TempDir()
	returned := make([]*Result, 8)
	errs := make([]error, len(returned))
	var racers sync.WaitGroup
	for i := range returned {
		s := begin(t, dir)
		racers.Go(func() { returned[i], errs[i] = commit(t, s, strings.Repeat("x", i+1), false) })
	}
	racers.Wait()
	must(t, errors.Join(errs...))
	winner := storedText(t, dir)
	for i, r := range returned {
		if r.Outputs[0].Name != winner {
			t.Errorf("racer %d was given %s, and the store has %s", i, r.Outputs[0].Name, winner)
		}
	}
}
