package key_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// A project is the text of its files, and of what the planner would find out by running something.
// A path that starts with ../ is outside it.
type project map[string]string

// The entries of a project that are not files.
const (
	toolOutput = "(tool output)"
	kindCode   = "(kind code)"
	madePrefix = "(made)" // each output of a job holds this, and then the job's labels
)

type probe struct {
	Table stage.In[schemas.Any]  `port:"table,optional"`
	Files stage.InFiles          `port:"files,optional"`
	Out   stage.Out[schemas.Any] `port:"out"`
	Size  float64                `param:"size" default:"3"`
}

func (*probe) Run(context.Context, *stage.Job) error { return nil }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write saves the project in a new folder.
func (p project) write(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "project")
	for name, text := range p {
		if strings.HasPrefix(name, "(") {
			continue
		}
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return dir
}

// see returns the project's last job, and what that sees.
func (p project) see(t *testing.T) (*graph.Job, key.Sight) {
	t.Helper()
	dir := p.write(t)
	scanner := source.NewScanner(dir, source.NewDigests(dir+"/.fovea/digests", dir))
	must(t, scanner.ReadIgnore())
	library, err := graph.NewLibrary([]stage.Kind{stage.Define[probe]("test.probe", ""), stage.Define[probe]("test.other", "")}, nil)
	must(t, err)
	var problems node.Problems
	file := spec.Parse([]byte(p["pipeline.yaml"]), &node.Origin{Name: "pipeline.yaml", Dir: dir}, &problems)
	must(t, problems.Err())
	jobs := graph.Build(file, nil, nil, library, scanner, &problems).Jobs
	must(t, problems.Err())

	job, sight := jobs[len(jobs)-1], key.Sight{Code: key.Code{Own: p[kindCode]}}
	if job.Command != nil {
		for _, command := range job.Command.Tools {
			sight.Tools = append(sight.Tools, key.Tool{Command: command, Digest: content.Of([]byte(p[toolOutput]))})
		}
	}
	for _, in := range job.Inputs {
		var files []key.Placed
		for _, s := range in.Sources {
			files = append(files, p.place(t, scanner, s))
		}
		sight.Ports = append(sight.Ports, key.See(job, in, files))
	}
	return job, sight
}

func (p project) place(t *testing.T, scanner *source.Scanner, s graph.Source) key.Placed {
	if s.Job == nil {
		found, err := scanner.Hash(t.Context(), *s.Query)
		must(t, err)
		return key.Placed{Item: found.Item, Found: found, Origin: found.Shown}
	}
	text := p[madePrefix]
	for _, label := range s.Job.Labels {
		text += label.Text + "\n"
	}
	item := content.Item{Name: s.Job.Outputs[s.Output].Path, Mode: content.File, Size: int64(len(text)), Digest: content.Of([]byte(text))}
	return key.Placed{Item: item, Origin: s.Job.Name}
}

func (p project) key(t *testing.T) key.Key {
	t.Helper()
	return key.Of(p.see(t))
}
