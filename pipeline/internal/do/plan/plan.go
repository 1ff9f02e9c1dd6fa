// Package plan decides which jobs must run, and says why. It runs none, and knows nothing of their order in time.
package plan

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Planner is the one way of saying whether a job runs. Only one goroutine may use it.
type Planner struct {
	// Needed marks the selected jobs and those that they read from. Like Decisions, it is by a job's index.
	Needed    []bool
	Decisions []Decision
	// Supervisor starts the tools, and can serve for commands too.
	Supervisor *execute.Supervisor
	// ToolRuns are all that deciding has made.
	ToolRuns []execute.ToolRun
	// Previous is the latest record, as of the first call.
	Previous func() history.Lookup

	pipeline   *project.Pipeline
	identities *key.Identities
	// vouchers is read when first needed, by when a run has the lock.
	vouchers func() project.Vouchers
	// named marks the selected jobs. If that was byName, their outputs are wanted even if they are not published.
	named         []bool
	selected      func() ([]bool, error)
	byName, force bool
	// ran has the jobs that need no more forcing. Like noRoom and feeds it is by name, which outlasts a graph.
	ran, feeds map[string]bool
	// expandedFrom has the feeds that the graph was made from, and unreadable how often each was found damaged.
	expandedFrom map[string]content.Item
	unreadable   map[content.Digest]int
	// claims has the job that will run for each key.
	claims map[content.Digest]*graph.Job
	// announced marks the jobs whose keys the cache has been told to expect.
	announced map[int]bool
	tools     sync.Map   // of func() (key.Tool, error)
	noting    sync.Mutex // guards ToolRuns
	// noRoom marks the jobs that have found no room to copy their inputs. free is the room while none runs.
	noRoom map[string]bool
	free   int64
}

// New decides nothing yet. The caller calls [Planner.Close].
func New(pipeline *project.Pipeline, selectors []string, force bool) (*Planner, error) {
	p := &Planner{
		Supervisor: &execute.Supervisor{}, Previous: sync.OnceValue(pipeline.History.LookUpLatest),
		pipeline: pipeline, identities: &key.Identities{Path: pipeline.IdentitiesFile()}, byName: len(selectors) > 0, force: force,
		ran: map[string]bool{}, noRoom: map[string]bool{}, feeds: map[string]bool{}, unreadable: map[content.Digest]int{},
		selected: func() ([]bool, error) { return pipeline.Select(selectors) }, vouchers: sync.OnceValue(pipeline.Vouchers),
	}
	return p, p.choose()
}

// choose marks the jobs of the pipeline's graph. A feed stays needed, even if it leaves its axis without a job to need it.
func (p *Planner) choose() error {
	named, err := p.selected()
	if err != nil {
		return project.Usage(err)
	}
	wanted := slices.Clone(named)
	for _, feed := range p.pipeline.Feeds {
		wanted[feed.Job.Index] = wanted[feed.Job.Index] || p.feeds[feed.Job.Name]
	}
	p.named, p.Needed, p.announced = named, p.pipeline.WithAncestors(wanted), map[int]bool{}
	for _, job := range p.pipeline.Jobs {
		for i := 0; p.Needed[job.Index] && i < len(job.Feeds); i++ {
			p.feeds[job.Feeds[i].Name] = true
		}
	}
	return nil
}

func (p *Planner) forced(job *graph.Job) bool {
	return p.force && p.named[job.Index] && !p.ran[job.Name]
}

// Close keeps what has been learnt of the user's files.
func (p *Planner) Close() {
	p.Supervisor.Close()
	p.pipeline.Sources.Digests.Save()
}

// decideAll examines the jobs of one depth side by side, since they read nothing of each other.
func (p *Planner) decideAll(ctx context.Context) error {
	p.Decisions, p.claims = make([]Decision, len(p.Needed)), map[content.Digest]*graph.Job{}
	p.free = disk.Free(p.pipeline.Store.Dir)
	for _, wave := range p.pipeline.Waves(p.Needed) {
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
		helpers.Wait()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for _, job := range wave {
			p.conclude(ctx, job)
		}
	}
	return nil
}

// Decide takes the two steps of [Planner.Plan] for one job, such as a Maybe whose parents are done.
func (p *Planner) Decide(ctx context.Context, job *graph.Job) *Decision {
	p.examine(ctx, job)
	p.conclude(ctx, job)
	return &p.Decisions[job.Index]
}

