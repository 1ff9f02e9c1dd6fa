package spare

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A job has a link to the one file of a spare.
type job struct {
	*testing.T
	*Lease
	link string
}

func attach(t *testing.T, s Spare, stage string) (job, error) {
	j := job{T: t, link: filepath.Join(t.TempDir(), "file")}
	var err error
	j.Lease, err = s.Attach(t.Context(), stage, []string{j.link}, func(_ int, path string) error {
		return disk.WriteNew(path, []byte("original"), 0o666)
	})
	if err == nil {
		time.Sleep(j.Tick)
	}
	return j, err
}

func mustAttach(t *testing.T, s Spare) job {
	j, err := attach(t, s, "stage")
	if err != nil {
		t.Fatal(err)
	}
	return j
}

// write keeps the file's size and time.
func (j job) write(text string) {
	info, err := disk.Stat(j.link)
	err = errors.Join(err, os.WriteFile(j.link, []byte(text), 0), disk.SetTime(j.link, info.Modified))
	if err != nil {
		j.Fatal(err)
	}
}

func (j job) detach(want error) {
	j.Helper()
	info, _ := disk.Stat(j.link)
	if err := j.Detach(j.Context(), map[uint64][]string{info.Inode: {j.link}}); !errors.Is(err, want) {
		j.Errorf("detaching gave %v, not %v", err, want)
	}
}

func TestReadersComeAndGo(t *testing.T) {
	s := Spare(t.TempDir())
	first, second := mustAttach(t, s), mustAttach(t, s)
	if _, err := attach(t, s, "another"); !errors.Is(err, ErrUnavailable) {
		t.Errorf("another stage got %v", err)
	}
	first.detach(nil)
	third := mustAttach(t, s)
	second.detach(nil)
	third.detach(nil)
	if status := s.Status("another"); status != Ready {
		t.Errorf("the status is %v", status)
	}
}

func TestAWriterOnItsOwnKeepsItsResult(t *testing.T) {
	s := Spare(t.TempDir())
	writer := mustAttach(t, s)
	writer.write("scribble")
	writer.detach(nil)
	if _, err := attach(t, s, "stage"); !errors.Is(err, ErrUnavailable) {
		t.Errorf("the next job got %v", err)
	}
}

func TestAWriteThatWasUndoneStillSpoils(t *testing.T) {
	s := Spare(t.TempDir())
	reader, writer := mustAttach(t, s), mustAttach(t, s)
	writer.write("scribble")
	writer.write("original")
	reader.detach(ErrSpoiled)
	writer.detach(ErrSpoiled)
}

func TestAWriteWhileALinkIsMadeShowsInTheBytes(t *testing.T) {
	s := Spare(t.TempDir())
	writer := mustAttach(t, s)
	disk.Fault = func(op, _ string) error {
		if op == "link" {
			disk.Fault = nil
			writer.write("scribble")
		}
		return nil
	}
	mustAttach(t, s).detach(ErrSpoiled)
	writer.detach(ErrSpoiled)
}
