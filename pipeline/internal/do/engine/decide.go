package engine

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A State is what a run would do about a job.
type State string

// The states.
const (
	Fresh   State = "fresh"   // nothing
	Restore State = "restore" // copy its outputs from the store
	MustRun State = "run"
	Maybe   State = "maybe" // decide once the jobs above it have run
)

// A decision is a job's state, and the evidence for it.
type decision struct {
	state State
	sight key.Sight
	key   key.Key
	// result is known for a hit, and set when the job has run.
	result *store.Result
	// after lists the jobs that a Maybe waits for: its parents or, if twin, the one that will run with its key.
	after []*graph.Job
	twin  bool
	// note is why outputs are restored, or what is wrong with a stored result.
	note string
	// err makes a job fail without running.
	err error
	// borrowed marks a remote's result; news, that the store has no record of it; kept, that it is now the store's own.
	borrowed, news, kept bool
}

// A planner holds what has been decided in one pass over the jobs.
type planner struct {
	*Pipeline
	supervisor     *execute.Supervisor
	needed, forced []bool
	decisions      []decision
	// claims has the job that will run for each key.
	claims   map[content.Digest]*graph.Job
	tools    sync.Map // of func() (key.Tool, error)
	previous func() history.Lookup
	largest  largestFiles
	// cramped marks the jobs that have found no room to copy their inputs. free is the room while none runs.
	cramped map[int]bool
	free    int64
	sharing
}

func (p *Pipeline) newPlanner(selectors []string, force bool) (*planner, error) {
	named, needed, err := p.Select(selectors)
	var wanted []bool
	if len(selectors) > 0 {
		wanted = slices.Clone(named)
	}
	if !force {
		clear(named)
	}
	return &planner{
		Pipeline: p, supervisor: &execute.Supervisor{}, needed: needed, forced: named,
		previous: sync.OnceValue(p.History.LookUpLatest), sharing: sharing{wanted: wanted},
		cramped: map[int]bool{},
	}, Usage(err)
}

// plan decides every needed job, as far as can be without running any. Jobs of
// one depth read nothing of each other, so they are examined side by side.
func (p *planner) plan(ctx context.Context) error {
	p.decisions, p.claims = make([]decision, len(p.Jobs)), map[content.Digest]*graph.Job{}
	p.free = disk.Free(p.Store.Dir)
	p.ahead.stop()
	defer func() { p.ahead = nil }() // which would be old news by the next decision
	for _, wave := range p.Waves(p.needed) {
		var next atomic.Int64
		examineRest := func() {
			for i := next.Add(1); int(i) <= len(wave) && ctx.Err() == nil; i = next.Add(1) {
				p.examine(ctx, wave[i-1])
			}
		}
		var helpers sync.WaitGroup
		for range min(runtime.GOMAXPROCS(0), len(wave)/threshold.JobsPerCore) - 1 {
			helpers.Go(examineRest)
		}
		examineRest()
		if helpers.Wait(); ctx.Err() != nil {
			return ctx.Err()
		}
		for _, job := range wave {
			p.conclude(ctx, job)
		}
	}
	return nil
}

// decide is the one way of saying whether a job runs: plan takes its two steps
// for many jobs at once, and a run calls it for a Maybe when what that waits for is done.
func (p *planner) decide(ctx context.Context, job *graph.Job) *decision {
	p.examine(ctx, job)
	p.conclude(ctx, job)
	p.fetchEarly(job)
	return &p.decisions[job.Index]
}

// examine finds a job's key, the store's result for it, and whether that is published.
func (p *planner) examine(ctx context.Context, job *graph.Job) {
	d := &p.decisions[job.Index]
	*d = decision{state: MustRun}
	if d.err = p.see(ctx, job, d); len(d.after) > 0 {
		d.state = Maybe
	}
	if d.state == Maybe || d.err != nil {
		return
	}
	if d.key = key.Of(job, d.sight); p.forced[job.Index] {
		return
	}
	if result, miss := p.ahead.hit(p.Store, d.key.Digest); miss != nil {
		d.note = miss.Error()
	} else if result != nil {
		p.take(ctx, job, result)
	}
}