// Ran gives a job the result that it has made.
func (p *Planner) Ran(job *graph.Job, result *store.Result) {
	p.Decisions[job.Index].Result = result
	if p.force {
		p.ran[job.Name] = true
	}
}

// examine finds a job's key, the store's result for it, and whether that is published.
func (p *Planner) examine(ctx context.Context, job *graph.Job) {
	d := &p.Decisions[job.Index]
	*d = Decision{State: MustRun, Forced: p.forced(job), After: p.unfinishedParents(job)}
	if job.Pending {
		d.State, d.After = Maybe, job.Feeds
		return
	}
	d.Sight, d.Err = p.see(ctx, job)
	if len(d.After) > 0 {
		d.State = Maybe
	}
	if d.State == Maybe || d.Err != nil {
		return
	}
	d.Key = key.Of(job, d.Sight)
	if d.Forced {
		return
	}
	result, miss := p.pipeline.Cache.Stored(d.Key.Digest)
	if miss != nil {
		d.Note = miss.Error()
	}
	if result == nil {
		result = p.considerVouchers(job)
	}
	if result != nil {
		p.take(ctx, job, result)
	}
}

// conclude lets a twin, or the rest of the cache, stand in for a job that would run.
func (p *Planner) conclude(ctx context.Context, job *graph.Job) {
	d := &p.Decisions[job.Index]
	if d.State == Maybe || d.Err != nil {
		return
	}
	twin := p.claims[d.Key.Digest]
	switch {
	case twin != nil && p.Decisions[twin.Index].Result == nil:
		d.State, d.Result, d.After, d.Twin = Maybe, nil, []*graph.Job{twin}, true
	case twin != nil:
		p.take(ctx, job, p.Decisions[twin.Index].Result)
	case d.Result == nil && !d.Forced && d.Sight.Voucher == "":
		p.lookUp(ctx, job)
	}
	if d.State == MustRun {
		p.considerLinks(ctx, job)
	}
	if d.State == MustRun {
		p.claims[d.Key.Digest] = job
	}
}

// notLocal is the reason for restoring a job whose outputs must first be downloaded.
const notLocal = "from the remote"

func (p *Planner) lookUp(ctx context.Context, job *graph.Job) {
	d := &p.Decisions[job.Index]
	wanted := !job.Unlisted || p.byName && p.named[job.Index]
	answer := p.pipeline.Cache.Lookup(cache.Query{Job: job, Key: d.Key.Digest, Wanted: wanted, Next: p.nextKeys(ctx, job)})
	switch {
	case answer.Result == nil:
		d.Note = cmp.Or(answer.Problem, d.Note)
	case answer.Absent:
		d.State, d.Result, d.Note = Restore, answer.Result, notLocal
	default:
		p.take(ctx, job, answer.Result)
	}
}

// nextKeys yields, once each, those of the jobs after one that can be known already.
func (p *Planner) nextKeys(ctx context.Context, from *graph.Job) iter.Seq[content.Digest] {
	return func(yield func(content.Digest) bool) {
		p.announced[from.Index] = true
		next := p.pipeline.Jobs[from.Index+1:]
		for _, job := range next[:min(len(next), threshold.AskAhead)] {
			if !p.Needed[job.Index] || p.forced(job) || job.Pending || p.announced[job.Index] ||
				len(p.unfinishedParents(job)) > 0 {
				continue
			}
			p.announced[job.Index] = true
			sight, err := p.see(ctx, job)
			if err == nil && !yield(key.Of(job, sight).Digest) {
				return
			}
		}
	}
}

// take makes a result the job's.
func (p *Planner) take(ctx context.Context, job *graph.Job, result *store.Result) {
	d := &p.Decisions[job.Index]
	d.State, d.Result, d.Note = Fresh, result, ""
	if !job.Unlisted {
		d.Note = p.pipeline.Output.Differs(ctx, job.Name, result.Outputs)
	}
	if d.Note != "" {
		d.State = Restore
	}
}

// HasOutdatedTwin reports a job that took its key's result before --force replaced it.
func (p *Planner) HasOutdatedTwin() bool {
	return slices.ContainsFunc(p.Decisions, func(d Decision) bool {
		maker := p.claims[d.Key.Digest]
		if d.Result == nil || maker == nil {
			return false
		}
		made := p.Decisions[maker.Index].Result
		return made != nil && !slices.Equal(made.Outputs, d.Result.Outputs)
	})
}
