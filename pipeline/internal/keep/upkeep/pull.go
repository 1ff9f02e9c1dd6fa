package upkeep

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// PullOptions are the choices of one pull.
type PullOptions struct {
	// Unlisted downloads the outputs of jobs with publish: false too.
	Unlisted bool
	// Library expands the pipeline file, for the record.
	Library graph.Library
	// Select picks jobs of the lock. If they are all, outputs that the lock does not name are removed.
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
func Pull(ctx context.Context, p *project.Pipeline, from *remote.Remote, l *lock.Lock, options PullOptions) (pulled Pulled, _ error) {
	picked, err := pickLocked(l, options.Select)
	if err != nil {
		return pulled, project.Usage(err)
	}
	held, err := p.Lock(ctx, options.Waiting)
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
	p.Cache.DownloadFrom(ctx, from, session)
	defer p.Cache.End()
	jobs := xslices.Filter(picked, func(job lock.Job) bool { return !job.Unlisted || options.Unlisted })
	var items []content.Item
	for _, job := range jobs {
		items = append(items, store.Items(job.Outputs)...)
	}
	err = p.Cache.Ensure(ctx, items...)
	if store.IsDamage(err) { // which each job meets again below
		err = nil
	}
	if err != nil || from.Err() != nil {
		return pulled, errors.Join(err, from.Err())
	}
	err = errors.Join(pulled.restore(ctx, p, jobs), p.Cache.SaveLocked(ctx, from, l.Jobs))
	if err == nil && len(pulled.Lost) == 0 && len(picked) == len(l.Jobs) {
		pulled.Removed, err = p.Output.Prune(ctx, locked(l))
	}
	if err == nil && ctx.Err() == nil && len(pulled.Lost) < len(picked) {
		err = recordPull(p.Project, l, picked, options, pulled.Lost, started)
	}
	return pulled, errors.Join(err, p.Output.Close())
}

func (pulled *Pulled) restore(ctx context.Context, p *project.Pipeline, jobs []lock.Job) error {
	var mu sync.Mutex
	pulled.Lost = map[string]error{}
	return parallel.Each(runtime.GOMAXPROCS(0), jobs, func(job lock.Job) error {
		restored, err := restoreJob(ctx, p, job)
		mu.Lock()
		defer mu.Unlock()
		if store.IsDamage(err) {
			pulled.Lost[job.Name] = err
			return nil
		}
		if restored {
			pulled.Restored++
		}
		return err
	})
}

func restoreJob(ctx context.Context, p *project.Pipeline, job lock.Job) (restored bool, err error) {
	// Each try clears the store of one damaged output, which the next downloads.
	for range len(job.Outputs) + 1 {
		err = p.Cache.Ensure(ctx, store.Items(job.Outputs)...)
		if err != nil || job.Unlisted || p.Output.Differs(ctx, job.Name, job.Outputs) == "" {
			return false, err
		}
		err = p.Output.Publish(ctx, job.Name, job.Outputs)
		if !store.IsDamage(err) {
			break
		}
	}
	return err == nil, err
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

// pickLocked reads selectors against the names of a lock's jobs, which is all that it has of their axes.
func pickLocked(l *lock.Lock, selectors []string) ([]lock.Job, error) {
	if len(selectors) == 0 {
		return l.Jobs, nil
	}
	var matchers []func(lock.Job) bool
	for _, selector := range selectors {
		typed, err := ref.Parse(selector)
		if err != nil {
			return nil, err
		}
		matches := func(job lock.Job) bool {
			parts := strings.Split(job.Name, "/")
			lacks := func(label ref.Label) bool { return !slices.Contains(parts, label.String()) }
			return typed.Covers(job.Stage) && !slices.ContainsFunc(typed.Fixed, lacks)
		}
		if !slices.ContainsFunc(l.Jobs, matches) {
			var stages []string
			for _, job := range l.Jobs {
				stages = append(stages, job.Stage)
			}
			return nil, fmt.Errorf("the lock has no job %s%s", selector, suggest.HintOrList(selector, slices.Compact(stages)))
		}
		matchers = append(matchers, matches)
	}
	return xslices.Filter(l.Jobs, func(job lock.Job) bool {
		return slices.ContainsFunc(matchers, func(matches func(lock.Job) bool) bool { return matches(job) })
	}), nil
}
