package engine

import (
	"context"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// A Verdict says why a job's recorded outputs may not be what a run would give. It is zero if they are.
type Verdict struct {
	// Job is where the cause lies: the job itself, or one above it.
	Job, Reason string
	// Unknown is set if the reason is a fault that keeps the planner from telling, such as a tool that fails.
	Unknown bool
}

// Judge plans some jobs of the latest record, as [Pipeline.Status] does, and compares each with what is recorded of it.
// It runs tools but no job, and asks no remote. The pipeline is of no use afterwards.
func (p *Pipeline) Judge(ctx context.Context, records []*history.Job) ([]Verdict, error) {
	planner, err := p.newPlanner(nil, false)
	if err != nil {
		return nil, err
	}
	defer planner.supervisor.Close()
	defer p.Sources.Digests.Save()
	jobs, asked := make(map[string]*graph.Job, len(p.Jobs)), make([]bool, len(p.Jobs))
	for _, job := range p.Jobs {
		jobs[job.Name] = job
		job.Unlisted = true // published copies do not matter here, and can take long to compare
	}
	for _, record := range records {
		if job := jobs[record.Name]; job != nil {
			asked[job.Index] = true
		}
	}
	planner.needed = p.WithAncestors(asked)
	if err := planner.plan(ctx); err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(records))
	causes := map[*graph.Job]Verdict{}
	for i, record := range records {
		job := jobs[record.Name]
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
func (p *planner) agrees(job *graph.Job, made history.Made) bool {
	d := &p.decisions[job.Index]
	if d.result != nil {
		return slices.Equal(d.result.Outputs, made.Outputs)
	}
	return d.key.Digest == made.Key
}

// cause is a job's own change, or else that of the first job that it waits for. known holds the answers so far.
func (p *planner) cause(job *graph.Job, known map[*graph.Job]Verdict) Verdict {
	if verdict, found := known[job]; found {
		return verdict
	}
	d := &p.decisions[job.Index]
	var changes []string
	if last := p.previous().Job(job.Name); last != nil && d.err == nil {
		changes = p.changes(job, last.Key)
	}
	verdict := Verdict{Job: job.Name}
	switch {
	case d.err != nil:
		verdict.Reason, verdict.Unknown = p.reasons(job)[0], true
	case len(changes) > 0:
		verdict.Reason = changes[0]
	case d.state == Maybe:
		verdict = p.cause(d.after[0], known)
	case d.result != nil:
		verdict.Reason = "the store has another result for it"
	default:
		verdict.Reason = p.reasons(job)[0]
	}
	known[job] = verdict
	return verdict
}
