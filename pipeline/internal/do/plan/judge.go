package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// A Verdict says why a job's recorded outputs may not be what a run would give. It is zero if they are.
type Verdict struct {
	// Job is where the cause lies: the job itself, or one above it.
	Job, Reason string
	// Unknown is set if the reason is a fault that keeps the planner from telling, such as a tool that fails.
	Unknown bool
}

// Judge plans some jobs of the latest record, as [Statuses] does, and compares each with what is recorded of it.
// It runs tools but no job, and asks no remote. The pipeline is of no use afterwards.
func Judge(ctx context.Context, pipeline *project.Pipeline, records []*history.Job) ([]Verdict, error) {
	planner, err := New(pipeline, nil, false)
	if err != nil {
		return nil, err
	}
	defer planner.Close()
	pipeline.PublishNothing() // published copies do not matter here, and can take long to compare
	// A job whose axis has no points as yet is judged by the one that stands for it.
	var jobs, pending map[string]*graph.Job
	planner.selected = func() ([]bool, error) {
		jobs, pending = make(map[string]*graph.Job, len(pipeline.Jobs)), map[string]*graph.Job{}
		for _, job := range pipeline.Jobs {
			jobs[job.Name] = job
			if job.Pending {
				pending[job.Stage.Name] = job
			}
		}
		asked := make([]bool, len(pipeline.Jobs))
		for _, record := range records {
			if job := cmp.Or(jobs[record.Name], pending[record.Stage]); job != nil {
				asked[job.Index] = true
			}
		}
		return asked, nil
	}
	clear(planner.feeds) // which New chose for the whole pipeline
	if err := cmp.Or(planner.choose(), planner.Plan(ctx)); err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(records))
	causes := map[*graph.Job]Verdict{}
	for i, record := range records {
		job := cmp.Or(jobs[record.Name], pending[record.Stage])
		switch {
		case job == nil:
			verdicts[i] = Verdict{Job: record.Name, Reason: "it is no longer in the pipeline"}
		case !planner.agrees(job, record.Made):
			verdicts[i] = planner.cause(job, causes)
		}
	}
	return verdicts, ctx.Err()
}

// agrees reports whether a run would leave a job with the outputs that it has.
func (p *Planner) agrees(job *graph.Job, made history.Made) bool {
	d := &p.Decisions[job.Index]
	if d.Result != nil {
		return slices.Equal(d.Result.Outputs, made.Outputs)
	}
	return !job.Pending && d.Key.Digest == made.Key
}

// cause is a job's own change, or else that of the first job that it waits for. known holds the answers so far.
func (p *Planner) cause(job *graph.Job, known map[*graph.Job]Verdict) Verdict {
	if verdict, found := known[job]; found {
		return verdict
	}
	d := &p.Decisions[job.Index]
	var changes []string
	if last := p.Previous().Job(job.Name); last != nil && d.Err == nil && !job.Pending {
		changes = p.changes(job, last.Key)
	}
	verdict := Verdict{Job: job.Name}
	switch {
	case d.Err != nil:
		verdict.Reason, verdict.Unknown = p.Reasons(job)[0], true
	case len(changes) > 0:
		verdict.Reason = changes[0]
	case d.State == Maybe:
		verdict = p.cause(d.After[0], known)
	case d.Result != nil:
		verdict.Reason = "the store has another result for it"
	default:
		verdict.Reason = p.Reasons(job)[0]
	}
	known[job] = verdict
	return verdict
}
