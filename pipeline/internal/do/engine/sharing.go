package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// Downloading comes once in a run that has a remote. The meter can be read at any time.
type Downloading struct{ Meter *remote.Meter }

func (Downloading) event() {}

// sharing is a planner's use of a remote. Without one it stays empty.
type sharing struct {
	// lookups is nil unless the remote is to be asked for results, and fetcher unless this is a run.
	lookups *remote.Lookups
	fetcher *remote.Fetcher
	// wanted marks the jobs that were selected by name, whose outputs are downloaded even if they are not published.
	wanted []bool
	asked  map[int]bool

	// early counts the downloads that were started ahead of need.
	early sync.WaitGroup
}

// InRemote is the reason for restoring a job whose outputs must first be downloaded.
const InRemote = "from the remote"

func (p *Pipeline) chooseRemote(file *spec.File, problems *node.Problems) {
	if file.Remote != nil {
		var err error
		if p.Remote, err = remote.Parse(file.Remote.Text, p.Dir); err != nil {
			problems.Add(file.Remote.Pos, "%v", err)
		}
	}
	for _, url := range []remote.URL{p.Remote, p.RemoteChoice} { // both, so that the choice changes no key
		if strings.HasPrefix(url.Folder(), p.Dir+"/") {
			p.Sources.LeaveOut(url.Folder())
		}
	}
	p.Remote = cmp.Or(p.RemoteChoice, p.Remote)
}

// ask lets the planner take hits from the pipeline's remote. It returns nil if there is none.
func (p *planner) ask(ctx context.Context, failed func(error)) *remote.Remote {
	if p.Remote == "" || p.Remote == remote.Off {
		return nil
	}
	r := remote.New(p.Remote)
	r.Failed, p.lookups, p.asked = failed, r.Lookups(ctx), map[int]bool{}
	return r
}

// borrow looks for a result that the store lacks, among those that it has borrowed and then in the remote.
func (p *planner) borrow(ctx context.Context, job *graph.Job, d *decision) {
	result := p.Store.Borrowed(d.key.Digest)
	if result == nil && p.lookups != nil {
		answer := p.lookups.Ask(d.key.Digest)
		p.lookAhead(ctx, job)
		var err error
		if result, err = answer(); store.IsDamage(err) {
			d.note = err.Error()
		}
		d.news = true
	}
	if result == nil {
		return
	} else if !fits(job, result) {
		d.note = "the remote's result has other outputs than the job declares"
		return
	}
	if p.Remote == remote.Off && p.awaited(job, result) {
		return
	}
	if lost := p.lost(result); lost == nil {
		d.result, d.borrowed, d.note = result, true, ""
	} else if lost.How != remote.Unreachable { // of which there has been a warning
		d.note = lost.Error()
	}
}

func (p *planner) lost(result *store.Result) *remote.LostError {
	for i := 0; p.fetcher != nil && i < len(result.Outputs); i++ {
		item := result.Outputs[i].Item
		if lost := p.fetcher.Lost(item); lost != nil && p.Store.Holds(item) != nil {
			return lost
		}
	}
	return nil
}

// fits reports whether a job could have made a result.
func fits(job *graph.Job, result *store.Result) bool {
	names := map[string]bool{}
	return slices.EqualFunc(job.Outputs, result.Outputs, func(declared graph.Output, made store.Output) bool {
		if names[made.Name] || made.Port != declared.Port {
			return false
		}
		if names[made.Name] = true; job.Command == nil {
			return !strings.Contains(made.Name, "/")
		}
		return made.Name == declared.Path && declared.Folder == (made.Mode == content.Folder)
	})
}

// lookAhead asks for the next jobs whose keys can be known, so that they do not each wait for their own answer.
func (p *planner) lookAhead(ctx context.Context, from *graph.Job) {
	p.asked[from.Index] = true
	for _, job := range p.Jobs[from.Index+1 : min(len(p.Jobs), from.Index+1+threshold.AskAhead)] {
		if !p.needed[job.Index] || p.forced[job.Index] || p.asked[job.Index] || !p.ready(job) {
			continue
		}
		var d decision
		if p.asked[job.Index] = true; p.see(ctx, job, &d) != nil {
			continue
		}
		digest := key.Of(job, d.sight).Digest
		if known, _ := p.Store.Result(digest); known == nil {
			p.lookups.Ask(digest)
		}
	}
}

