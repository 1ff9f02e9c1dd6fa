// Package pipeline runs a pipeline file from Go, and reads what it made.
//
//	p, err := pipeline.Load("pipeline.yaml", pipeline.Options{Kinds: stages.Kinds(), Studies: stages.Studies()})
//	jobs, err := p.Run(ctx, pipeline.RunOptions{})
//	results, err := p.Open(ctx, "results")
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// Options say how to read a pipeline file.
type Options struct {
	// Kinds and Studies are what `uses` can name. A study is a file NAME.yaml, used as study.NAME.
	Kinds   []stage.Kind
	Studies fs.FS
	// Set holds KEY=VALUE, as for the flag --set.
	Set []string
	// Store is the store's folder, if it is not to be in the project's.
	Store string
}

// A Pipeline reads its file and sources anew at each call, so it never acts on an old view of them.
type Pipeline struct {
	project *project.Project
	library graph.Library
	set     []string
}

// Load checks a pipeline file. The error lists all its problems.
func Load(file string, options Options) (*Pipeline, error) {
	library, err := graph.NewLibrary(options.Kinds, options.Studies)
	if err != nil {
		return nil, err
	}
	proj, err := project.Open(file, options.Store)
	if err != nil {
		return nil, err
	}
	p := &Pipeline{proj, library, options.Set}
	if _, err := p.load(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Pipeline) load() (*project.Pipeline, error) { return p.project.Load(p.library, p.set) }

// A State is what a run would do about a job, or what it did.
type State string

// [Pipeline.Status] gives the first four states, and [Pipeline.Run] the others.
const (
	Fresh   State = "fresh"
	Restore State = "restore"
	MustRun State = "run"
	Maybe   State = "maybe"

	Ran     State = "ran"
	Cached  State = "cached"
	Failed  State = "failed"
	Skipped State = "skipped"
)

// A Job is one stage at one point of its sweep.
type Job struct {
	Name  string
	State State
	// Reasons say, for a person, why it runs.
	Reasons []string
}

// Status says what Run would do for the selected jobs, or for all. It changes nothing.
func (p *Pipeline) Status(ctx context.Context, selectors ...string) ([]Job, error) {
	loaded, err := p.load()
	if err != nil {
		return nil, err
	}
	statuses, _, err := plan.Statuses(ctx, loaded, selectors, nil)
	jobs := make([]Job, len(statuses))
	for i, s := range statuses {
		jobs[i] = Job{s.Job.Name, State(s.State), s.Reasons}
	}
	return jobs, err
}

// RunOptions match the arguments and flags of `fovea run`.
type RunOptions struct {
	Select []string
	// CPUs is the flag -j; 0 means all.
	CPUs             int
	KeepGoing, Force bool
	Tag              string
	// Warn, if set, is told of what does not stop the run, such as a file that was moved aside.
	Warn func(message string)
}

// Run brings the selected jobs, or all, up to date, and returns them. If any
// failed, the error has the causes and the ends of their logs.
func (p *Pipeline) Run(ctx context.Context, options RunOptions) ([]Job, error) {
	loaded, err := p.load()
	if err != nil {
		return nil, err
	}
	var jobs []Job
	var failures []error
	_, err = engine.Run(ctx, loaded, engine.RunOptions{
		Select: options.Select, CPUs: max(0, options.CPUs), KeepGoing: options.KeepGoing, Force: options.Force, Tag: options.Tag,
		Events: func(event engine.Event) {
			switch e := event.(type) {
			case engine.Notice:
				if options.Warn != nil {
					options.Warn(e.Text)
				}
			case engine.Finished:
				jobs = append(jobs, Job{e.Job.Name, State(e.State), e.Reasons})
				if failure, is := errors.AsType[*execute.Failure](e.Err); is && len(failure.Tail) > 0 {
					failures = append(failures, fmt.Errorf("%s: %w\n%s", e.Job.Name, e.Err, strings.Join(failure.Tail, "\n")))
				} else if e.Err != nil {
					failures = append(failures, fmt.Errorf("%s: %w", e.Job.Name, e.Err))
				}
			}
		},
	})
	return jobs, errors.Join(append(failures, err)...)
}

// Open reads the table at a reference, SELECTOR[:PORT][@RUN], as the latest or
// the named run left it. A swept one is gathered.
func (p *Pipeline) Open(ctx context.Context, reference string) (*schemas.Reader, error) {
	found, err := artifact.NewFinder(p.project, p.library).Find(reference)
	if err != nil {
		return nil, err
	}
	files, err := found.Files(ctx, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	return artifact.OpenTable(files)
}
