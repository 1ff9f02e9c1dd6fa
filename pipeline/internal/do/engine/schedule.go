package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// A scheduler orders one pass. Only its own goroutine decides, or touches the run's state.
type scheduler struct {
	*run
	ctx     context.Context
	waiting []int                // how many more jobs each Maybe waits for
	below   map[int][]*graph.Job // the jobs that wait for each
	ready   readyJobs
	active  int
	reports chan report
	readers readers
	changes []change
	again   bool
	// halt keeps batches from starting.
	halted context.Context
	halt   context.CancelCauseFunc
}

// mostStale ends a run whose source is rewritten each time that it is looked at.
const mostStale = 4

func (r *run) schedule(ctx context.Context) (again bool) {
	jobs := r.pipeline.Jobs
	s := &scheduler{run: r, ctx: ctx, waiting: make([]int, len(jobs)), below: map[int][]*graph.Job{}, reports: make(chan report)}
	s.halted, s.halt = context.WithCancelCause(ctx)
	defer s.halt(nil)
	var planned Planned
	for _, job := range jobs {
		if state := r.decision(job).State; state == plan.MustRun || state == plan.Maybe {
			planned.Open = append(planned.Open, job)
		}
	}
	r.send(planned)
	s.countReaders(planned.Open)
	for i, job := range jobs {
		if r.planner.Needed[i] && r.outcomes[i].State != history.Failed {
			s.act(job)
		}
	}
	// Jobs can be ready with none active, while a kind that did not stop in time still holds a core.
	for s.dispatch(); s.active > 0 || s.going() && len(s.ready.queues) > 0; s.dispatch() {
		select {
		case <-r.pool.freed:
		case done := <-s.reports:
			s.active--
			s.receive(done)
		}
	}
	return s.settleChanges() || s.again || s.options.Force && s.planner.HasOutdatedTwin()
}

func (s *scheduler) going() bool { return !s.stopped && s.ctx.Err() == nil }

// act does what a job's decision calls for.
func (s *scheduler) act(job *graph.Job) {
	d, o := s.decision(job), &s.outcomes[job.Index]
	if d.State != plan.Fresh && o.State == history.Cached {
		o.State = "" // from an earlier pass
	}
	if d.Result != nil {
		s.doneReading(job)
		if d.Sight.NoRoom && s.firstLinks(job.Stage) {
			s.warn("%s: its result was made with symbolic links, and there is still no room to copy its inputs", job.Stage.Name)
		}
	}
	switch d.State {
	case plan.Fresh:
		o.State = cmp.Or(o.State, history.Cached)
	case plan.Maybe:
		if job.Pending { // the next pass has the jobs that it stands for
			return
		}
		s.waiting[job.Index] = len(d.After)
		for _, above := range d.After {
			s.below[above.Index] = append(s.below[above.Index], job)
		}
	case plan.Restore:
		s.ready.add(job, demand{cpus: 1})
	case plan.MustRun:
		rekeyed, resuming := s.resume(job)
		if rekeyed {
			s.decide(job)
			s.act(job)
			return
		}
		wants, err := s.pool.fit(job.Resources)
		err = errors.Join(d.Err, resuming, err)
		if s.options.Frozen {
			err = errors.New("it has changed again, and was not run")
		}
		if err != nil {
			if !s.stopped { // every job of a sweep would say the same
				s.receive(report{job: job, Outcome: Outcome{Err: err}})
			}
			return
		}
		if d.Note != "" {
			s.warn("%s: %s, so it runs again", job.Name, d.Note)
		}
		if job.Batched() {
			wants = demand{cpus: 1} // to find the rows; the rest is for each batch
		}
		s.ready.add(job, wants)
	}
}

func (s *scheduler) dispatch() {
	for s.going() && s.active < s.pool.total.cpus+s.pool.total.places+threshold.Writing {
		job, held := s.ready.next(s.pool)
		if job == nil {
			return
		}
		s.active++
		s.start(job, held)
	}
}

func (s *scheduler) receive(done report) {
	job, o := done.job, &s.outcomes[done.job.Index]
	if errors.Is(done.Err, execute.ErrNoRoom) && !s.decision(job).Sight.NoRoom {
		s.giveLinks(job)
		return
	}
	changed, _ := errors.AsType[*source.ChangedError](done.Err)
	if !done.Restored {
		defer s.send(Settled{job})
		s.doneReading(job)
	}
	switch {
	case done.Err == nil && done.Restored:
		if o.State != history.Ran {
			*o = done.Outcome
		}
	case done.Err == nil:
		s.planner.Ran(job, done.result)
		if job.Command != nil {
			s.tries.Succeeded(job.Name, s.decision(job).Work(job))
		}
		if err := s.planner.Revoke(job); err != nil {
			s.warn("%s: what was accepted of it may come back with its next rows: %v", job.Name, err)
		}
		if o.State != history.Ran {
			s.send(Finished{job, done.Outcome})
		}
		*o = done.Outcome
		s.release(job)
	case s.ctx.Err() != nil && errors.Is(done.Err, s.ctx.Err()), errors.Is(done.Err, execute.ErrWithdrawn):
	case !execute.IsStale(done.Err) || s.stale[job.Name] == mostStale:
		s.fail(done)
	case changed != nil:
		s.stale[job.Name]++
		s.changes = append(s.changes, change{changed, done})
	default:
		s.stale[job.Name]++
		s.again = true
		s.warn("%s: %v; deciding again what must run", job.Name, done.Err)
	}
}

func (s *scheduler) fail(done report) {
	o := &s.outcomes[done.job.Index]
	*o = done.Outcome
	o.State, o.Restored = history.Failed, false
	s.send(Finished{done.job, *o})
	if !s.options.KeepGoing {
		s.stopped = true
		s.halt(execute.ErrWithdrawn)
		s.executor.Stop()
	}
}

// release decides the jobs that waited only for this one, and those below any that turn out to be hits.
func (s *scheduler) release(job *graph.Job) {
	for known := []*graph.Job{job}; len(known) > 0 && s.ctx.Err() == nil; known = known[1:] {
		for _, next := range s.below[known[0].Index] {
			s.waiting[next.Index]--
			if s.waiting[next.Index] > 0 {
				continue
			}
			d := s.decide(next)
			s.act(next)
			if d.Result != nil {
				known = append(known, next)
				s.send(Settled{next})
			}
		}
		delete(s.below, known[0].Index)
	}
}

// decide leaves gc no moment between a hit and its protection. Failing to only lets gc cost a rerun.
func (s *scheduler) decide(job *graph.Job) (d *plan.Decision) {
	_ = s.session.Hold(s.ctx, func() (keys []content.Digest, _ error) {
		d = s.planner.Decide(s.ctx, job)
		if d.Result != nil {
			keys = append(keys, d.Result.Key)
		}
		return keys, nil
	})
	if d == nil {
		d = s.planner.Decide(s.ctx, job)
	}
	s.pipeline.Cache.Prefetch(d.Reads())
	return d
}
