package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/internal/testenv"
)

// Each output is written in two steps, and one job leaves a grandchild running.
const soakPipeline = `version: 1
pass_env: [MARK]
stages:
  copy:
    run: |
      bash -c 'sleep 60; :' "$MARK" > /dev/null 2>&1 &
      mkdir "$d"; cat "$value" > "$d/a"; sleep 0.01; cat "$value" >> "$d/a"; cat "$value" > "$d/b"
    in: {value: ./value}
    out: {d: d/}
  scale:
    run: echo x > "$t"; echo "$(( $(cat "$d/b") * k ))" >> "$t"
    matrix: {k: [2, 3]}
    in: {d: copy}
    out: {t: t.csv}
  all:
    uses: table.concat
    in: {tables: {gather: scale}}
`

const soakValues = 9

func soakOutputs(v int) map[string]string {
	return map[string]string{
		"copy/d/a": fmt.Sprintf("%d\n%[1]d\n", v), "copy/d/b": fmt.Sprintln(v),
		"scale/k=2/t.csv": fmt.Sprintln("x\n" + strconv.Itoa(2*v)), "scale/k=3/t.csv": fmt.Sprintln("x\n" + strconv.Itoa(3*v)),
	}
}

type soak struct {
	*testing.T
	store        string
	kills, calls atomic.Int64
	// typical is how long a run takes now, so that kills fall all over one on a machine of any speed.
	typical atomic.Int64
}

type soakProject struct {
	dir string
	// busy is shared by runs and edits of the source, and held alone to check or edit the outputs.
	busy  sync.RWMutex
	edits []string
}

