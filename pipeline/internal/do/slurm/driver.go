package slurm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// A driver makes every call to Slurm, from one goroutine.
type driver struct {
	*Cluster
	session *store.Session // keeps gc from what the jobs read and make; nil until it is needed
	program string
	site    site

	batches []*batch
	orphans map[content.Digest]member // the jobs of earlier runs that no task has claimed
	ready   []*ticket
	out     []*ticket // in Slurm's hands
	stopped bool

	submitAt     time.Time
	silentSince  time.Time // since when sbatch has had no answer
	squeueFailed bool      // the last squeue failed
	looks, polls backoff
}

// A member is one job of a batch.
type member struct {
	*batch
	index int
}

// A backoff says when to ask again: soon after something happened, and then ever more rarely.
type backoff struct {
	least, most, pause time.Duration
	next               time.Time
}

func (b *backoff) due() bool { return !time.Now().Before(b.next) }

func (b *backoff) asked() {
	b.pause = min(b.most, max(b.least, b.pause*3/2))
	b.next = time.Now().Add(b.pause)
}

func (b *backoff) reset() {
	if soon := time.Now().Add(b.least); b.next.After(soon) || b.pause == 0 {
		b.next = soon
	}
	b.pause = b.least
}

const (
	tick = 50 * time.Millisecond
	// gathering is the quiet time after which the jobs that are ready go as arrays.
	gathering = 100 * time.Millisecond
	// cancelling is how long an interrupted run waits for its jobs to end, so as to remove their files.
	cancelling = 10 * time.Second
)

func newDriver(c *Cluster) *driver {
	d := &driver{
		Cluster: c, batches: readBatches(c.dir), orphans: map[content.Digest]member{},
		looks: backoff{least: 100 * time.Millisecond, most: 3 * time.Second},
		polls: backoff{least: time.Second, most: time.Minute},
	}
	for _, b := range d.batches {
		for i, key := range b.Keys {
			if disk.Exists(b.file(i, orderFile)) {
				d.orphans[key] = member{b, i}
			} else {
				b.finished++
			}
		}
	}
	return d
}

func (d *driver) drive(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for stop := d.stop; ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case t := <-d.tickets:
			d.accept(t)
		case <-stop:
			stop, d.stopped = nil, true
			d.withdraw(ctx)
		case <-ticker.C:
			if len(d.ready) > 0 && time.Now().After(d.submitAt) {
				d.submit(ctx)
			}
			if len(d.out) > 0 && (d.looks.due() || d.polls.due()) {
				d.check(ctx)
			}
		}
	}
	d.leave(context.WithoutCancel(ctx))
}

// accept takes over an earlier run's job for the same key, if there is one.
func (d *driver) accept(t *ticket) {
	orphan, found := d.orphans[t.Key.Digest]
	if !found || d.stopped {
		d.enqueue(t)
		return
	}
	delete(d.orphans, t.Key.Digest)
	d.follow(t, orphan)
	t.adopted = true
}

func (d *driver) enqueue(t *ticket) {
	if d.stopped {
		t.updates <- &verdict{err: execute.ErrWithdrawn}
		return
	}
	t.watch, d.ready = (watch{began: t.began}), append(d.ready, t)
	if d.silentSince.IsZero() {
		d.submitAt = time.Now().Add(gathering)
	}
}

func (d *driver) follow(t *ticket, m member) {
	t.member, d.out = m, append(d.out, t)
	m.open++
	d.looks.reset()
	d.polls.reset()
}

// release ends the watch on a job that has no more to do.
func (d *driver) release(t *ticket) {
	b := t.batch
	_ = disk.Remove(b.file(t.index, orderFile)) // if it stays, the next run finds the job ended
	t.batch, b.open, b.finished = nil, b.open-1, b.finished+1
	if b.finished == len(b.Keys) {
		d.discard(b)
	}
}

func (d *driver) discard(b *batch) {
	_ = disk.RemoveAll(b.dir) // or else with the session
	d.batches = slices.DeleteFunc(d.batches, func(other *batch) bool { return other == b })
}

// withdraw lets the running jobs finish, as a local run does after a failure.
func (d *driver) withdraw(ctx context.Context) {
	for _, t := range d.ready {
		t.updates <- &verdict{err: execute.ErrWithdrawn}
	}
	d.ready = nil
	d.cancel(ctx, d.awaited(), "--state=PENDING")
	d.polls.reset()
}

// leave cancels what an interrupted run waited for, and removes the batches that have ended.
func (d *driver) leave(ctx context.Context) {
	d.cancel(ctx, d.awaited())
	for _, t := range d.out {
		if t.shared() { // its batch stays, so there is nothing to wait for
			d.release(t)
		}
	}
	if len(d.out) > 0 {
		d.tell(fmt.Sprintf("cancelled %s on Slurm", terminal.Count(len(d.out), "job")), false)
	}
	for deadline := time.Now().Add(cancelling); len(d.batches) > 0; time.Sleep(d.polls.least) {
		if d.sweep(ctx) != nil || time.Now().After(deadline) || !slices.ContainsFunc(d.batches, func(b *batch) bool { return b.open > 0 }) {
			break
		}
	}
	others := map[string][]string{} // by cluster
	for _, b := range d.batches {
		if b.open == 0 && b.id != "" {
			others[b.Cluster] = append(others[b.Cluster], b.id)
		}
	}
	for cluster, ids := range others {
		line := strings.Join(onCluster(cluster, ids), " ")
		d.tell("an earlier run's jobs, which this one did not need, are still on Slurm; to end them: scancel "+line, false)
	}
	if d.session != nil {
		d.session.Detach()
	}
	if len(d.batches) == 0 {
		_ = disk.RemoveAll(d.dir) // what stays costs only space, until the next run
	}
}

// sweep discards the batches in which no job has anything left to do.
func (d *driver) sweep(ctx context.Context) error {
	statuses, err := queue(ctx, d.batches)
	if err != nil {
		return err
	}
	for _, b := range slices.Clone(d.batches) {
		busy := false
		for i := range b.Keys {
			s := statuses[member{b, i}]
			if !s.over() && (s.state == "PENDING" || !disk.Exists(b.file(i, receiptFile))) {
				busy = true
			}
		}
		if !busy {
			d.discard(b)
		}
	}
	return nil
}
