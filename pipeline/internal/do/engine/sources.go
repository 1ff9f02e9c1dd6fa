package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// One run uses one version of each source. It copies the small ones as it starts. If
// another changes, the run takes up the new version only if nothing has come of the old.

// A change is a source that a job found to be other than its key said.
type change struct {
	*source.ChangedError
	report report
}

// open reports a job that may run in this pass.
func (r *run) open(job *graph.Job) bool {
	state := r.decision(job).State
	return !job.Pending && (state == plan.MustRun || state == plan.Maybe) && r.outcomes[job.Index].State != history.Failed
}

// takeSnapshots copies the sources that cost least for each job that will read them, as far as the budget goes.
// It reports whether one had changed already, so that all must be decided again.
func (r *run) takeSnapshots(ctx context.Context) (again bool) {
	readers := map[*source.Found]int64{}
	for _, job := range r.pipeline.Jobs {
		if !r.open(job) || r.decision(job).Err != nil {
			continue
		}
		for s := range job.Sources {
			if s.Query != nil && (!s.Link || job.Command == nil) {
				found, _ := r.pipeline.Sources.Find(*s.Query) // which deciding has hashed
				readers[found]++
			}
		}
	}
	costEach := func(f *source.Found) int64 { return f.Cost() / readers[f] }
	budget := threshold.Snapshot
	for _, found := range slices.SortedFunc(maps.Keys(readers), func(a, b *source.Found) int {
		return cmp.Or(cmp.Compare(costEach(a), costEach(b)), cmp.Compare(a.Root, b.Root))
	}) {
		if found.Snapshot != nil || found.Cost() > budget {
			continue
		}
		budget -= found.Cost()
		err := r.pipeline.Sources.TakeSnapshot(ctx, found, r.executor.SharedDir()) // after any other error, jobs read the files themselves
		changed, is := errors.AsType[*source.ChangedError](err)
		if is && r.passes <= mostStale && r.takeUp(ctx, changed.Path) == nil {
			again = true
		} else if err == nil {
			r.snapshots = append(r.snapshots, found)
		}
	}
	return again
}

// takeUp makes the next pass see a changed file, unless a job of this run has read its source,
// or what was made from that. It returns that job.
func (r *run) takeUp(ctx context.Context, path string) (user *graph.Job) {
	sources, affected := r.pipeline.Sources.Affected(ctx, path), make([]bool, len(r.pipeline.Jobs))
	for _, job := range r.pipeline.Jobs {
		for s := range job.Sources {
			if s.Job != nil && affected[s.Job.Index] || s.Job == nil && sources[*s.Query] {
				affected[job.Index] = true
			}
		}
		if affected[job.Index] && r.outcomes[job.Index].State == history.Ran {
			return job
		}
	}
	r.pipeline.Sources.Refresh(sources)
	return nil
}

// settleChanges acts on the changes that a pass met, now that it is known what ran. It reports whether to decide again.
func (s *scheduler) settleChanges() (again bool) {
	users := map[string]*graph.Job{}
	for _, c := range s.changes {
		user, known := users[c.Path]
		if !known {
			user = s.takeUp(s.ctx, c.Path)
			users[c.Path] = user
		}
		if user == nil {
			again = true
			if !known {
				s.warn("%s: %v; deciding again what must run", c.report.job.Name, c.report.Err)
			}
		} else if !s.stopped {
			c.report.Err = fmt.Errorf("%s changed during this run, after %s had run on its source as it was; run again", c.Shown, user.Name)
			s.fail(c.report)
		}
	}
	return again
}

// noteEdits tells of the sources that were saved during the run, which did not see that.
func (r *run) noteEdits(ctx context.Context) {
	var edited []string
	for _, found := range r.snapshots {
		if r.pipeline.Sources.Outdated(ctx, found) && ctx.Err() == nil {
			edited = append(edited, source.Below(found.Shown, found.Glob))
		}
	}
	slices.Sort(edited)
	edited = slices.Compact(edited)
	if len(edited) > 1 {
		r.warn("%s and %d more changed during this run, which used them as they were when it began; run again", edited[0], len(edited)-1)
	} else if len(edited) == 1 {
		r.warn("%s changed during this run, which used it as it was when it began; run again", edited[0])
	}
}
