package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/do/parts"
	"github.com/fovea-dag/fovea/pipeline/internal/do/spare"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// An attempt is one try of a task.
type attempt struct {
	*Local
	*Task
	dir   string
	log   io.Writer
	batch *store.Batch
	// inPlace lists the inputs that the job read where they lie.
	inPlace   []inPlace
	unchecked []uncheckedFolder
	// builder is nil unless an output is in parts. record describes those, or a batch's answer.
	builder *parts.Builder
	record  parts.Record

	// The rest is for a command.

	// placed holds the paths that Fovea made in its folder.
	placed      map[string]bool
	placedBytes func(size int64)
	prepared    time.Time
	tempLink    string
	// mark is that of its checkpoint.
	mark   *disk.File
	leases []lease
	// alone makes it wait until no other job has copies. mayWrite is set if one of its spares has been spoiled.
	alone, mayWrite, holdsRoom bool
}

// A retryError is a job's own failure, in a try that was not its last.
type retryError struct{ error }

// try runs the job once, and leaves nothing of its folder but what a last failure keeps.
func (a *attempt) try(ctx context.Context, last bool) (*store.Result, error) {
	defer a.clear()
	result := &store.Result{Key: a.Key.Digest, Lines: a.Key.Lines, Started: time.Now()}
	outputs, err := a.run(ctx)
	result.Outputs, result.Seconds = outputs, time.Since(result.Started).Seconds()
	_, tainted := errors.AsType[*taintedError](err)
	_, spoiled := errors.AsType[*spoiledError](err)
	switch {
	case err == nil:
		return a.commit(ctx, result)
	case tainted:
		return nil, errors.Join(err, disk.RemoveAll(a.Checkpoint))
	case spoiled:
		return nil, cmp.Or(disk.RemoveAll(a.Checkpoint), ctx.Err(), err)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case IsStale(err), errors.Is(err, spare.ErrUnavailable), errors.Is(err, errDiskFilled), errors.Is(err, ErrNoRoom),
		errors.Is(err, ErrWithdrawn):
		return nil, err
	case last || a.Job.Batched(): // whose batches have had their tries
		return nil, a.fail(ctx, err)
	}
	return nil, &retryError{err}
}

func (a *attempt) clear() {
	_ = disk.RemoveAll(a.dir) // or else with the session
	if a.tempLink != "" {
		_ = disk.RemoveAll(a.tempLink)
	}
	if a.holdsRoom {
		a.room.giveBack(1, 0)
	}
}

// warn goes to the log as well.
func (a *attempt) warn(message string) {
	fmt.Fprintln(a.log, "fovea:", message)
	if a.Warn != nil {
		a.Warn(message)
	}
}

func (a *attempt) run(ctx context.Context) (outputs []store.Output, err error) {
	run, collect := a.runKind, a.collectKind
	switch {
	case a.Job.Batched():
		run, collect = a.runBatches, a.collectParts
	case a.Job.Command != nil:
		run, collect = a.runCommand, a.collectCommand
		err = a.prepareFolder(ctx)
	}
	if a.Question != nil {
		collect = a.collectAnswer
	}
	if err == nil {
		err = a.withinTimeLimit(ctx, run)
	}
	if err == nil {
		outputs, err = collect(ctx)
	}
	// After the outputs, since one may be a link to an input.
	return outputs, cmp.Or(a.detachSpares(ctx, err != nil && ctx.Err() == nil), a.checkInPlace(context.WithoutCancel(ctx), err != nil), err)
}

func (a *attempt) withinTimeLimit(ctx context.Context, run func(context.Context) error) error {
	limit := a.Job.Resources.Time
	if limit == 0 || a.Job.Batched() { // whose limit is for each batch
		return run(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it ran past its time limit of %v; raise time, under resources", limit))
	defer cancel()
	err := run(ctx)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func addLog(ctx context.Context, log string, batch *store.Batch) (item content.Item, err error) {
	if info, err := disk.Stat(log); err != nil || info.Size == 0 {
		return item, nil //nolint:nilerr // a log that someone deleted is no reason to lose the result
	}
	item = content.Item{Name: "log", Mode: content.File}
	item.Digest, item.Size, err = batch.Copy(ctx, log)
	return item, err
}

func (a *attempt) commit(ctx context.Context, result *store.Result) (_ *store.Result, err error) {
	ctx = context.WithoutCancel(ctx) // the work is done, so keep it
	result.Log, err = addLog(ctx, a.Log, a.batch)
	if err != nil {
		return nil, err
	}
	notes := a.Sight.Notes()
	if a.Question != nil {
		clear(notes) // the job's own result will have them
	}
	result.Notes = slices.SortedFunc(maps.Keys(notes), func(a, b content.Digest) int { return slices.Compare(a[:], b[:]) })
	result.Notes, result.Rows = append(result.Notes, a.record.Notes...), a.record.Rows
	for digest, text := range notes {
		if err := a.batch.Write(digest, text); err != nil {
			return nil, err
		}
	}
	a.Computed()
	result, err = a.batch.Commit(ctx, result, a.Force)
	if err == nil && a.Job.Command != nil {
		_ = disk.RemoveAll(a.Checkpoint) // what stays costs only space, until gc
	}
	if err == nil && a.Job.Command != nil && a.Question == nil { // another batch may have failed
		_ = disk.RemoveAll(a.Failed)
	}
	if err == nil && a.builder != nil {
		a.builder.Stored()
	}
	return result, err
}

// Fail ends a log with the cause of a failure, and stores it. The log is not worth hiding the cause for.
func (l *Local) Fail(ctx context.Context, log string, cause error) *Failure {
	f := &Failure{Err: cause, Tail: tail(log)}
	Annotate(log, cause.Error())
	batch := l.Session.NewBatch()
	if item, err := addLog(ctx, log, batch); err == nil && !item.Digest.IsZero() && batch.Put(ctx) == nil {
		f.Log = item
	}
	return f
}

// fail keeps the log, and a command's folder for `debug`.
func (a *attempt) fail(ctx context.Context, cause error) error {
	f := a.Fail(ctx, a.Log, cause)
	if ofBatch, is := errors.AsType[*Failure](cause); is {
		f.Tail, f.Hints = ofBatch.Tail, ofBatch.Hints
	}
	if a.Job.Command != nil && !a.Job.Batched() {
		f.Hints = a.hints(f.Tail)
		_ = disk.Remove(a.Checkpoint) // only if it is empty
		a.removeLargeCopies()
		if disk.RemoveAll(a.Failed) == nil && disk.Rename(a.dir, a.Failed) == nil {
			_ = disk.Replace(a.Failed+"/"+keyFile, []byte(a.Key.Lines))
		}
	}
	return f
}
