package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A scheduler orders one pass. Only its own goroutine decides, or touches the run's state.
type scheduler struct {
	*run
	ctx     context.Context
	waiting []int                // how many more jobs each Maybe waits for
	below   map[int][]*graph.Job // the jobs that wait for each
	// queues hold the ready jobs, one queue for each demand, so that a job that waits for a GPU holds up no other.
	queues  []*queue
	turn    int
	active  int
	reports chan report
	readers readers
	changes []change
	again   bool
}

type queue struct {
	demand
	jobs  []*graph.Job
	turns []int
}

// A report is what came of running or restoring a job.
type report struct {
	job    *graph.Job
	result *store.Result
	Outcome
}

// mostStale ends a run whose source is rewritten each time that it is looked at.
const mostStale = 4

func (r *run) schedule(ctx context.Context) (again bool) {
	s := &scheduler{run: r, ctx: ctx, waiting: make([]int, len(r.Jobs)), below: map[int][]*graph.Job{}, reports: make(chan report)}
	var planned Planned
	for i, job := range r.Jobs {
		if state := r.decisions[i].state; state == MustRun || state == Maybe {
			planned.Open = append(planned.Open, job)
		}
	}
	r.send(planned)
	s.countReaders(planned.Open)
	for i, job := range r.Jobs {
		if r.needed[i] && r.outcomes[i].State != history.Failed {
			s.act(job)
		}
	}
	for s.dispatch(); s.active > 0 || s.lent(); s.dispatch() {
		select {
		case <-r.pool.freed:
		case done := <-s.reports:
			s.active--
			s.receive(done)
		}
	}
	return s.settleChanges() || s.again || s.outdatedTwin()
}

// outdatedTwin reports a job that took its key's result before --force replaced it.
func (s *scheduler) outdatedTwin() bool {
	return s.Force && slices.ContainsFunc(s.decisions, func(d decision) bool {
		made := s.claims[d.key.Digest]
		return d.result != nil && made != nil && s.decisions[made.Index].result != nil && !slices.Equal(s.decisions[made.Index].result.Outputs, d.result.Outputs)
	})
}

// lent reports ready jobs with none active, which happens only while an abandoned kind holds a borrowed core.
func (s *scheduler) lent() bool {
	return !s.stopped && s.ctx.Err() == nil && slices.ContainsFunc(s.queues, func(q *queue) bool { return len(q.jobs) > 0 })
}

// act does what a job's decision calls for.
func (s *scheduler) act(job *graph.Job) {
	d, o := &s.decisions[job.Index], &s.outcomes[job.Index]
	if d.state != Fresh && o.State == history.Cached {
		o.State = "" // from an earlier pass
	}
	if d.result != nil {
		s.doneReading(job)
		if d.sight.NoRoom && s.firstLinks(job.Stage) {
			s.warn("%s: its result was made with symbolic links, and there is still no room to copy its inputs", job.Stage.Name)
		}
	}
	switch d.state {
	case Fresh:
		if o.State == "" {
			o.State = history.Cached
		}
	case Maybe:
		s.waiting[job.Index] = len(d.after)
		for _, above := range d.after {
			s.below[above.Index] = append(s.below[above.Index], job)
		}
	case Restore:
		s.enqueue(job, demand{cpus: 1})
	case MustRun:
		wants, err := s.pool.fit(job.Resources)
		if err = errors.Join(d.err, err); err != nil {
			if !s.stopped { // every job of a sweep would say the same
				s.receive(report{job: job, Outcome: Outcome{Err: err}})
			}
			return
		}
		if d.note != "" {
			s.warn("%s: %s, so it runs again", job.Name, d.note)
		}
		s.enqueue(job, wants)
	}
}

func (s *scheduler) enqueue(job *graph.Job, wants demand) {
	i := slices.IndexFunc(s.queues, func(q *queue) bool { return q.demand == wants })
	if i < 0 {
		i, s.queues = len(s.queues), append(s.queues, &queue{demand: wants})
	}
	s.turn++
	s.queues[i].jobs, s.queues[i].turns = append(s.queues[i].jobs, job), append(s.queues[i].turns, s.turn)
}

// dispatch starts jobs in the order in which they became ready. None overtakes one that waits for cores.
func (s *scheduler) dispatch() {
	for started := true; started && !s.stopped && s.ctx.Err() == nil && s.active < s.pool.total.cpus+s.pool.total.places+threshold.Writing; {
		s.queues = slices.DeleteFunc(s.queues, func(q *queue) bool { return len(q.jobs) == 0 })
		slices.SortFunc(s.queues, func(a, b *queue) int { return a.turns[0] - b.turns[0] })
		started = false
		for _, q := range s.queues {
			gpus, giveBack, lacksCPUs := s.pool.take(q.demand)
			if started = giveBack != nil; started {
				s.start(q.jobs[0], q.cpus, gpus, giveBack)
				q.jobs, q.turns = q.jobs[1:], q.turns[1:]
			}
			if started || lacksCPUs {
				break
			}
		}
	}
}

