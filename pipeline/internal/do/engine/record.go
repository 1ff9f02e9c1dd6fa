package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// record adds the run to the history, unless it changed nothing and has no tag. It returns the id, or 0.
func (r *run) record(ctx context.Context, counts history.Counts) (int, error) {
	kept := r.keptForPending()
	header := history.Header{
		Tag: r.options.Tag, Started: r.started, Seconds: time.Since(r.started).Seconds(),
		Select: r.options.Select, Set: r.pipeline.Set, Params: r.pipeline.ParamTexts(), Counts: counts, Outcome: r.outcome(kept),
		From: r.pipeline.SetFrom(),
	}
	if counts.Ran+counts.Failed == 0 && r.options.Tag == "" {
		last, found := r.pipeline.History.LastHeader()
		// The latest record is judged with its own --set, which must not outlast the user's. A part does not replace the whole.
		sameSet := slices.Equal(last.Set, r.pipeline.Set) || len(last.Select) == 0 && len(header.Select) > 0
		if found && last.Outcome == header.Outcome && sameSet && r.hasKept(ctx, last) {
			return 0, r.register(nil)
		}
	}
	if !r.triedToKeep {
		r.keepSources(ctx)
	}
	header.Sources, header.Commit = r.kept, r.commit
	record := &history.Run{Header: header, Stages: r.pipeline.Stages, Jobs: make([]*history.Job, 0, len(r.pipeline.Jobs))}
	for i := range r.pipeline.Jobs {
		if earlier, has := kept[i]; has {
			record.Jobs = append(record.Jobs, earlier...)
		} else {
			record.Jobs = append(record.Jobs, r.recordJob(i))
		}
	}
	if err := r.pipeline.History.Append(record); err != nil {
		return 0, err
	}
	return record.ID, r.register(record)
}

// keptForPending gives a pending job the last records of those that it stands for, so that they can be shown and gc leaves them.
func (r *run) keptForPending() map[int][]*history.Job {
	kept, taken := map[int][]*history.Job{}, map[string]bool{}
	latest := sync.OnceValue(r.pipeline.History.Latest)
	for i, job := range r.pipeline.Jobs {
		if !job.Pending || latest() == nil {
			continue
		}
		for _, last := range latest().Jobs {
			elsewhere := func(l ref.Label) bool { return !slices.Contains(last.Labels, l) }
			if last.Stage != job.Stage.Name || last.Key.IsZero() || taken[last.Name] || slices.ContainsFunc(job.Labels, elsewhere) {
				continue
			}
			record := &history.Job{Name: last.Name, Stage: last.Stage, Labels: last.Labels, State: r.outcomes[i].State}
			record.Inherit(last, latest().Header)
			if record.State == history.Untouched {
				record.Error = last.Error
			}
			kept[i], taken[last.Name] = append(kept[i], record), true
		}
	}
	return kept
}

// last is what the latest record says of a job, or nil.
func (r *run) last(job *graph.Job) *history.Job { return r.planner.Previous().Job(job.Name) }

func (r *run) recordJob(i int) *history.Job {
	job, o, d := r.pipeline.Jobs[i], r.outcomes[i], &r.planner.Decisions[i]
	record := &history.Job{Name: job.Name, Stage: job.Stage.Name, Labels: job.Labels, State: o.State, Reasons: o.Reasons}
	if r.current(i) {
		record.Made, record.Log, record.Seconds = d.Made(), d.Result.Log, d.Result.Seconds
	} else if r.last(job) != nil {
		record.Inherit(r.last(job), r.planner.Previous().Header)
		if o.State == history.Untouched {
			record.Error = r.last(job).Error
		}
	}
	if o.State.Done() && !r.current(i) { // in a pass that was then given up
		record.State = history.Skipped
	}
	if record.State.Unfinished() && !job.Pending {
		record.Tried = key.Of(job, key.Sight{Code: d.Sight.Code, Tools: d.Sight.Tools}).Lines
	}
	if !o.Started.IsZero() {
		record.Start, record.Seconds = o.Started.Sub(r.started).Seconds(), o.Took.Seconds()
	}
	if o.Err != nil {
		record.Error, record.Log = o.Err.Error(), content.Item{}
		if failure, is := errors.AsType[*execute.Failure](o.Err); is {
			record.Log = failure.Log
		}
	}
	return record
}

// outcome hashes each job's name, result and sources' names, and whether it is in error.
func (r *run) outcome(kept map[int][]*history.Job) content.Digest {
	hash, text := sha256.New(), []byte{}
	add := func(name string, made history.Made, trouble bool) {
		text = append(append(append(text[:0], 0), name...), made.Key[:]...)
		if trouble {
			text = append(text, 1)
		}
		for _, in := range made.Inputs {
			text = append(text, in.From...)
		}
		for _, output := range made.Outputs {
			text = append(text, output.Digest[:]...)
		}
		hash.Write(text)
	}
	for i, job := range r.pipeline.Jobs {
		trouble := r.outcomes[i].State.Unfinished()
		switch {
		case kept[i] != nil:
			for _, last := range kept[i] {
				add(last.Name, last.Made, trouble || last.Error != "")
			}
		case r.current(i):
			add(job.Name, r.planner.Decisions[i].Made(), trouble)
		case r.last(job) != nil:
			add(job.Name, r.last(job).Made, trouble || r.last(job).Error != "")
		default:
			add(job.Name, history.Made{}, trouble)
		}
	}
	for _, stage := range r.pipeline.Stages {
		for _, port := range stage.Ports {
			text = append(append(text[:0], port...), stage.Aliases[port]...)
			hash.Write(text)
		}
	}
	return content.Digest(hash.Sum(nil))
}

// register tells the store what this project needs of it. A nil record means that the latest still holds.
func (r *run) register(record *history.Run) error {
	if record == nil {
		if r.pipeline.Store.Registered(r.pipeline.History.Dir) {
			return nil
		}
		record = r.pipeline.History.Latest()
		if record == nil {
			return nil
		}
	}
	return r.pipeline.Store.Register(r.pipeline.History.Dir, record.Started, record.Tag, record.Roots())
}
