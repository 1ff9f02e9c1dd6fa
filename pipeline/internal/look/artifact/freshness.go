package artifact

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// Freshness tells which outputs of some jobs are not of a run, and which the planner finds out of date.
// A nil one knows of none.
type Freshness struct {
	// Unknown, if set, is why the planner could not say.
	Unknown string

	Run  *history.Run
	jobs []*history.Job
	// verdicts has the jobs that the planner could judge, by name.
	verdicts map[string]plan.Verdict
	// sameParams is set if the planner was given the run's parameters.
	sameParams bool
}

// checkTimeout bounds the wait for slow tools, and for sources that must be read anew.
const checkTimeout = 3 * time.Second

// Freshness asks the planner only about the latest run, since the pipeline file may have been another for the rest.
func (f Finder) Freshness(ctx context.Context, run *history.Run, jobs []*history.Job) *Freshness {
	fresh := &Freshness{Run: run, verdicts: map[string]plan.Verdict{}}
	fresh.jobs = xslices.Filter(jobs, func(job *history.Job) bool { return !job.Key.IsZero() })
	asked := xslices.Filter(fresh.jobs, func(job *history.Job) bool { return !job.State.Unfinished() })
	ids, _ := f.History.IDs() // the run has just been read from there
	if len(asked) == 0 || len(ids) == 0 || ids[len(ids)-1] != run.ID {
		return fresh
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	err := fresh.judge(ctx, f, asked)
	if errors.Is(err, context.DeadlineExceeded) {
		fresh.Unknown = fmt.Sprintf("checking the sources and tools takes over %v; fovea status waits for them", checkTimeout)
	} else if err != nil {
		fresh.Unknown, _, _ = strings.Cut(err.Error(), "\n")
	}
	return fresh
}

func (f *Freshness) judge(ctx context.Context, finder Finder, jobs []*history.Job) error {
	if finder.Running() {
		return errors.New("a run is under way")
	}
	pipeline, err := finder.loadWithin(ctx, f.Run.Set)
	if err != nil {
		return err
	}
	verdicts, err := plan.Judge(ctx, pipeline, jobs)
	if err != nil {
		return err
	}
	f.sameParams = maps.Equal(pipeline.ParamTexts(), f.Run.Params)
	for i, verdict := range verdicts {
		if !verdict.Unknown {
			f.verdicts[jobs[i].Name] = verdict
		} else if err == nil {
			err = fmt.Errorf("%s: %s", verdict.Job, verdict.Reason)
		}
	}
	return err
}

// loadWithin leaves the loading behind when ctx ends, since the listing of a large source cannot be stopped.
func (f Finder) loadWithin(ctx context.Context, set []string) (*project.Pipeline, error) {
	var pipeline *project.Pipeline
	loaded := make(chan error, 1)
	go func() {
		var err error
		pipeline, err = f.Load(f.Library, set)
		loaded <- err
	}()
	select {
	case err := <-loaded:
		return pipeline, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Earlier reports a job whose outputs are not of the run.
// Those of an untouched job count as the run's if it would have given the same.
func (f *Freshness) Earlier(job *history.Job) bool {
	if f == nil || !f.Run.Inherited(job) {
		return false
	}
	verdict, judged := f.verdicts[job.Name]
	return !judged || verdict.Reason != "" || !f.sameParams
}

// Mark is what to write beside outputs that are not of the run, such as "failed; from run @3", and otherwise "".
func (f *Freshness) Mark(job *history.Job) string {
	if !f.Earlier(job) {
		return ""
	}
	state := job.State
	if job.Error != "" {
		state = history.Failed
	}
	return fmt.Sprintf("%s; from %s", state, Origin(job))
}

// Outdated is the planner's reason why a run would not leave a job as it is, or "".
func (f *Freshness) Outdated(job *history.Job) string {
	verdict := f.verdicts[job.Name]
	if verdict.Reason == "" || verdict.Job == job.Name {
		return verdict.Reason
	}
	return fmt.Sprintf("after %s: %s", verdict.Job, verdict.Reason)
}

// Origin names the runs that some jobs have inherited their outputs from.
func Origin(jobs ...*history.Job) string {
	ids := xslices.Map(jobs, func(job *history.Job) int { return job.From })
	slices.Sort(ids)
	ids = slices.Compact(ids)
	switch {
	case len(ids) == 1 && ids[0] == 0:
		return "an earlier run"
	case len(ids) == 1:
		return fmt.Sprint("run @", ids[0])
	case ids[0] == 0:
		return "earlier runs"
	}
	return fmt.Sprintf("runs @%d to @%d", ids[0], ids[len(ids)-1])
}

// Summary says in a few words how much is not of the run, or returns "".
func (f *Freshness) Summary() string {
	if f == nil {
		return ""
	}
	earlier := xslices.Filter(f.jobs, f.Earlier)
	switch len(earlier) {
	case 0:
		return ""
	case len(f.jobs):
		return fmt.Sprintf("from %s, not @%d", Origin(earlier...), f.Run.ID)
	}
	return fmt.Sprintf("%d of %d jobs from %s, not @%d", len(earlier), len(f.jobs), Origin(earlier...), f.Run.ID)
}

// Warning says in one sentence which outputs are not of the run or may be out of date, or returns "".
func (f *Freshness) Warning() string {
	var failed, skipped, untouched, outdated []*history.Job
	for _, job := range f.jobs {
		switch {
		case job.State == history.Failed:
			failed = append(failed, job)
		case job.State == history.Skipped:
			skipped = append(skipped, job)
		case f.Earlier(job):
			untouched = append(untouched, job)
		}
		if f.Outdated(job) != "" {
			outdated = append(outdated, job)
		}
	}
	var clauses []string
	add := func(format string, args ...any) { clauses = append(clauses, fmt.Sprintf(format, args...)) }
	unfinished := slices.Concat(failed, skipped)
	if len(unfinished) == 1 {
		add("%s did not succeed in run @%d, so its output is from %s", unfinished[0].Name, f.Run.ID, Origin(unfinished...))
	} else if len(unfinished) > 1 {
		which := strings.Join(slices.Concat(tally(failed, "failed"), tally(skipped, "skipped")), "; ")
		add("%d jobs did not succeed in run @%d (%s), so their outputs are from %s",
			len(unfinished), f.Run.ID, which, Origin(unfinished...))
	}
	if len(untouched) > 0 {
		add("run @%d left %s untouched, with output from %s", f.Run.ID, firstAndMore(untouched), Origin(untouched...))
	}
	if len(outdated) > 0 {
		add("%s may be out of date (%s)", firstAndMore(outdated), f.Outdated(outdated[0]))
	}
	return strings.Join(clauses, "; ")
}

func firstAndMore(jobs []*history.Job) string {
	if len(jobs) == 1 {
		return jobs[0].Name
	}
	return fmt.Sprintf("%s and %d more", jobs[0].Name, len(jobs)-1)
}

func tally(jobs []*history.Job, state string) []string {
	switch len(jobs) {
	case 0:
		return nil
	case 1:
		return []string{jobs[0].Name + " " + state}
	}
	return []string{fmt.Sprintf("%d %s, first %s", len(jobs), state, jobs[0].Name)}
}
