package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// RunOptions are the choices of one run.
type RunOptions struct {
	Select           []string
	CPUs             int // 0 for all; with Slurm, the most jobs in its queue
	Slurm            bool
	KeepGoing, Force bool
	Tag              string
	Events           func(Event) // may be nil
}

type run struct {
	*planner
	RunOptions
	session  *store.Session
	executor execute.Executor
	pool     *pool
	started  time.Time
	outcomes []Outcome
	// stale counts how often each job found an input to be other than its key said.
	stale         map[int]int
	snapshots     []*source.Found
	warnedOfLinks map[*graph.Stage]bool
	passes        int
	stopped       bool
	sending       sync.Mutex
}

func (r *run) send(event Event) {
	if r.Events != nil {
		r.sending.Lock()
		defer r.sending.Unlock()
		r.Events(event)
	}
}

func (r *run) warn(format string, args ...any) { r.send(Notice{fmt.Sprintf(format, args...), true}) }

// Run brings the selected jobs up to date. A job that fails is in the summary, and is no error.
func (p *Pipeline) Run(ctx context.Context, options RunOptions) (Summary, error) {
	planner, err := p.newPlanner(options.Select, options.Force)
	if err == nil && options.Tag != "" {
		err = Usage(history.CheckTag(options.Tag))
	}
	if err != nil {
		return Summary{}, err
	}
	r := &run{planner: planner, RunOptions: options, outcomes: make([]Outcome, len(p.Jobs))}
	r.stale, r.warnedOfLinks = map[int]int{}, map[*graph.Stage]bool{}
	r.pool = newPool(cmp.Or(options.CPUs, runtime.GOMAXPROCS(0)))
	p.Output.Kept = func(message string) { r.warn("%s", message) }
	end, err := r.begin(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer end()
	defer r.share(ctx)()
	for again := true; again && err == nil; r.passes++ {
		again, err = r.pass(ctx)
	}
	r.noteEdits(ctx)
	return r.finish(ctx, err)
}

// begin takes the project's lock, and readies its folders.
func (r *run) begin(ctx context.Context) (end func(), err error) {
	if err := r.format.Mark(); err != nil {
		return nil, err
	}
	lock, err := disk.Lock(ctx, r.lockFile(), false, func() {
		r.send(Notice{Text: "waiting for another run of this pipeline to end"})
		r.Sources.Forget()
		r.ahead.stop()
		r.ahead = nil
	})
	if err != nil {
		return nil, err
	}
	r.started = time.Now()
	if err := execute.CheckCheckpoints(ctx, r.CheckpointsDir()); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	if r.session, err = r.Store.Begin(ctx); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	local := &execute.Local{Session: r.session, Digests: r.Sources.Digests, Supervisor: r.supervisor}
	leave := func() {}
	if r.executor = local; r.Slurm {
		leave = r.useSlurm(ctx, local)
	}
	end = func() {
		leave()
		r.supervisor.Close()
		r.session.End()
		_ = lock.Close()
	}
	if err = errors.Join(r.Output.Claim(ctx, r.File), disk.RemoveAll(r.logsDir())); err != nil {
		end()
	}
	return end, err
}

// pass plans and runs. It reports whether a job met damage or a changed source, so that all must be decided again.
func (r *run) pass(ctx context.Context) (again bool, err error) {
	err = r.session.Hold(ctx, func() (keys []content.Digest, err error) {
		err = r.plan(ctx)
		for i := range r.decisions {
			if result := r.decisions[i].result; result != nil {
				keys = append(keys, result.Key)
			}
		}
		return keys, err
	})
	if err != nil {
		return false, err
	}
	if r.takeSnapshots(ctx) {
		return true, nil
	}
	if again, err = r.download(ctx, Restore, MustRun); again || err != nil {
		return again, err
	}
	again = r.schedule(ctx)
	lost, err := r.download(ctx, Restore)
	return (again || lost) && !r.stopped, cmp.Or(ctx.Err(), err)
}

// finish reports the jobs that did not run, tidies the output folder, and records the run.
func (r *run) finish(ctx context.Context, failure error) (summary Summary, _ error) {
	for i, job := range r.Jobs {
		o := &r.outcomes[i]
		if !r.needed[i] {
			o.State = history.Untouched
			continue
		}
		switch o.State = cmp.Or(o.State, history.Skipped); o.State {
		case history.Ran:
			summary.Ran++
		case history.Failed:
			summary.Failed++
		case history.Cached:
			summary.Cached++
			r.send(Finished{job, *o})
		default:
			summary.Skipped++
			r.send(Finished{job, *o})
		}
		if o.Restored {
			summary.Restored++
		}
	}
	var pruning, recording error
	if failure == nil {
		summary.Removed, pruning = r.Output.Prune(ctx, r.staying(r.current))
	}
	closing := r.Output.Close()
	r.Sources.Digests.Save()
	if failure == nil || summary.Ran+summary.Failed > 0 {
		summary.ID, recording = r.record(summary.Counts)
	}
	summary.Took = time.Since(r.started)
	return summary, cmp.Or(failure, pruning, closing, recording)
}

// staying tells the published paths that stay: the current outputs, and all of
// any stage that is not wholly done. Stages that are gone go when all others are done.
func (p *planner) staying(current func(job int) bool) func(name string) bool {
	outputs, unfinished, stages := make(map[string]bool, len(p.Jobs)), map[string]bool{}, make(map[string]bool, len(p.Stages))
	for i, job := range p.Jobs {
		if stages[job.Stage.Name] = true; !current(i) {
			unfinished[job.Stage.Name] = true
		} else if !job.Unlisted {
			for _, output := range p.decisions[i].result.Outputs {
				outputs[job.Name+"/"+output.Name] = true
			}
		}
	}
	return func(name string) bool {
		for ; !outputs[name]; name = name[:max(0, strings.LastIndexByte(name, '/'))] {
			if stages[name] {
				return unfinished[name]
			} else if name == "" {
				return len(unfinished) > 0
			}
		}
		return true
	}
}

// current reports a job whose result is known, and in place.
func (r *run) current(i int) bool { return r.outcomes[i].State.Done() && r.decisions[i].result != nil }