// conclude lets a twin or a remote stand in for a job that would run.
func (p *planner) conclude(ctx context.Context, job *graph.Job) {
	d := &p.decisions[job.Index]
	if d.state == Maybe || d.err != nil {
		return
	}
	twin := p.claims[d.key.Digest]
	switch {
	case twin != nil && p.decisions[twin.Index].result == nil:
		d.state, d.result, d.after, d.twin = Maybe, nil, []*graph.Job{twin}, true
	case twin != nil:
		p.take(ctx, job, p.decisions[twin.Index].result)
	case d.result == nil && !p.forced[job.Index]:
		if p.borrow(ctx, job, d); d.borrowed && p.awaited(job, d.result) {
			d.state, d.note = Restore, InRemote
		} else if d.borrowed {
			p.take(ctx, job, d.result)
		}
	}
	if d.state == MustRun {
		p.withoutRoom(ctx, job, d)
	}
	if d.state == MustRun {
		p.claims[d.key.Digest] = job
	}
}

// take makes a result the job's.
func (p *planner) take(ctx context.Context, job *graph.Job, result *store.Result) {
	d := &p.decisions[job.Index]
	if d.state, d.result, d.note = Fresh, result, ""; !job.Unlisted {
		if d.note = p.Output.Differs(ctx, job.Name, result.Outputs); d.note != "" {
			d.state = Restore
		}
	}
}

// see gathers what a job would see, and notes the parents whose outputs are not yet known.
func (p *planner) see(ctx context.Context, job *graph.Job, d *decision) (err error) {
	for parent := range job.Parents {
		if p.decisions[parent.Index].result == nil {
			d.after = append(d.after, parent)
		}
	}
	if job.Kind != nil {
		d.sight.Code, err = job.Kind.Identity()
	} else {
		d.sight.Tools, err = p.runTools(ctx, job.Command)
	}
	if err != nil {
		return err
	}
	d.sight.Ports = make([]key.Port, 0, len(job.Inputs))
	for _, in := range job.Inputs {
		files, known := make([]key.Placed, len(in.Sources)), true
		for i, s := range in.Sources {
			if s.Job == nil {
				found, err := p.Sources.Hash(ctx, *s.Query)
				if err != nil {
					return err
				}
				files[i] = key.Placed{Item: found.Item, Found: found, Origin: found.Shown}
			} else if result := p.decisions[s.Job.Index].result; result != nil {
				port := s.Job.Outputs[s.Output].Port
				output, _ := history.Made{Outputs: result.Outputs}.Output(port)
				files[i] = key.Placed{Item: output.Item, Origin: p.origin(s)}
			} else {
				known = false
			}
		}
		if known {
			d.sight.Ports = append(d.sight.Ports, key.See(job, in, files))
		}
	}
	d.sight.Large = job.Command != nil && key.IsLarge(d.sight.Ports, p.largestFile)
	return nil
}

// runTools runs, side by side, those of a command's tools that this run has not yet run in the same environment.
func (p *planner) runTools(ctx context.Context, c *graph.Command) ([]key.Tool, error) {
	if len(c.Tools) == 0 {
		return nil, nil
	}
	setting := strings.Join(c.Shell, "\x00") + "\x01" + strings.Join(c.Env, "\x00") + "\x01" + strings.Join(c.PassEnv, "\x00") + "\x01"
	runs := make([]func() (key.Tool, error), len(c.Tools))
	for i, command := range c.Tools {
		run, known := p.tools.LoadOrStore(setting+command, sync.OnceValues(func() (key.Tool, error) {
			return p.supervisor.Tool(ctx, command, p.Dir, c.Environment)
		}))
		if runs[i] = run.(func() (key.Tool, error)); !known {
			go runs[i]() //nolint:errcheck // the call below gets the same answer
		}
	}
	tools := make([]key.Tool, len(runs))
	var failure error
	for i, run := range runs {
		var err error
		if tools[i], err = run(); failure == nil {
			failure = err
		}
	}
	return tools, failure
}

// made describes a job's result for the history.
func (d *decision) made() history.Made {
	m := history.Made{Key: d.key.Digest, Outputs: d.result.Outputs}
	for _, port := range d.sight.Ports {
		for _, f := range port.Files {
			in := history.Input{Port: port.Name, From: f.Origin, Mode: f.Mode, Digest: f.Digest}
			if f.Found != nil {
				in.From = source.Below(f.Origin, f.Found.Glob)
			}
			m.Inputs = append(m.Inputs, in)
		}
	}
	return m
}
