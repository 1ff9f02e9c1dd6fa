// Package slurm runs tasks as Slurm jobs, through a store on a shared file system.
//
// The driver, which is the process of `fovea run`, may be killed at any moment. No job is then lost or doubled, since:
//  1. A batch's record is written before sbatch is called, and has the name and folder by which the next driver finds it.
//  2. A job does nothing without its order, and the order is removed before its task is submitted again.
//  3. A job is taken for gone only if it is missing from the queue after its order was removed.
//  4. A worker stores its own result.
package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// defaultQueueSize is how many jobs are in the queue at once without -j: half of what a whole cluster holds by default.
const defaultQueueSize = 5000

// projectPaths are what a worker needs beside its task.
type projectPaths struct{ File, Store, Digests string }

// A Cluster is an [execute.Executor]. Its caller holds the project's lock.
type Cluster struct {
	project   projectPaths
	queueSize int
	local     *execute.Local
	tell      func(text string, warning bool)
	name      string // of the persistent session, whose folder has the batches, the logs and the program
	dir       string

	tickets  chan *ticket
	stop     chan struct{}
	close    func()
	stopOnce sync.Once
}

// A ticket is one try of a task.
type ticket struct {
	*execute.Task
	flags []string
	log   string
	first bool
	// updates has nil when the job starts, and then the verdict.
	updates chan *verdict

	watch
}

type verdict struct {
	result *store.Result
	err    error
}

// Open calls nothing of Slurm's until there is a task. When ctx ends, the jobs that were submitted or awaited are cancelled.
// A queueSize of 0 is the default.
func Open(ctx context.Context, p *project.Project, queueSize int, local *execute.Local, tell func(text string, warning bool)) *Cluster {
	c := &Cluster{
		project: projectPaths{p.File, p.Store.Dir, p.DigestsFile()}, queueSize: cmp.Or(queueSize, defaultQueueSize),
		local: local, tell: tell, tickets: make(chan *ticket), stop: make(chan struct{}),
	}
	c.name = "slurm-" + content.Of([]byte(p.File)).Short()
	c.dir = local.Session.PersistentDir(c.name)
	ctx, cancel := context.WithCancel(ctx)
	var driving sync.WaitGroup
	driving.Go(func() { newDriver(c).drive(ctx) })
	c.close = func() {
		cancel()
		driving.Wait()
	}
	return c
}

// Close removes all that no job needs any more.
func (c *Cluster) Close() { c.close() }

// QueueSize is the most jobs that are in Slurm's queue at once.
func (c *Cluster) QueueSize() int { return c.queueSize }

// SharedDir outlives a driver that is killed, as the jobs do.
func (c *Cluster) SharedDir() string { return filepath.Join(c.dir, "shared") }

// Stop cancels the jobs that still wait in the queue.
func (c *Cluster) Stop() { c.stopOnce.Do(func() { close(c.stop) }) }

// Run makes each try a Slurm job of its own, with the whole time limit, and perhaps another node.
func (c *Cluster) Run(ctx context.Context, task *execute.Task) (*store.Result, error) {
	flags, err := flagsFor(task.Job.Resources)
	if err != nil {
		return nil, err
	}
	// The log is by key, since a killed driver's job may have this one's name and another key.
	log := filepath.Join(c.dir, task.Key.Digest.String()[:32]+".log")
	if err := errors.Join(disk.Remove(task.Log), disk.Symlink(log, task.Log)); err != nil {
		return nil, err
	}
	defer keepLog(context.WithoutCancel(ctx), log, task.Log)
	began := sync.OnceFunc(task.Began)
	var last error
	for try := 0; ; try++ {
		v := c.await(ctx, &ticket{Task: task, flags: flags, log: log, first: try == 0, updates: make(chan *verdict, 2)}, began)
		if last != nil && errors.Is(v.err, execute.ErrWithdrawn) {
			return nil, last
		}
		if _, failed := errors.AsType[*execute.Failure](v.err); !failed || try == task.Job.Retries {
			return v.result, v.err
		}
		last = v.err
		execute.Annotate(log, fmt.Sprintf("try %d of %d failed", try+1, task.Job.Retries+1))
		task.Retrying(last)
	}
}

func (c *Cluster) await(ctx context.Context, t *ticket, began func()) verdict {
	for tickets := c.tickets; ; {
		select {
		case tickets <- t:
			tickets = nil
		case v := <-t.updates:
			if v != nil {
				return *v
			}
			began()
		case <-ctx.Done():
			return verdict{err: ctx.Err()}
		}
	}
}

// keepLog puts a copy in the place of the link, since the cluster's folder will go. The store has the log too.
func keepLog(ctx context.Context, log, link string) {
	if _, _, err := disk.Copy(ctx, log, link+".tmp", 0o666); err != nil || disk.Rename(link+".tmp", link) != nil {
		_ = disk.Remove(link)
	}
}
