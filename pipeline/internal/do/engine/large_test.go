package engine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk/disktest"
)

const photoBytes = 1000

// A largeProject has a folder of two files, which the thresholds make large.
type largeProject struct {
	*testing.T
	dir string
}

func newLargeProject(t *testing.T, script string, jobs int) largeProject {
	t.Cleanup(disktest.Large())
	p := largeProject{t, t.TempDir()}
	p.write("photos/a", strings.Repeat("a", photoBytes))
	p.write("photos/b", strings.Repeat("a", photoBytes))
	p.write("pipeline.yaml", fmt.Sprintf("stages:\n  s: {run: %q, matrix: {n: {from: 1, to: %d}}, in: {photos: ./photos}, out: "+
		"{o: o}}\n", script, jobs))
	return p
}

func (p largeProject) write(name, text string) {
	path := filepath.Join(p.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		p.Fatal(err)
	}
}

func (p largeProject) expect(name, want string) {
	p.Helper()
	got, err := os.ReadFile(filepath.Join(p.dir, name))
	if strings.TrimSpace(string(got)) != want {
		p.Errorf("%s holds %q, not %q (%v)", name, got, want, err)
	}
}

// run returns the number of jobs that ran, and the warnings and errors.
func (p largeProject) run(cpus int) (ran int, said string) {
	proj, err := project.Open(filepath.Join(p.dir, "pipeline.yaml"), "")
	if err != nil {
		p.Fatal(err)
	}
	pipeline, err := proj.Load(graph.Library{}, nil)
	if err != nil {
		p.Fatal(err)
	}
	summary, err := engine.Run(p.Context(), pipeline, engine.RunOptions{CPUs: cpus, Events: func(event engine.Event) {
		switch e := event.(type) {
		case engine.Notice:
			said += e.Text + "\n"
		case engine.Finished:
			if e.Err != nil {
				said += e.Err.Error() + "\n"
			}
		}
	}})
	if err != nil {
		p.Fatal(err)
	}
	return summary.Ran, said
}

// fault sets [disk.Fault] for the rest of the test.
func (p largeProject) fault(fault func(op, path string) error) {
	disk.Fault = fault
	p.Cleanup(func() { disk.Fault = nil })
}

func isCopy(op, path string) bool {
	return op == "write" && (strings.Contains(path, "/photos/") || strings.Contains(path, "/files/"))
}

func (p largeProject) countCopies() *atomic.Int64 {
	var copies atomic.Int64
	p.fault(func(op, path string) error {
		if isCopy(op, path) {
			copies.Add(1)
		}
		return nil
	})
	return &copies
}

const countFiles = `find photos -type f | wc -l >"$o"`

func TestASweepCopiesOnce(t *testing.T) {
	p := newLargeProject(t, countFiles, 20)
	copies := p.countCopies()
	if ran, said := p.run(4); ran != 20 || said != "" || copies.Load() != 2 {
		t.Errorf("%d jobs ran, with %d files copied: %s", ran, copies.Load(), said)
	}
	p.expect("data/out/s/n=20/o", "2")
}

func TestLinksForWantOfRoomServeOnlyWhileThereIsNone(t *testing.T) {
	p := newLargeProject(t, countFiles, 2)
	restore := disktest.Free(photoBytes)
	if ran, said := p.run(2); ran != 2 || strings.Count(said, "no room to copy ./photos (2.0 kB), so it gets symbolic links") != 1 {
		t.Errorf("%d jobs ran: %s", ran, said)
	}
	p.expect("data/out/s/n=1/o", "0")
	if ran, said := p.run(2); ran != 0 || strings.Count(said, "was made with symbolic links") != 1 {
		t.Errorf("a repeat ran %d jobs: %s", ran, said)
	}
	restore()
	if ran, said := p.run(2); ran != 2 || said != "" {
		t.Errorf("with room, %d jobs ran: %s", ran, said)
	}
	p.expect("data/out/s/n=1/o", "2")
}

func TestAQuotaIsFoundOutByCopying(t *testing.T) {
	p := newLargeProject(t, `cat photos/* | wc -c >"$o"`, 3)
	p.fault(func(op, path string) error {
		if isCopy(op, path) {
			return syscall.EDQUOT
		}
		return nil
	})
	if ran, said := p.run(3); ran != 3 || !strings.Contains(said, "symbolic links") {
		t.Errorf("%d jobs ran: %s", ran, said)
	}
	p.expect("data/out/s/n=3/o", "2000")
	if ran, _ := p.run(3); ran != 0 {
		t.Errorf("a repeat ran %d jobs", ran)
	}
}