func (s *scheduler) start(job *graph.Job, cpus int, gpus []string, giveBack func()) {
	d := &s.decisions[job.Index]
	done := report{job: job, result: d.result, Outcome: Outcome{State: history.Cached, Restored: true}}
	var task *execute.Task
	if d.state == MustRun {
		task = s.task(job)
		task.Sharing = s.sharingFor(job)
		task.CPUs, task.GPUs, task.Computed, task.Borrow = cpus, gpus, giveBack, s.pool.lender(cpus)
		task.Progress = func(done, total int) { s.send(Progress{job, done, total}) }
		task.Warn = func(message string) { s.warn("%s: %s", job.Name, message) }
		task.Retrying = func(cause error) { s.warn("%s: %v; trying again", job.Name, cause) }
		done.Outcome = Outcome{State: history.Ran, Reasons: s.reasons(job), Started: time.Now()}
		task.Began = func() {
			done.Started = time.Now()
			s.send(Started{job, done.Reasons})
		}
		if s.Slurm {
			task.Parents = s.parentKeys(job)
		} else {
			task.Began()
		}
	}
	s.active++
	go func() {
		if task != nil {
			done.result, done.Err = s.executor.Run(s.ctx, task)
			if done.Took = time.Since(done.Started); done.Err == nil {
				s.clock(&done)
			}
		}
		if done.Err == nil && !job.Unlisted {
			done.Err = s.Output.Publish(s.ctx, job.Name, done.result.Outputs)
		}
		s.reports <- done
		giveBack() // after the report, so that a failure stops the run before its core goes to another job
	}()
}

// clock takes a job's times from its result, which leaves out waiting for the disk or in a queue.
func (s *scheduler) clock(done *report) {
	took := time.Duration(done.result.Seconds * float64(time.Second))
	if !s.Slurm {
		done.Took = min(done.Took, took)
	} else if done.Started, done.Took = done.result.Started, took; done.Started.Before(s.started) {
		done.Started = s.started
	}
}

func (p *planner) task(job *graph.Job) *execute.Task {
	d := &p.decisions[job.Index]
	return &execute.Task{
		Job: job, Key: d.key, Sight: d.sight, Force: p.forced[job.Index], Log: p.LogFile(job.Name),
		Checkpoint: p.Checkpoint(d.key.Digest), Failed: p.FailedDir(job.Name),
	}
}

func (s *scheduler) receive(done report) {
	job, o := done.job, &s.outcomes[done.job.Index]
	if errors.Is(done.Err, execute.ErrNoRoom) && !s.cramped[job.Index] {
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
		s.decisions[job.Index].result, s.forced[job.Index] = done.result, false
		if o.State != history.Ran {
			s.send(Finished{job, done.Outcome})
		}
		*o = done.Outcome
		s.release(job)
	case s.ctx.Err() != nil && errors.Is(done.Err, s.ctx.Err()), errors.Is(done.Err, execute.ErrWithdrawn):
	case !execute.IsStale(done.Err) || s.stale[job.Index] == mostStale:
		s.fail(done)
	case changed != nil:
		s.stale[job.Index]++
		s.changes = append(s.changes, change{changed, done})
	default:
		s.stale[job.Index]++
		s.again = true
		s.warn("%s: %v; deciding again what must run", job.Name, done.Err)
	}
}

func (s *scheduler) fail(done report) {
	o := &s.outcomes[done.job.Index]
	*o = done.Outcome
	o.State, o.Restored, s.stopped = history.Failed, false, s.stopped || !s.KeepGoing
	s.send(Finished{done.job, *o})
	if s.stopped {
		s.executor.Stop()
	}
}

// release decides the jobs that waited only for this one, and those below any that turn out to be hits.
func (s *scheduler) release(job *graph.Job) {
	for known := []*graph.Job{job}; len(known) > 0 && s.ctx.Err() == nil; known = known[1:] {
		for _, next := range s.below[known[0].Index] {
			if s.waiting[next.Index]--; s.waiting[next.Index] > 0 {
				continue
			}
			d := s.decideAndHold(next)
			if s.act(next); d.result != nil {
				known = append(known, next)
				s.send(Settled{next})
			}
		}
		delete(s.below, known[0].Index)
	}
}

// decideAndHold leaves gc no moment between a hit and its protection. Failing to only lets gc cost a rerun.
func (s *scheduler) decideAndHold(job *graph.Job) (d *decision) {
	_ = s.session.Hold(s.ctx, func() (keys []content.Digest, _ error) {
		if d = s.decide(s.ctx, job); d.result != nil {
			keys = append(keys, d.result.Key)
		}
		return keys, nil
	})
	if d == nil {
		return s.decide(s.ctx, job)
	}
	return d
}
