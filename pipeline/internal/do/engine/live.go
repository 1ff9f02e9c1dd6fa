package engine

import (
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// tellReaders passes an event on to any fovea ui.
func (r *run) tellReaders(event Event) {
	if r.live == nil || r.pipeline.Scratch {
		return
	}
	step := func(job *graph.Job, state string) project.Step {
		return project.Step{Job: job.Name, Stage: job.Stage.Name, State: state}
	}
	switch e := event.(type) {
	case Planned:
		r.live.Add(xslices.Map(e.Open, func(job *graph.Job) project.Step { return step(job, "queued") })...)
	case Started:
		started := step(e.Job, "running")
		started.Reasons = e.Reasons
		r.live.Add(started)
	case Progress:
		last, percent := r.live.Last(e.Job.Name), 100*e.Done/max(e.Total, 1)
		if last.State == "running" && last.Percent != percent {
			last.Percent = percent
			r.live.Add(last)
		}
	case Settled:
		if state := r.live.Last(e.Job.Name).State; state == "queued" || state == "running" {
			r.live.Add(step(e.Job, string(history.Cached)))
		}
	case Finished:
		finished := step(e.Job, string(e.State))
		finished.Reasons = e.Reasons
		if e.Err != nil {
			finished.Error = e.Err.Error()
		}
		if e.State != history.Cached {
			r.live.Add(finished)
		}
	}
}
