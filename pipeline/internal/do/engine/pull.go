package engine

import (
	"context"
	"errors"
	"path"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// PullOptions are the choices of one pull.
type PullOptions struct {
	// Jobs are those of the lock that are wanted. If they are all, outputs that the lock does not name are removed.
	Jobs []lock.Job
	// Unlisted downloads the outputs of jobs with publish: false too.
	Unlisted bool
	// Library expands the pipeline file, for the record.
	Library graph.Library
	// Select is the selectors that picked Jobs.
	Select  []string
	Waiting func()
}

// Pulled is what a pull did.
type Pulled struct {
	Restored, Removed int
	// Lost says of each job that could not be restored what is wrong.
	Lost map[string]error
}

// Pull makes the output folder what a lock says, and records that as a run. Sources and tools may be absent.
func (p *Pipeline) Pull(ctx context.Context, from *remote.Remote, l *lock.Lock, options PullOptions) (pulled Pulled, _ error) {
	held, err := p.Exclude(ctx, options.Waiting)
	if err != nil {
		return pulled, err
	}
	defer held.Close()
	started := time.Now()
	session, err := p.Store.Begin(ctx)
	if err != nil {
		return pulled, err
	}
	defer session.End()
	if err := errors.Join(p.Output.Claim(ctx, p.File), p.Store.Pin(p.History.Dir, "lock", l.Roots())); err != nil {
		return pulled, err
	}
	defer p.Sources.Digests.Save()
	fetcher := from.Fetcher(ctx, session)
	defer p.Store.Supply(func(_ context.Context, item content.Item) error { return fetcher.Fetch(item) })()
	jobs := slices.DeleteFunc(slices.Clone(options.Jobs), func(job lock.Job) bool { return job.Unlisted && !options.Unlisted })
	var items []content.Item
	for _, job := range jobs {
		for _, output := range job.Outputs {
			items = append(items, output.Item)
		}
	}
	if _, err := fetcher.All(items); err != nil || from.Err() != nil {
		return pulled, errors.Join(err, from.Err())
	}
	err = errors.Join(p.restore(ctx, jobs, fetcher, &pulled), fetcher.Keep(p.records(ctx, from, l.Jobs)))
	if err == nil && len(pulled.Lost) == 0 && len(options.Jobs) == len(l.Jobs) {
		pulled.Removed, err = p.Output.Prune(ctx, locked(l))
	}
	if err == nil && ctx.Err() == nil && len(pulled.Lost) < len(options.Jobs) {
		err = p.recordPull(l, options, pulled.Lost, started)
	}
	return pulled, errors.Join(err, p.Output.Close())
}

func (p *Pipeline) restore(ctx context.Context, jobs []lock.Job, fetcher *remote.Fetcher, pulled *Pulled) error {
	var group errgroup.Group
	var mu sync.Mutex
	pulled.Lost = map[string]error{}
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, job := range jobs {
		group.Go(func() (err error) {
			for i := 0; err == nil && i < len(job.Outputs); i++ {
				err = fetcher.Fetch(job.Outputs[i].Item)
			}
			differs := err == nil && !job.Unlisted && p.Output.Differs(ctx, job.Name, job.Outputs) != ""
			// Each try clears the store of one damaged output, which the next downloads.
			for try := 0; differs && (try == 0 || store.IsDamage(err) && try <= len(job.Outputs)); try++ {
				err = p.Output.Publish(ctx, job.Name, job.Outputs)
			}
			mu.Lock()
			defer mu.Unlock()
			if store.IsDamage(err) {
				pulled.Lost[job.Name], err = err, nil
			} else if differs && err == nil {
				pulled.Restored++
			}
			return err
		})
	}
	return group.Wait()
}

// records finds the remote's results for the locked jobs that the store lacks. With them, a later run has nothing to do.
func (p *Pipeline) records(ctx context.Context, from *remote.Remote, jobs []lock.Job) (found []*store.Result) {
	lookups, answers := from.Lookups(ctx), make([]func() (*store.Result, error), len(jobs))
	for i, job := range jobs {
		if own, _ := p.Store.Hit(job.Key); own == nil {
			answers[i] = lookups.Ask(job.Key)
		}
	}
	for i, answer := range answers {
		if answer == nil {
			continue
		}
		if result, _ := answer(); result != nil && slices.Equal(result.Outputs, jobs[i].Outputs) {
			found = append(found, result)
		}
	}
	return found
}

// locked tells the published paths that a lock names.
func locked(l *lock.Lock) func(name string) bool {
	outputs := map[string]bool{}
	for _, job := range l.Jobs {
		for _, output := range job.Outputs {
			outputs[job.Name+"/"+output.Name] = !job.Unlisted
		}
	}
	return func(name string) bool {
		for name != "." && !outputs[name] {
			name = path.Dir(name)
		}
		return name != "."
	}
}
