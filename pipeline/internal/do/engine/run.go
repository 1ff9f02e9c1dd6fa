// Package engine carries out a plan: it orders the jobs, hands them to an executor, publishes their outputs and records the run.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// RunOptions are the choices of one run.
type RunOptions struct {
	Select           []string
	CPUs             int // 0 for all
	KeepGoing, Force bool
	// Resume hands a command what its last try left, though its key has changed.
	Resume bool
	// Frozen fails a job that would have to run.
	Frozen bool
	Tag    string
	Events func(Event) // may be nil
	// Executor, if set, opens one that takes the place of this machine's. It may tell the user what it does.
	Executor func(ctx context.Context, local *execute.Local, tell func(text string, warning bool)) execute.Executor
}

type run struct {
	options  RunOptions
	pipeline *project.Pipeline
	planner  *plan.Planner
	session  *store.Session
	executor execute.Executor
	local    *execute.Local
	pool     *pool

	started  time.Time
	outcomes []Outcome
	passes   int
	// stale counts how often each job found an input to be other than its key said.
	stale         map[string]int
	snapshots     []*source.Found
	warnedOfLinks map[string]bool
	tries         *project.Tries
	// resumed marks the jobs that have been offered their last try.
	resumed map[string]bool
	// kept is the manifest of the sources.
	kept        content.Digest
	triedToKeep bool
	commit      string
	stopped     bool
	noticed     bool
	sending     sync.Mutex
	live        *project.Live
}

func (r *run) send(event Event) {
	r.sending.Lock()
	defer r.sending.Unlock()
	if _, is := event.(Notice); is {
		r.noticed = true
	}
	r.tellReaders(event)
	if r.options.Events != nil {
		r.options.Events(event)
	}
}

func (r *run) warn(format string, args ...any) { r.send(Notice{fmt.Sprintf(format, args...), true}) }

func (r *run) decision(job *graph.Job) *plan.Decision { return &r.planner.Decisions[job.Index] }