// Links would cost the user the originals.
func TestJobsThatWriteTakeTurnsForRoom(t *testing.T) {
	p := newLargeProject(t, `cat photos/* | wc -c >"$o"; printf x >>photos/a; sleep 0.05`, 6)
	before := disk.Free
	t.Cleanup(func() { disk.Free = before })
	disk.Free = func(string) int64 {
		copies, _ := filepath.Glob(p.dir + "/.fovea/store/sessions/*/*/photos/b")
		return (3 - 2*int64(len(copies))) * photoBytes
	}
	if ran, said := p.run(3); ran != 6 || strings.Contains(said, "symbolic links") {
		t.Errorf("%d jobs ran: %s", ran, said)
	}
	p.expect("data/out/s/n=6/o", "2000")
	p.expect("photos/a", strings.Repeat("a", photoBytes))
}

func TestAJobThatIsKnownToWriteNeverGetsLinks(t *testing.T) {
	p := newLargeProject(t, `printf x >>photos/a; touch "$o"`, 2)
	before := disk.Free
	t.Cleanup(func() { disk.Free = before })
	disk.Free = func(string) int64 {
		if spoiled, _ := filepath.Glob(p.dir + "/.fovea/store/sessions/*/shared/spares/*/*/spoiled"); len(spoiled) > 0 {
			return 0
		}
		return 1 << 30
	}
	if ran, said := p.run(1); ran != 1 || !strings.Contains(said, "has no room for one") {
		t.Errorf("%d jobs ran: %s", ran, said)
	}
	p.expect("photos/a", strings.Repeat("a", photoBytes))
}

func TestEachStageCopiesAtMostOnce(t *testing.T) {
	p := newLargeProject(t, countFiles, 0)
	p.write("pipeline.yaml", fmt.Sprintf(`stages:
  long: {run: 'until [[ -e $gate.done ]]; do touch "$gate"; sleep 0.01; done', with: {gate: %[1]q}, in: {photos: ./photos}}
  began: {run: 'until [[ -e $gate ]]; do sleep 0.01; done; touch "$o"', with: {gate: %[1]q}, out: {o: o}}
  sweep: {run: touch "$o", matrix: {n: [1, 2, 3, 4]}, in: {photos: ./photos, began: began}, out: {o: o}}
  ends: {run: touch "$gate.done", with: {gate: %[1]q}, in: {all: {gather: sweep}}}
`, p.dir+"/gate"))
	copies := p.countCopies()
	if ran, said := p.run(2); ran != 7 || copies.Load() != 4 {
		t.Errorf("%d jobs ran, with %d files copied: %s", ran, copies.Load(), said)
	}
}

// tar compares a file's change time before and after it reads, and the second job ends in between.
func TestTarOutlivesAnotherJobsLinks(t *testing.T) {
	for _, tar := range []string{`tar -cf - photos/a 2>/dev/null`, `t=ta; ${t}r -cf - photos/a`} {
		p := newLargeProject(t, "", 0)
		p.write("photos/a", strings.Repeat("a", 1<<20))
		script := `if [[ $n == 2 ]]; then touch "$gate.2"; until [[ -e $gate.1 ]]; do sleep 0.01; done; touch "$o"; exit; fi; ` +
			`until [[ -e $gate.2 ]]; do sleep 0.01; done; sleep 0.02; ` + tar + ` | { dd bs=1 count=1; touch "$gate.1"; ` +
			`while [[ -n $(find photos/a -links +2) ]]; do sleep 0.01; done; cat; } | ${t-ta}r -tf - >"$o"`
		p.write("pipeline.yaml", fmt.Sprintf(
			"stages:\n  s: {run: %q, with: {gate: %q}, matrix: {n: [1, 2]}, in: {photos: ./photos}, out: {o: o}}\n", script, p.dir+"/gate"))
		if ran, said := p.run(2); ran != 2 {
			t.Errorf("%s: %d jobs ran: %s", tar, ran, said)
		}
		p.expect("data/out/s/n=1/o", "photos/a")
	}
}
