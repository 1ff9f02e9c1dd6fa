package pipeline_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/stages"
)

// outside keeps the fuzzer from making Fovea list the whole disk, or a million jobs.
var outside = regexp.MustCompile(`(^|[^\w.])/|\.\.|\\|\d{3}|\d[eE]`)

// Any text is a pipeline, or gets an error that says where it is wrong.
func FuzzPipelineFile(f *testing.F) {
	scripts, err := filepath.Glob(filepath.Join(testenv.Root(), "internal", "e2e", "testdata", "script", "*.txtar"))
	must(f, err)
	for _, script := range scripts {
		archive, err := txtar.ParseFile(script)
		must(f, err)
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".yaml") {
				lines := strings.SplitAfter(string(file.Data), "\n")
				f.Add(strings.Join(slices.DeleteFunc(lines, outside.MatchString), ""), "ns=[1, 2]")
			}
		}
	}
	dir := f.TempDir()
	must(f, os.CopyFS(dir, fstest.MapFS{
		"samples.csv": {Data: []byte("id,dose,file\n007,1,./photos/a.txt\n")}, "photos/a.txt": {}, "text.txt": {},
		"scores.yaml": {Data: []byte("columns: {a: string}")},
		"lib/prep.yaml": {Data: []byte("params: {word: null}\ninputs: {text: {}}\noutputs: {joined: a}\nstages: {a: {run: x, in: " +
			"{i: 'inputs:text'}, out: {o: o}}}")},
	}))
	file, options := filepath.Join(dir, "pipeline.yaml"), pipeline.Options{Kinds: stages.Kinds(), Studies: stages.Studies()}
	located := regexp.MustCompile(`^(\S+:\d+:\d+|--set )`)
	f.Fuzz(func(t *testing.T, text, set string) {
		if outside.MatchString(text) || outside.MatchString(set) {
			t.Skip()
		}
		must(t, os.WriteFile(file, []byte(text), 0o666))
		for _, options.Set = range [][]string{nil, {set}} {
			if _, err := pipeline.Load(file, options); err != nil && !located.MatchString(err.Error()) {
				t.Fatalf("the error has no place: %v", err)
			}
		}
	})
}
