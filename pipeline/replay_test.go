package pipeline_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	loader "github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/do/replay"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
)

// checkReplay asks the memo, and then runs for real whatever it said. It fails if the memo said that there was nothing
// to do, and there was. It reports whether the memo answered.
func checkReplay(t *rapid.T, dir string, selectors ...string) (replayed bool) {
	p, err := loader.Open(filepath.Join(dir, "pipeline.yaml"), "")
	must(t, err)
	memo := replay.Open[int](p, selectors...)
	cached, replayed := memo.Recall(t.Context())
	defer memo.Observe()()
	loaded, err := p.Load(graph.Library{}, nil)
	must(t, err)
	summary, err := engine.Run(t.Context(), loaded, engine.RunOptions{Select: selectors, CPUs: 3})
	must(t, err)
	if replayed && (!summary.Idle || summary.Cached != cached) {
		t.Fatalf("the replay found %d jobs up to date, and the run gave %+v", cached, summary)
	}
	if !replayed {
		memo.Save(summary, summary.Cached)
	}
	return replayed
}

// After any edit to a project that has a memo, be that fresh or settled, a replay agrees with the real run.
func TestReplayAgreesWithTheRun(t *testing.T) {
	useRapid(t, "25", "1")
	t.Setenv("SEEN_BY_TOOL", "")
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		p, dir := drawProject(t), folder(t, root)
		p.Tools = rapid.Bool().Draw(t, "tools")
		p.write(t, dir)
		for range 6 {
			var selectors []string
			if rapid.IntRange(0, 3).Draw(t, "partial") == 0 {
				selectors = []string{p.Stages[0].Name}
			}
			for runs := 0; !checkReplay(t, dir, selectors...); runs++ {
				if runs == 2 {
					t.Fatalf("a second run with nothing to do was not replayed:\n%s", p.yaml())
				}
			}
			if rapid.Bool().Draw(t, "settled") {
				time.Sleep(25 * time.Millisecond)
				checkReplay(t, dir, selectors...)
			}
			disturb(t, &p, dir)
			p.write(t, dir)
			checkReplay(t, dir, selectors...)
		}
	})
}

func disturb(t *rapid.T, p *project, dir string) {
	switch rapid.SampledFrom([]string{"edit", "edit", "edit", "variable", "tool", "ignore", "object", "gc"}).Draw(t, "disturbance") {
	case "edit":
		edit(t, p, dir)
	case "variable":
		must(t, os.Setenv("SEEN_BY_TOOL", texts.Draw(t, "value")))
	case "tool":
		must(t, os.WriteFile(filepath.Join(dir, "version"), []byte(texts.Draw(t, "version")), 0o666))
	case "ignore":
		must(t, os.WriteFile(filepath.Join(dir, ".foveaignore"), []byte(rapid.SampledFrom([]string{"", "sub"}).Draw(t, "ignored")), 0o666))
	case "object":
		must(t, os.RemoveAll(anyOf(t, dir, ".fovea/store/objects/*/*")))
	case "gc":
		collectGarbage(t, dir)
	}
}

// checkMemoAgainstStatus runs nothing, so it can come between the steps of another test.
func checkMemoAgainstStatus(t *rapid.T, dir string) {
	opened, err := loader.Open(filepath.Join(dir, "pipeline.yaml"), "")
	must(t, err)
	if _, replayed := replay.Open[int](opened).Recall(t.Context()); !replayed {
		return
	}
	p, err := pipeline.Load(opened.File, pipeline.Options{})
	must(t, err)
	jobs, err := p.Status(t.Context())
	must(t, err)
	if slices.ContainsFunc(jobs, func(job pipeline.Job) bool { return job.State != pipeline.Fresh }) {
		t.Fatalf("the replay found nothing to do, and status says %v", jobs)
	}
}

func collectGarbage(t *rapid.T, dir string) {
	p, err := loader.Open(filepath.Join(dir, "pipeline.yaml"), "")
	must(t, err)
	_, err = upkeep.Collect(t.Context(), p.Store, upkeep.CollectOptions{Project: p, KeepRuns: 1, MaxSize: 1})
	must(t, err)
}

// A write through a mapping that is already dirty leaves the stamp as it was, as does one within a tick.
func TestReplaySeesAnEditThatKeepsTheStamp(t *testing.T) {
	useRapid(t, "1", "1")
	root := t.TempDir()
	files := map[string]string{
		"pipeline.yaml": "stages: {s: {run: echo 1, matrix: {row: {table: ./sheet.csv, key: id}}}}\n",
		"sheet.csv":     "id\n1\n",
	}
	rapid.Check(t, func(t *rapid.T) {
		for edited, text := range files {
			dir := folder(t, root)
			for name, text := range files {
				must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
			}
			file, err := os.OpenFile(filepath.Join(dir, edited), os.O_RDWR, 0)
			must(t, err)
			mapped, err := syscall.Mmap(int(file.Fd()), 0, len(text), syscall.PROT_WRITE|syscall.PROT_READ, syscall.MAP_SHARED)
			must(t, err)
			checkReplay(t, dir)
			mapped[strings.Index(text, "1")] = '1'
			checkReplay(t, dir)
			mapped[strings.Index(text, "1")] = '2'
			if checkReplay(t, dir) {
				t.Fatalf("the edit of %s was not seen", edited)
			}
			must(t, errors.Join(syscall.Munmap(mapped), file.Close()))
		}
	})
}