// Run brings the selected jobs up to date. A job that fails is in the summary, and is no error.
func Run(ctx context.Context, pipeline *project.Pipeline, options RunOptions) (Summary, error) {
	planner, err := plan.New(pipeline, options.Select, options.Force)
	if err == nil && options.Tag != "" {
		err = project.Usage(history.CheckTag(options.Tag))
	}
	if err != nil {
		return Summary{}, err
	}
	r := &run{
		options: options, pipeline: pipeline, planner: planner, outcomes: make([]Outcome, len(pipeline.Jobs)),
		stale: map[string]int{}, warnedOfLinks: map[string]bool{}, resumed: map[string]bool{},
	}
	lock, err := pipeline.Lock(ctx, func() {
		r.send(Notice{Text: "waiting for another run of this pipeline to end"})
		pipeline.Sources.Forget()
	})
	if err != nil {
		return Summary{}, err
	}
	defer lock.Close()
	r.started = time.Now()
	if err := execute.CheckCheckpoints(ctx, pipeline.CheckpointsDir()); err != nil {
		return Summary{}, err
	}
	r.tries = pipeline.Tries()
	r.session, err = pipeline.Store.Begin(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer r.session.End()
	defer planner.Close()
	r.openExecutor(ctx)
	defer r.executor.Close()
	pipeline.Output.Kept = func(message string) { r.warn("%s", message) }
	if err := errors.Join(pipeline.Output.Claim(ctx, pipeline.File), disk.RemoveAll(pipeline.LogsDir())); err != nil {
		return Summary{}, err
	}
	r.live = pipeline.BeginLive()
	defer r.live.End()
	defer r.beginDownloads(ctx)()
	for again := true; again && err == nil; r.passes++ {
		again, err = r.pass(ctx)
	}
	r.noteEdits(ctx)
	return r.finish(ctx, err)
}

func (r *run) openExecutor(ctx context.Context) {
	local := &execute.Local{Session: r.session, Digests: r.pipeline.Sources.Digests, Supervisor: r.planner.Supervisor}
	r.executor, r.local = local, local
	if r.options.Executor != nil {
		r.executor = r.options.Executor(ctx, local, func(text string, warning bool) { r.send(Notice{text, warning}) })
	}
	r.pool = newPool(cmp.Or(r.options.CPUs, runtime.GOMAXPROCS(0)), r.executor.QueueSize())
}

func (r *run) beginDownloads(ctx context.Context) (end func()) {
	from := r.pipeline.Cache.Begin(ctx, r.session, func(err error) { r.warn("%v; going on without it", err) })
	if from != nil {
		r.send(Downloading{&from.Meter})
	}
	return func() {
		r.pipeline.Cache.End()
		if from != nil && from.Meter.Objects.Load() > 0 {
			r.send(Notice{Text: fmt.Sprintf("downloaded %s from %s", humanize.Bytes(uint64(from.Meter.Bytes.Load())), from.URL)})
		}
	}
}

// pass plans and runs. It reports whether it met damage or a changed source, or made the points of an axis,
// so that all must be decided again.
func (r *run) pass(ctx context.Context) (again bool, _ error) {
	var reads []content.Item
	err := r.session.Hold(ctx, func() (keys []content.Digest, _ error) {
		before := r.pipeline.Graph
		err := r.planner.Plan(ctx)
		r.follow(before)
		for i := range r.planner.Decisions {
			d := &r.planner.Decisions[i]
			reads = append(reads, d.Reads()...)
			if d.Result != nil {
				keys = append(keys, d.Result.Key)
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
	if slices.ContainsFunc(r.pipeline.Jobs, r.open) {
		r.keepSources(ctx)
	}
	// Downloads come first, so that what the remote has lost is known before any job starts.
	err = r.pipeline.Cache.Ensure(ctx, reads...)
	again = store.IsDamage(err)
	if again {
		err = nil
	}
	err = cmp.Or(err, r.pipeline.Cache.Save(), ctx.Err())
	if again || err != nil {
		return again, cmp.Or(ctx.Err(), err)
	}
	again = r.schedule(ctx) || r.planner.CanExpand()
	err = r.pipeline.Cache.Save()
	return again && !r.stopped, cmp.Or(ctx.Err(), err)
}

// follow moves the outcomes so far from an earlier graph's jobs to those of the same names.
func (r *run) follow(before *graph.Graph) {
	if before == r.pipeline.Graph {
		return
	}
	byName := map[string]Outcome{}
	for i, job := range before.Jobs {
		byName[job.Name] = r.outcomes[i]
	}
	r.outcomes = xslices.Map(r.pipeline.Jobs, func(job *graph.Job) Outcome { return byName[job.Name] })
}

// finish reports the jobs that did not run, tidies the output folder, and records the run.
func (r *run) finish(ctx context.Context, failure error) (summary Summary, _ error) {
	for i, job := range r.pipeline.Jobs {
		o := &r.outcomes[i]
		if !r.planner.Needed[i] {
			o.State = history.Untouched
			continue
		}
		o.State = cmp.Or(o.State, history.Skipped)
		switch o.State {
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
		if o.State.Done() && r.planner.Decisions[i].Sight.Voucher != "" {
			summary.Vouched++
		}
	}
	var pruning, recording error
	if failure == nil {
		summary.Removed, pruning = r.pipeline.Output.Prune(ctx, r.planner.Staying(r.current))
	}
	closing := r.pipeline.Output.Close()
	if failure == nil || summary.Ran+summary.Failed > 0 {
		summary.ID, recording = r.record(context.WithoutCancel(ctx), summary.Counts)
	}
	summary.Took = time.Since(r.started)
	failure = cmp.Or(failure, pruning, closing, recording)
	summary.Idle, summary.Tools = failure == nil && r.wasIdle(summary), r.planner.ToolRuns
	return summary, failure
}

func (r *run) wasIdle(s Summary) bool {
	plain := !r.options.Force && !r.options.Resume && r.options.Tag == "" && r.options.Executor == nil && !r.pipeline.Cache.HasRemote()
	return plain && !r.noticed && s.Ran+s.Failed+s.Skipped+s.Restored+s.Removed+s.ID == 0
}

// current reports a job whose result is known, and in place.
func (r *run) current(i int) bool {
	return r.outcomes[i].State.Done() && r.planner.Decisions[i].Result != nil
}
