package plan

import (
	"context"
	"runtime"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/parts"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
)

// LastKey is the one that a job had in the latest record, or zero.
func (p *Planner) LastKey(job *graph.Job) content.Digest {
	if last := p.Previous().Job(job.Name); last != nil {
		return last.Key
	}
	return content.Digest{}
}

// whyEveryRow explains a job in parts that can reuse none of them, or returns "".
func (p *Planner) whyEveryRow(job *graph.Job) string {
	d := &p.Decisions[job.Index]
	if job.Parts == nil {
		return ""
	}
	last, _ := p.pipeline.Store.Result(p.LastKey(job))
	if last == nil || last.Rows.Family.IsZero() {
		return ""
	}
	if d.State == MustRun {
		family := key.Family(job, d.Key).Digest
		if family != last.Rows.Family && len(p.pipeline.Store.Members(family)) == 0 {
			return "which bears on every row, so none is reused"
		}
	}
	for _, in := range job.Inputs {
		waits := slices.ContainsFunc(in.Sources, func(s graph.Source) bool { return slices.Contains(d.After, s.Job) })
		if d.State == Maybe && job.Parts.RowWise && in.Port != job.Parts.Port && waits {
			return "every row is redone if input " + in.Port + " changes"
		}
	}
	return ""
}

// Rows is how many of a job's rows a run would compute. Total is 0 if that is not known.
type Rows struct{ ToRun, Total int }

func (p *Planner) countRows(ctx context.Context, job *graph.Job) (rows Rows) {
	d := &p.Decisions[job.Index]
	if job.Parts != nil && d.State == MustRun && d.Err == nil {
		inParts := parts.Job{Job: job, Key: d.Key, Sight: d.Sight, Previous: p.LastKey(job)}
		cores := &kind.Call{ExtraCore: execute.ExtraCores(runtime.GOMAXPROCS(0), nil)}
		rows.ToRun, rows.Total = parts.Count(ctx, p.pipeline.Store, inParts, cores)
	}
	return rows
}
