// Package conformance holds every built-in kind to the same rules. Its cases are
// the jobs of internal/e2e/testdata/kinds/pipeline.yaml, recorded as they run and then replayed.
package conformance

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages"
)

// A job is a kind with parameters and inputs that it is known to accept.
type job struct {
	kind   *kind.Kind
	with   *node.Node
	inputs map[string][]kind.File
}

// recordJobs runs the pipeline, and returns the jobs of each kind.
func recordJobs(t *testing.T) map[string][]job {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "internal", "e2e", "testdata", "kinds"))))
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)

	var mu sync.Mutex
	var recorders []stage.Kind
	jobs := map[string][]job{}
	for _, each := range stages.Kinds() {
		k := kind.Handle(each).Kind()
		recorder := *k
		recorder.Invoke = func(ctx context.Context, values params.Values, call *kind.Call) error {
			var entries []string
			for i, p := range k.Params {
				entries = append(entries, node.Quote(p.Name)+": "+values.Texts[i])
			}
			mu.Lock()
			jobs[k.Name] = append(jobs[k.Name], job{k, parse("{" + strings.Join(entries, ", ") + "}"), call.Inputs})
			slices.SortFunc(jobs[k.Name], func(a, b job) int { return cmp.Compare(a.with.JSON(), b.with.JSON()) })
			mu.Unlock()
			return k.Invoke(ctx, values, call)
		}
		recorders = append(recorders, stage.Kind(kind.Seal(k.Name, func() *kind.Kind { return &recorder })))
	}
	p, err := pipeline.Load(filepath.Join(dir, "pipeline.yaml"), pipeline.Options{Kinds: recorders, Set: []string{"server=" + server.URL}})
	must(t, err)
	_, err = p.Run(t.Context(), pipeline.RunOptions{KeepGoing: true})
	must(t, err)
	return jobs
}

func parse(text string) *node.Node { return node.Parse([]byte(text), &node.Origin{}, &node.Problems{}) }

// patience is how long a kind may go on after it is cancelled. It tells a loop that never looks from a busy machine.
const patience = time.Minute

// run returns a digest of the outputs. An error is the kind's right; a panic, a hang or a faulty output fails the test.
func (j job) run(ctx context.Context, t *testing.T, what string, spareCores int) (string, error) {
	t.Helper()
	var problems node.Problems
	values := j.kind.Decode(j.with, j.with.Pos, &problems)
	if err := problems.Err(); err != nil {
		return "", err
	}
	dir, spare := t.TempDir(), make(chan struct{}, spareCores)
	defer os.RemoveAll(dir)
	drop := func(string) {}
	call := &kind.Call{Inputs: j.inputs, OutDir: dir, Log: drop, Warn: drop, Progress: func(int, int) {}, ExtraCore: func() (func(), bool) {
		select {
		case spare <- struct{}{}:
			return func() { <-spare }, true
		default:
			return nil, false
		}
	}}
	for _, port := range j.kind.Outputs {
		must(t, os.Mkdir(filepath.Join(dir, port.Name), 0o777))
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- j.kind.Invoke(ctx, values, call) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(patience):
			panic(fmt.Sprintf("%s, %s: it does not stop when cancelled", j.kind.Name, what)) // the only way to end it
		}
	}
	switch {
	case err == nil:
		return j.checkOutputs(t, what, dir, values), nil
	case strings.Contains(err.Error(), "panicked") || strings.Contains(err.Error(), "%!"):
		t.Errorf("%s: %v", what, err)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		t.Errorf("%s: it does not end", what)
	}
	return "", err
}

func (j job) checkOutputs(t *testing.T, what, dir string, values params.Values) string {
	t.Helper()
	for _, port := range j.kind.Outputs {
		written, _ := filepath.Glob(filepath.Join(dir, port.Name, "*"))
		if !j.kind.Writes(port, values) && written == nil {
			continue
		}
		if len(written) != 1 {
			t.Errorf("%s: it succeeded, and wrote %d files to %s", what, len(written), port.Name)
		} else if port.Contract != nil {
			if _, err := readTable([]kind.File{{Path: written[0]}}); err != nil {
				t.Errorf("%s: its output %s cannot be read: %v", what, port.Name, err)
			}
		}
	}
	hash := sha256.New()
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		fmt.Fprintf(hash, "%s %x\n", name, sha256.Sum256(text))
		return err
	}))
	return string(hash.Sum(nil))
}

func readTable(files []kind.File) (*schemas.Table, error) {
	var sources []schemas.Source
	for _, file := range files {
		sources = append(sources, schemas.Source{Path: file.Path, Name: file.Origin, Labels: file.Labels})
	}
	reader, err := schemas.Open(sources...)
	if err != nil {
		return nil, err
	}
	return reader.ReadAll()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