func (p *planner) ready(job *graph.Job) bool {
	for parent := range job.Parents {
		if p.decisions[parent.Index].result == nil {
			return false
		}
	}
	return true
}

// awaited reports a borrowed result whose outputs are to be here at the end of a run, and are not.
func (p *planner) awaited(job *graph.Job, result *store.Result) bool {
	return (!job.Unlisted || p.wanted != nil && p.wanted[job.Index]) && !p.Store.HoldsAll(result.Outputs)
}

// needs lists the borrowed outputs that acting on a decision reads.
func (p *planner) needs(job *graph.Job) (items []content.Item) {
	switch d := &p.decisions[job.Index]; {
	case d.state == Restore && d.borrowed:
		for _, output := range d.result.Outputs {
			items = append(items, output.Item)
		}
	case d.state == MustRun && d.err == nil:
		for _, in := range job.Inputs {
			for _, s := range in.Sources {
				if s.Job != nil && p.decisions[s.Job.Index].borrowed {
					items = append(items, p.decisions[s.Job.Index].result.Outputs[s.Output].Item)
				}
			}
		}
	}
	return items
}

// fetchEarly starts the downloads of a job that was decided in the middle of a run. Whoever reads them meets any error.
func (p *planner) fetchEarly(job *graph.Job) {
	if p.fetcher == nil {
		return
	}
	if items := p.needs(job); len(items) > 0 {
		p.early.Go(func() { _, _ = p.fetcher.All(items) })
	}
}

// share connects a run to its remote or, if it names none, lets it fetch from the one that the store has borrowed from.
func (r *run) share(ctx context.Context) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	warn := func(err error) { r.warn("%v; going on without it", err) }
	link := r.ask(ctx, warn)
	if lender := remote.URL(r.Store.Lender()); link == nil && lender == "" {
		return cancel
	} else if link == nil && r.Remote == remote.Off {
		link = remote.New(remote.Off)
	} else if link == nil {
		link = remote.New(lender)
		link.Failed = warn
	}
	r.fetcher = link.Fetcher(ctx, r.session)
	undo := r.Store.Supply(func(_ context.Context, item content.Item) error { return r.fetcher.Fetch(item) })
	r.executor = fetching{r.executor, r.planner}
	r.send(Downloading{&link.Meter})
	return func() {
		cancel()
		r.early.Wait()
		undo()
		if link.Meter.Objects.Load() > 0 {
			r.send(Notice{Text: fmt.Sprintf("downloaded %s from %s", humanize.Bytes(uint64(link.Meter.Bytes.Load())), link.URL)})
		}
	}
}

// A fetching executor downloads a task's inputs first, since a cluster's nodes see only the store.
type fetching struct {
	execute.Executor
	planner *planner
}

func (f fetching) Run(ctx context.Context, t *execute.Task) (*store.Result, error) {
	if lost, err := f.planner.fetcher.All(f.planner.needs(t.Job)); err != nil {
		return nil, err
	} else if lost != nil {
		return nil, lost
	}
	return f.Executor.Run(ctx, t)
}

// download fetches what the jobs in some states read, and keeps the results that they took from
// the remote. It reports whether something was lost, so that all must be decided again.
func (r *run) download(ctx context.Context, states ...State) (again bool, _ error) {
	if r.fetcher == nil {
		return false, nil
	}
	var items []content.Item
	for i, job := range r.Jobs {
		if !r.stopped && slices.Contains(states, r.decisions[i].state) {
			items = append(items, r.needs(job)...)
		}
	}
	lost, err := r.fetcher.All(items)
	var found []*store.Result
	for i := range r.decisions {
		d := &r.decisions[i]
		if d.borrowed && !d.kept && r.lost(d.result) == nil && (d.news || r.Store.HoldsAll(d.result.Outputs)) {
			found, d.news, d.kept = append(found, d.result), false, r.Store.HoldsAll(d.result.Outputs)
		}
	}
	return lost != nil, cmp.Or(ctx.Err(), errors.Join(err, r.fetcher.Keep(found)))
}
