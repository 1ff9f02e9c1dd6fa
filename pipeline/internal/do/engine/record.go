package engine

import (
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// record adds the run to the history, unless it changed nothing and has no tag. It returns the id, or 0.
func (r *run) record(counts history.Counts) (int, error) {
	header := history.Header{
		Tag: r.Tag, Started: r.started, Seconds: time.Since(r.started).Seconds(), Select: r.RunOptions.Select, Set: r.set,
		Params: r.ParamTexts(), Counts: counts, Outcome: r.outcome(),
	}
	if ids, _ := r.History.IDs(); len(ids) > 0 && counts.Ran+counts.Failed == 0 && r.Tag == "" {
		last, err := r.History.Header(ids[len(ids)-1])
		// The latest record is judged with its own --set, which must not outlast the user's. A part does not replace the whole.
		sameSet := slices.Equal(last.Set, r.set) || len(last.Select) == 0 && len(header.Select) > 0
		if err == nil && last.Outcome == header.Outcome && sameSet {
			return 0, r.register(nil)
		}
	}
	record := &history.Run{Header: header, Stages: r.Stages, Jobs: make([]*history.Job, len(r.Jobs))}
	for i := range r.Jobs {
		record.Jobs[i] = r.recordJob(i)
	}
	if err := r.History.Append(record); err != nil {
		return 0, err
	}
	return record.ID, r.register(record)
}

func (r *run) recordJob(i int) *history.Job {
	job, o, d := r.Jobs[i], r.outcomes[i], &r.decisions[i]
	record := &history.Job{Name: job.Name, Stage: job.Stage.Name, Labels: job.Labels, State: o.State, Reasons: o.Reasons}
	if r.current(i) {
		record.Made, record.Log, record.Seconds = d.made(), d.result.Log, d.result.Seconds
	} else if last := r.previous().Job(job.Name); last != nil {
		record.Inherit(last, r.previous().Header)
		if o.State == history.Untouched {
			record.Error = last.Error
		}
	}
	if o.State.Done() && !r.current(i) { // in a pass that was then given up
		record.State = history.Skipped
	}
	if record.State.Unfinished() {
		record.Tried = key.Of(job, key.Sight{Code: d.sight.Code, Tools: d.sight.Tools}).Lines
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
func (r *run) outcome() content.Digest {
	hash, text := sha256.New(), []byte{}
	for i, job := range r.Jobs {
		var made history.Made
		trouble := r.outcomes[i].State.Unfinished()
		if r.current(i) {
			made = r.decisions[i].made()
		} else if last := r.previous().Job(job.Name); last != nil {
			made, trouble = last.Made, trouble || last.Error != ""
		}
		if text = append(append(append(text[:0], 0), job.Name...), made.Key[:]...); trouble {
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
	for _, stage := range r.Stages {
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
		if r.Store.Registered(r.History.Dir) {
			return nil
		}
		if record = r.History.Latest(); record == nil {
			return nil
		}
	}
	roots := record.Roots()
	r.saveKeys(roots.Keys)
	return r.Store.Register(r.History.Dir, record.Started, record.Tag, roots)
}
