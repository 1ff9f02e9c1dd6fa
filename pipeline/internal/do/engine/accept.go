package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/parts"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// An Acceptance is a job whose last outputs now stand for its present key, and why it would otherwise have run.
type Acceptance struct {
	Job     string
	Despite []string
}

// Accept takes the last outputs of the selected jobs as their results: of all that must run or, after an error, of none.
// They are those of a run or, if that is nil, of the latest. A frozen [Run] then records it.
func Accept(
	ctx context.Context, pipeline *project.Pipeline, selectors []string, from *history.Run, waiting func(),
) (accepted []Acceptance, _ error) {
	planner, err := plan.New(pipeline, selectors, false)
	if err != nil {
		return nil, err
	}
	defer planner.Close()
	lock, err := pipeline.Lock(ctx, func() {
		waiting()
		pipeline.Sources.Forget()
	})
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	from = cmp.Or(from, pipeline.History.Latest())
	session, err := pipeline.Store.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer session.End()

	// Each round settles the jobs below those that the last one accepted.
	for before := -1; before < len(accepted); {
		before = len(accepted)
		if err := planner.Plan(ctx); err != nil {
			return nil, err
		}
		for _, job := range pipeline.Jobs {
			if !planner.Needed[job.Index] || planner.Decisions[job.Index].State != plan.MustRun {
				continue
			}
			if !planner.Named(job) {
				return nil, project.Usagef("%s must run first (%s); run it, or accept it too", job.Name, planner.Reasons(job)[0])
			}
			if slices.ContainsFunc(accepted, func(a Acceptance) bool { return a.Job == job.Name }) {
				return nil, fmt.Errorf("the outputs of %s were lost while it was being accepted", job.Name)
			}
			last, err := acceptable(ctx, pipeline, &planner.Decisions[job.Index], job, from)
			if err == nil {
				accepted = append(accepted, Acceptance{job.Name, planner.ChangesSince(job, last.Lines)})
				err = accept(ctx, planner, session, job, last)
			}
			if err != nil {
				return nil, fmt.Errorf("%s cannot be accepted: %w", job.Name, err)
			}
		}
	}
	if len(accepted) == 0 {
		return nil, nil
	}
	return accepted, planner.SaveVouchers()
}

// acceptable returns the result that a job had in a run, unless that plainly cannot stand for its present key.
func acceptable(ctx context.Context, p *project.Pipeline, d *plan.Decision, job *graph.Job, from *history.Run) (*store.Result, error) {
	record := from.Job(job.Name)
	if d.Err != nil {
		return nil, d.Err
	}
	if record == nil || record.Key.IsZero() {
		return nil, project.Usagef("it has never succeeded under this name; run it")
	}
	last, _ := p.Store.Result(record.Key)
	if last == nil || p.Cache.Ensure(ctx, store.Items(last.Outputs)...) != nil || !p.Store.HoldsAll(last.Outputs) {
		return nil, project.Usagef("its last result is no longer in the store; run it")
	}
	differ := func(sort string) bool { return !slices.Equal(linesOf(last.Lines, sort), linesOf(d.Key.Lines, sort)) }
	switch origin, omitted := d.ChangedUpstream(last.Lines, ""), omittedSet(from.Set, p.Set); {
	case !slices.Equal(last.Outputs, record.Outputs):
		return nil, project.Usagef("its last result has been replaced in the store, by --force; run it")
	case !cache.Fits(job, last) || differ("contract"):
		return nil, project.Usagef("it now declares other outputs than it last wrote; run it")
	case origin != "":
		return nil, project.Usagef("%s has changed since it ran, so its outputs are of other data; run it", origin)
	case differ("param") && omitted != "":
		return nil, project.Usagef("its last outputs were made with --set %s; repeat that, or name another run with --like", omitted)
	}
	return last, nil
}

func accept(ctx context.Context, planner *plan.Planner, session *store.Session, job *graph.Job, last *store.Result) error {
	d := &planner.Decisions[job.Index]
	planner.Vouch(job, key.Accepted)
	batch, notes := session.NewBatch(), d.Sight.Notes()
	var err error
	for digest, text := range notes {
		err = errors.Join(err, batch.Write(digest, text))
	}
	result := refiled(job, last, d.Key)
	result.Notes = slices.SortedFunc(maps.Keys(notes), func(a, b content.Digest) int { return slices.Compare(a[:], b[:]) })
	result.Notes = append(result.Notes, parts.Notes(session.Store, last)...)
	if err == nil {
		_, err = batch.Commit(ctx, result, true)
	}
	return err
}

// refiled copies a result for another key, with its rows in that key's family.
func refiled(job *graph.Job, r *store.Result, to key.Key) *store.Result {
	copied := *r
	copied.Key, copied.Lines = to.Digest, to.Lines
	if job.Parts == nil {
		copied.Rows = store.Rows{}
	} else if !r.Rows.Family.IsZero() {
		copied.Rows.Family = key.Family(job, to).Digest
	}
	return &copied
}

func linesOf(lines, sort string) []key.Line {
	return xslices.Filter(key.Parse(lines), func(l key.Line) bool { return l.Sort == sort })
}

// omittedSet finds an argument of --set that an earlier run had, for a name that is now not set at all.
func omittedSet(then, now []string) string {
	for _, argument := range then {
		name, _, _ := strings.Cut(argument, "=")
		if !slices.ContainsFunc(now, func(other string) bool { return strings.HasPrefix(other, name+"=") }) {
			return argument
		}
	}
	return ""
}
