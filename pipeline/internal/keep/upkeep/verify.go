package upkeep

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
)

// A Verdict is how a rebuild compares with the lock, or with a run.
type Verdict struct {
	Against string
	Locked  bool
	// Same counts the jobs with the same bytes, of which Rekeyed have another key.
	Same, Rekeyed int
	// Confirmed names those of them whose results had been accepted or resumed.
	Confirmed []string
	// Differences begin at these jobs, in the pipeline's order, and Below more inherit them.
	Differences []Difference
	Below       int
}

// A Difference is a job that differs although the jobs above it do not.
type Difference struct {
	Job    string
	Causes []Cause
	// Outputs says how each that differs does.
	Outputs []string
}

// Verify rebuilds the selected jobs, with the --set that they had and then with set.
func Verify(ctx context.Context, proj *project.Project, library graph.Library, set []string, options engine.RunOptions) (*Verdict, error) {
	v := &Verdict{}
	before, err := v.baseline(proj)
	if err != nil {
		return nil, project.Usage(err)
	}
	pipeline, err := proj.Load(library, slices.Concat(before.Set, set))
	if err != nil {
		return nil, err
	}
	options.KeepGoing = true
	if _, err := pipeline.Select(options.Select); err != nil {
		return nil, project.Usage(err)
	}
	// In a session, the rebuild has the store's room, and is cleared after a crash.
	session, err := pipeline.BeginSession(ctx)
	if err != nil {
		return nil, err
	}
	defer session.End()
	scratch, err := pipeline.InScratch(session)
	if err != nil {
		return nil, err
	}
	if _, err := engine.Run(ctx, scratch, options); err != nil {
		return nil, err
	}
	run, err := scratch.History.Find("")
	if err != nil {
		return nil, fmt.Errorf("the rebuild: %w", err)
	}
	c := comparison{before: index(before, pipeline.Store), after: index(lock.Of(run, scratch.Store), scratch.Store)}
	v.compare(ctx, c, scratch.Jobs, run)
	for _, job := range before.Jobs {
		if len(options.Select) == 0 && run.Job(job.Name) == nil {
			v.Differences = append(v.Differences, Difference{Job: job.Name, Causes: []Cause{{ByPipeline, "it no longer has this job"}}})
		}
	}
	return v, ctx.Err()
}

func (v *Verdict) baseline(proj *project.Project) (*lock.Lock, error) {
	path := lock.Path(proj.File)
	l, err := lock.Read(path)
	v.Against, v.Locked = filepath.Base(path), true
	if l != nil || err != nil {
		return l, err
	}
	run, err := proj.History.Find("")
	if errors.Is(err, history.ErrEmpty) {
		return nil, fmt.Errorf("there is no %s to compare with, and %w", v.Against, err)
	} else if err != nil {
		return nil, err
	}
	v.Against, v.Locked = fmt.Sprint("run @", run.ID), false
	return lock.Of(run, proj.Store), nil
}

func (v *Verdict) compare(ctx context.Context, c comparison, jobs []*graph.Job, run *history.Run) {
	// differs has the jobs whose outputs may not be what those below them once read.
	differs := map[*graph.Job]bool{}
	for _, job := range jobs {
		rebuilt, was, is := run.Job(job.Name), c.before.jobs[job.Name], c.after.jobs[job.Name]
		if rebuilt.State == history.Untouched {
			continue
		}
		if was != nil && is != nil && slices.Equal(was.Outputs, is.Outputs) {
			v.Same++
			if was.Vouched() != "" {
				v.Confirmed = append(v.Confirmed, job.Name)
			} else if was.Key != is.Key {
				v.Rekeyed++
			}
			continue
		}
		differs[job] = true
		d := Difference{Job: job.Name}
		switch {
		case rebuilt.State == history.Failed:
			d.Causes = []Cause{{ByFailure, rebuilt.Error}}
		case is == nil || slices.ContainsFunc(slices.Collect(job.Parents), func(parent *graph.Job) bool { return differs[parent] }):
			v.Below++
			continue
		case was == nil:
			d.Causes = []Cause{{ByPipeline, v.Against + " has no result for this job"}}
		default:
			d.Causes = c.causes(was, is, rebuilt.Inputs)
			if len(v.Differences) < MostExplained {
				d.Outputs = c.outputs(ctx, was.Outputs, is.Outputs)
			}
		}
		v.Differences = append(v.Differences, d)
	}
}

// MostExplained bounds the differences whose outputs are read.
const MostExplained = 5