// fovea calls the program, and kills it after a time unless that is 0. It must otherwise succeed.
func (s *soak) fovea(p *soakProject, kill time.Duration, args ...string) string {
	var output strings.Builder
	mark := "soak-" + rand.Text()
	cmd := exec.Command("fovea", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, append(os.Environ(), "MARK="+mark, "FOVEA_STORE="+s.store), &output, &output
	if err := cmd.Start(); err != nil {
		s.Error(err)
		return ""
	}
	s.calls.Add(1)
	if kill > 0 {
		defer time.AfterFunc(kill, func() { _ = cmd.Process.Kill() }).Stop()
	}
	err := cmd.Wait()
	text := output.String()
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL {
		s.kills.Add(1)
	} else if err != nil && strings.Count(text, "./value changed after it was hashed") < 5 {
		s.Errorf("fovea %v: %v\n%s", args, err, text)
	}
	if strings.Contains(text, "from the store") || strings.Contains(text, "no longer in the store") || strings.Contains(text, "damaged") {
		s.Errorf("fovea %v lost something:\n%s", args, text)
	}
	deadline := time.Now().Add(30 * time.Second)
	for args[0] == "run" && exec.Command("pgrep", "-f", mark).Run() == nil {
		time.Sleep(10 * time.Millisecond)
		if time.Now().After(deadline) {
			s.Errorf("a child survived fovea %v\n%s", args, text)
			break
		}
	}
	return text
}

func (s *soak) write(path, text string) {
	draft := filepath.Join(s.store, "..", rand.Text())
	if err := cmp.Or(os.WriteFile(draft, []byte(text), 0o666), os.Rename(draft, path)); err != nil {
		s.Error(err)
	}
}

// checkWhole looks at the outputs while anything may be going on.
func (s *soak) checkWhole(p *soakProject) {
	for name := range soakOutputs(0) {
		text, err := os.ReadFile(filepath.Join(p.dir, "data/out", name))
		whole := err != nil || strings.HasPrefix(string(text), "edit ")
		for v := range soakValues {
			whole = whole || soakOutputs(v)[name] == string(text)
		}
		if !whole {
			s.Errorf("%s holds %q", name, text)
		}
	}
}

// checkBuilt runs to the end while the other project and gc go on.
func (s *soak) checkBuilt(p *soakProject, v int) {
	s.write(p.dir+"/value", fmt.Sprintln(v))
	start := time.Now()
	if output := s.fovea(p, 0, "run"); strings.Contains(output, "4 ran") {
		s.typical.Store(int64(time.Since(start)))
	}
	for name, want := range soakOutputs(v) {
		if got, err := os.ReadFile(filepath.Join(p.dir, "data/out", name)); string(got) != want {
			s.Errorf("%s holds %q, not %q (%v)", name, got, want, err)
		}
	}
	if got, want := s.fovea(p, 0, "show", "all", "--format", "csv"), fmt.Sprintf("k,x\n2,%d\n3,%d\n", 2*v, 3*v); got != want {
		s.Errorf("all is %q, not %q", got, want)
	}
}

func (s *soak) step(p *soakProject, random *mathrand.Rand) {
	soon := time.Duration(1 + random.Int64N(s.typical.Load()))
	choice, v := random.IntN(20), random.IntN(soakValues)
	if choice < 2 {
		p.busy.Lock()
		defer p.busy.Unlock()
		s.checkBuilt(p, v)
		if choice == 0 {
			p.edits = append(p.edits, "edit "+rand.Text())
			s.write(p.dir+"/data/out/"+[]string{"copy/d/a", "scale/k=2/t.csv"}[v%2], p.edits[len(p.edits)-1])
		}
		return
	}
	p.busy.RLock()
	defer p.busy.RUnlock()
	switch {
	case choice < 10:
		s.write(p.dir+"/value", fmt.Sprintln(v))
		s.fovea(p, soon, "run")
	case choice < 13:
		s.fovea(p, soon, "run", "--force")
	case choice < 14:
		s.fovea(p, 0, "run", "scale/k=2")
	case choice < 16:
		s.fovea(p, 0, "gc", "--keep-runs", "1")
	case choice < 18:
		s.fovea(p, soon/4+1, "gc", "--keep-runs", "2")
	case choice < 19:
		s.fovea(p, 0, "status")
	default:
		s.fovea(p, 0, "fsck")
	}
	s.checkWhole(p)
}

// TestSoak has four workers run, edit, collect and kill in two projects on one store.
// FOVEA_SOAK_SEED changes the workers' choices.
func TestSoak(t *testing.T) {
	testenv.Program(t, "pgrep")
	kills := int64(25)
	if testenv.IsLong() {
		kills = 300
	}
	seed, _ := strconv.ParseUint(os.Getenv("FOVEA_SOAK_SEED"), 10, 64)
	s := &soak{T: t, store: filepath.Join(t.TempDir(), "store")}
	projects := []*soakProject{{dir: t.TempDir()}, {dir: t.TempDir()}}
	for _, p := range projects {
		s.write(p.dir+"/pipeline.yaml", soakPipeline)
		s.checkBuilt(p, 0)
	}
	var workers sync.WaitGroup
	for worker := range uint64(4) {
		workers.Go(func() {
			for random := mathrand.New(mathrand.NewPCG(seed, worker)); s.kills.Load() < kills && !t.Failed(); {
				s.step(projects[random.IntN(len(projects))], random)
			}
		})
	}
	workers.Wait()
	for _, p := range projects {
		s.fovea(p, 0, "fsck")
		s.checkBuilt(p, 1)
		s.fovea(p, 0, "verify")
		var kept []string
		_ = filepath.WalkDir(p.dir+"/data/out/.kept", func(path string, _ fs.DirEntry, _ error) error {
			if text, err := os.ReadFile(path); err == nil {
				kept = append(kept, string(text))
			}
			return nil
		})
		slices.Sort(kept)
		if !slices.Equal(kept, slices.Sorted(slices.Values(p.edits))) {
			t.Errorf("the edits were %q, and what was kept is %q", p.edits, kept)
		}
	}
	t.Logf("%d calls, of which %d were killed", s.calls.Load(), s.kills.Load())
}
