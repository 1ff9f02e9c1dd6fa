package plan

import (
	"context"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// A Status is what a run would do about a job, and why.
type Status struct {
	Job     *graph.Job
	State   State
	Reasons []string
	After   []*graph.Job // what a Maybe waits for
	Rows    Rows
	// Vouched is accepted or resumed if its result is, or will be, the user's word.
	Vouched string
}

// Statuses decides the selected jobs and those they read from, and lists the published files that a run would
// remove. It changes no result and no output. If it has to do without the remote, it tells warn, which may be nil.
func Statuses(
	ctx context.Context, pipeline *project.Pipeline, selectors []string, warn func(error),
) (_ []Status, leftovers []string, _ error) {
	p, err := New(pipeline, selectors, false)
	if err != nil {
		return nil, nil, err
	}
	defer p.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pipeline.Cache.Connect(ctx, warn)
	if err := p.Plan(ctx); err != nil {
		return nil, nil, err
	}
	var statuses []Status
	for i, job := range pipeline.Jobs {
		if p.Needed[i] {
			d := &p.Decisions[i]
			statuses = append(statuses, Status{job, d.State, p.Reasons(job), d.After, p.countRows(ctx, job), d.Sight.Voucher.How()})
		}
	}
	return statuses, pipeline.Output.Leftovers(p.Staying(func(i int) bool { return p.Decisions[i].Result != nil })), nil
}

// Survey decides all jobs, without the remote. The run that it returns is in no history: jobs that the
// store has are cached, and the others are skipped, with their keys if those are known.
func Survey(ctx context.Context, pipeline *project.Pipeline) (*history.Run, error) {
	p, err := New(pipeline, nil, false)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if err := p.Plan(ctx); err != nil {
		return nil, err
	}
	run := &history.Run{Header: history.Header{Set: pipeline.Set}}
	for i, job := range pipeline.Jobs {
		d := &p.Decisions[i]
		record := &history.Job{Name: job.Name, Stage: job.Stage.Name, State: history.Skipped, Made: history.Made{Key: d.Key.Digest}}
		if d.Result != nil {
			record.State, record.Made = history.Cached, d.Made()
		} else if d.State == MustRun {
			record.Reasons = p.Reasons(job)
		}
		run.Jobs = append(run.Jobs, record)
	}
	return run, nil
}

// Staying tells the published paths that stay: the outputs of the current jobs, and all of
// any stage that is not wholly current. Stages that are gone go when all others are current.
func (p *Planner) Staying(current func(job int) bool) func(name string) bool {
	outputs := make(map[string]bool, len(p.Decisions))
	stages, unfinished := map[string]bool{}, map[string]bool{}
	for _, stage := range p.pipeline.Stages { // one may have no jobs
		stages[stage.Name] = stage.Aliases == nil
	}
	for i, job := range p.pipeline.Jobs {
		if !current(i) {
			unfinished[job.Stage.Name] = true
		} else if !job.Unlisted {
			for _, output := range p.Decisions[i].Result.Outputs {
				outputs[job.Name+"/"+output.Name] = true
			}
		}
	}
	return func(name string) bool {
		for ; !outputs[name]; name = name[:max(0, strings.LastIndexByte(name, '/'))] {
			if stages[name] {
				return unfinished[name]
			}
			if name == "" {
				return len(unfinished) > 0
			}
		}
		return true
	}
}
