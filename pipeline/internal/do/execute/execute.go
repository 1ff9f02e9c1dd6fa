// Package execute runs one job in a folder of its own, and stores what it made.
package execute

import (
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/parts"
	"github.com/fovea-dag/fovea/pipeline/internal/do/spare"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Task is a job whose inputs are all known.
type Task struct {
	Job   *graph.Job
	Key   key.Key
	Sight key.Sight
	Force bool // replace the key's result

	// Log is the file to write, Checkpoint the folder that outlives a failure, and Failed where a failed try's folder goes.
	Log, Checkpoint, Failed string

	Sharing Sharing

	// Previous is the key that the job last had, whose parts it may reuse.
	Previous content.Digest
	// Batches serves a command with each, and Question is set for one of its batches.
	Batches  Batches
	Question *parts.Question

	CPUs int
	GPUs []string
	// Progress and ExtraCore serve a kind; see kind.Call.
	Progress  func(done, total int)
	ExtraCore func() (release func(), ok bool)
	Warn      func(message string) // may be nil
	// Began is called when the task starts, which in a queue may be long after Run.
	Began func()
	// Computed is called when only waiting for the disk is left.
	Computed func()

	// The rest is for a task that waits in a queue.

	// Parents are the keys of the results that it reads.
	Parents []content.Digest
	// queued is set by [TaskSpec.Open].
	queued bool
}

// Retrying warns that a try has failed.
func (t *Task) Retrying(cause error) { t.Warn(cause.Error() + "; trying again") }

// An Executor runs tasks, any number at once.
type Executor interface {
	// Run tries a task as often as it allows, and returns the key's result.
	Run(ctx context.Context, t *Task) (*store.Result, error)
	// Stop makes the tasks that have not begun end with [ErrWithdrawn].
	Stop()
	// SharedDir is a folder, which may not exist yet, that all tasks can reach for as long as any runs.
	SharedDir() string
	// QueueSize is how many tasks it takes at once, whatever they ask for. It is 0 if they use this machine's resources.
	QueueSize() int
	Close()
}

// ErrWithdrawn ends a task that never began.
var ErrWithdrawn = errors.New("it was taken out of the queue")

// Local runs tasks on this machine.
type Local struct {
	Session    *store.Session
	Digests    *source.Digests
	Supervisor *Supervisor

	room room
}

// SharedDir is in the session's scratch folder.
func (l *Local) SharedDir() string { return l.Session.SharedDir() }

// Stop has nothing to do, since no task waits here.
func (*Local) Stop() {}

// QueueSize is 0.
func (*Local) QueueSize() int { return 0 }

// Close has nothing to do.
func (*Local) Close() {}

// A Failure is a job's own fault, with what is known of it.
type Failure struct {
	Err   error
	Tail  []string
	Hints []string
	Log   content.Item // in the store
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// IsStale reports that a task did not start, because an input is no longer what its key says.
func IsStale(err error) bool {
	_, changed := errors.AsType[*source.ChangedError](err)
	return changed || store.IsDamage(err)
}

// Run tries a task as often as it allows, and returns the key's result.
func (l *Local) Run(ctx context.Context, t *Task) (*store.Result, error) {
	if !t.queued { // or else it has begun, and the log has the earlier tries
		t.Began()
		if err := disk.Remove(t.Log); err != nil {
			return nil, err
		}
	}
	log, err := disk.Lock(ctx, t.Log, false, nil) // which tells `logs --follow` that more may come
	if err != nil {
		return nil, err
	}
	defer log.Close()
	for failures, alone := 0, false; ; {
		a := &attempt{Local: l, Task: t, dir: l.Session.Scratch(), log: log, batch: l.Session.NewBatch(), alone: alone}
		result, err := a.try(ctx, failures == t.Job.Retries)
		_, spoiled := errors.AsType[*spoiledError](err)
		retry, failed := errors.AsType[*retryError](err)
		switch {
		case errors.Is(err, spare.ErrUnavailable):
		case errors.Is(err, errDiskFilled):
			if alone {
				return nil, a.noRoom()
			}
			alone = true
		case spoiled:
			a.warn(err.Error())
		case failed:
			failures++
			fmt.Fprintf(log, "fovea: try %d of %d failed: %v\n", failures, t.Job.Retries+1, retry.error)
			t.Retrying(retry.error)
		default:
			return result, err
		}
	}
}
