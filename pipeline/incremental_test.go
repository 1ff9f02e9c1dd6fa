package pipeline_test

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk/disktest"
)

// Over random graphs and random edits, on either side of every threshold: incremental outputs equal
// a clean build's, no source changes, a repeat executes nothing, and status never contradicts run.
// To repeat a search: go test ./pipeline -run IncrementalEqualsClean -rapid.checks 150 -rapid.seed N
func TestIncrementalEqualsClean(t *testing.T) { checkIncremental(t, "16", "1") }

func TestIncrementalSoak(t *testing.T) {
	testenv.Long(t)
	seed := strconv.FormatUint(1+rand.Uint64N(1<<48), 10)
	fmt.Println("the soak's seed is", seed)
	checkIncremental(t, "150", seed)
}

// givenFlags are those of the command line, before any test sets one.
var givenFlags = sync.OnceValue(func() map[string]bool {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	return given
})

func useRapid(t *testing.T, checks, seed string) {
	for name, value := range map[string]string{"rapid.checks": checks, "rapid.seed": seed, "rapid.nofailfile": "true"} {
		if !givenFlags()[name] {
			must(t, flag.Set(name, value))
		}
	}
}

func folder(t *rapid.T, root string) string {
	dir, err := os.MkdirTemp(root, "")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func checkIncremental(t *testing.T, checks, seed string) {
	useRapid(t, checks, seed)
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		p, dir := drawProject(t), folder(t, root)
		setting := disktest.Settings[rapid.IntRange(0, len(disktest.Settings)-1).Draw(t, "setting")]
		for range 5 {
			editAndRun(t, &p, dir, setting)
			clean := folder(t, root)
			p.write(t, clean)
			runAsPredicted(t, clean)
			if got, want := published(t, dir), published(t, clean); !maps.Equal(got, want) {
				t.Fatalf("%s, %s\nincremental: %q\nclean:       %q", setting.Name, p.yaml(), got, want)
			}
		}
	})
}

func editAndRun(t *rapid.T, p *project, dir string, setting disktest.Setting) {
	defer setting.Apply()()
	for range rapid.IntRange(1, 3).Draw(t, "edits") {
		edit(t, p, dir)
		p.write(t, dir)
		checkMemoAgainstStatus(t, dir)
		switch rapid.SampledFrom([]string{"", "", "", "partial", "partial", "no room"}).Draw(t, "between") {
		case "partial":
			runAsPredicted(t, dir, rapid.SampledFrom(p.Stages).Draw(t, "selected").Name)
		case "no room":
			if !p.writesToInputs() {
				runWithoutRoom(t, dir)
			}
		}
		p.checkSources(t, dir)
	}
	runAsPredicted(t, dir)
	if ran := runAsPredicted(t, dir); len(ran) > 0 {
		t.Fatalf("a repeat ran %v", ran)
	}
	checkReplay(t, dir)
	p.checkSources(t, dir)
}

// runWithoutRoom stores results that were made with links, which no later run may take.
func runWithoutRoom(t *rapid.T, dir string) {
	defer disktest.Free(0)()
	p, err := pipeline.Load(filepath.Join(dir, "pipeline.yaml"), pipeline.Options{})
	must(t, err)
	_, err = p.Run(t.Context(), pipeline.RunOptions{CPUs: 3})
	must(t, err)
	if ran := runAsPredicted(t, dir); len(ran) > 0 {
		t.Fatalf("a repeat without room ran %v", ran)
	}
}

// anyOf draws one of a project's files, or else gives a path that nothing reads.
func anyOf(t *rapid.T, dir, pattern string) string {
	files, _ := filepath.Glob(filepath.Join(dir, pattern))
	n := rapid.IntRange(0, 99).Draw(t, "file")
	files = slices.DeleteFunc(files, func(f string) bool { return strings.Contains(f, "out/.") })
	if len(files) == 0 {
		return filepath.Join(dir, "unrelated")
	}
	return files[n%len(files)]
}

func edit(t *rapid.T, p *project, dir string) {
	i := rapid.IntRange(0, len(p.Stages)-1).Draw(t, "stage")
	edits := strings.Fields("source source delete param seeds stage rename swap scribble unpublish lose")
	switch rapid.SampledFrom(edits).Draw(t, "edit") {
	case "source":
		p.Files[rapid.SampledFrom(fileNames).Draw(t, "name")] = texts.Draw(t, "text")
	case "delete":
		delete(p.Files, rapid.SampledFrom(fileNames[2:]).Draw(t, "name"))
	case "param":
		p.Param = 1 - p.Param
	case "seeds":
		p.Seeds = seeds.Draw(t, "seeds")
	case "stage":
		p.Stages[i] = drawStage(t, i, p.Stages[i].Name)
	case "rename":
		p.Stages[i].Name += "x"
	case "swap":
		p.Stages[0].Name, p.Stages[i].Name = p.Stages[i].Name, p.Stages[0].Name
	case "scribble":
		must(t, os.WriteFile(anyOf(t, dir, "data/out/*/o.txt"), []byte("scribble"), 0o666))
	case "unpublish":
		must(t, os.RemoveAll(anyOf(t, dir, "data/out/*/*")))
	case "lose":
		must(t, os.RemoveAll(anyOf(t, dir, ".fovea/store/results/*/*")))
	}
}

// runAsPredicted returns the jobs that ran.
func runAsPredicted(t *rapid.T, dir string, selectors ...string) (ran []string) {
	p, err := pipeline.Load(filepath.Join(dir, "pipeline.yaml"), pipeline.Options{})
	must(t, err)
	predicted, err := p.Status(t.Context(), selectors...)
	must(t, err)
	done, err := p.Run(t.Context(), pipeline.RunOptions{Select: selectors, CPUs: 3})
	must(t, err)
	if len(done) != len(predicted) {
		t.Fatalf("status listed %v, and run %v", predicted, done)
	}
	for _, job := range done {
		before := predicted[slices.IndexFunc(predicted, func(j pipeline.Job) bool { return j.Name == job.Name })]
		if before.State != pipeline.Maybe && (before.State == pipeline.MustRun) != (job.State == pipeline.Ran) ||
			(before.State == pipeline.Fresh) != (len(before.Reasons) == 0) {
			t.Fatalf("status said %v, and run %v", before, job)
		}
		if job.State == pipeline.Ran {
			ran = append(ran, job.Name)
		}
	}
	return ran
}

func published(t *rapid.T, dir string) map[string]string {
	files, out := map[string]string{}, os.DirFS(filepath.Join(dir, "data", "out"))
	must(t, fs.WalkDir(out, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == ".kept" {
			return cmp.Or(err, fs.SkipDir)
		}
		info, err := entry.Info()
		text, _ := fs.ReadFile(out, name) // none, for a folder
		files[name] = fmt.Sprintf("%v %s", info.Mode(), text)
		return err
	}))
	return files
}
