package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// A watch is what the driver knows of a ticket's job.
type watch struct {
	member
	status
	receipt *execute.Receipt
	began   bool
	// adopted is set for an earlier run's job, until it is seen at work or waiting. If it never is, it is submitted again.
	adopted bool
	missed  bool      // it was missing from the queue, and its order is removed
	ended   time.Time // when it was first known to be over
}

// How long a node's files may take to show here. NFS remembers for up to a minute that a file is not there.
const (
	lagOfSuccess = 90 * time.Second
	lagOfFailure = 5 * time.Second
)

// check learns of successes from files, which costs Slurm nothing, and of all else from the queue.
func (d *driver) check(ctx context.Context) {
	if d.polls.due() {
		d.poll(ctx)
	}
	d.looks.asked()
	files := map[*batch]map[string]bool{}
	waited := 0
	for _, t := range d.out {
		if files[t.batch] == nil {
			files[t.batch] = list(t.dir)
		}
		ended := t.missed || t.over() || t.state == "COMPLETING" || files[t.batch][strconv.Itoa(t.index)+receiptFile]
		if t.adopted && !ended && !d.outdated(ctx, t) {
			t.adopted, waited = false, waited+1
		}
		d.look(t, files[t.batch])
		v, again := d.outcome(ctx, t)
		if v == nil && !again {
			continue
		}
		d.looks.reset()
		if t.receipt != nil && t.Warn != nil {
			for _, warning := range t.receipt.Warnings {
				t.Warn(warning)
			}
		}
		d.release(t)
		if again {
			d.enqueue(t)
		} else {
			t.updates <- v
		}
	}
	d.out = slices.DeleteFunc(d.out, func(t *ticket) bool { return t.batch == nil })
	if waited > 0 {
		d.tell(fmt.Sprintf("waiting for %s that an earlier run submitted", terminal.Count(waited, "job")), false)
	}
}

func list(dir string) map[string]bool {
	entries, _ := os.ReadDir(dir) // if that lasts, the queue tells what became of the jobs
	names := make(map[string]bool, len(entries))
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return names
}

// outdated cancels an earlier run's job that still waits, if its resources have been edited since: it may wait for ever.
func (d *driver) outdated(ctx context.Context, t *ticket) bool {
	if t.state != "PENDING" || slices.Equal(t.Flags, t.flags) {
		return false
	}
	// The next poll shows whether this worked.
	_, _ = call(ctx, t.Cluster, "scancel", "--quiet", "--state=PENDING", t.jobID(t.index))
	t.status = status{}
	d.polls.reset()
	return true
}

func (d *driver) look(t *ticket, files map[string]bool) {
	name := strconv.Itoa(t.index)
	if !t.began && !t.adopted && files[name+outputFile] {
		t.began = true
		t.updates <- nil
	}
	var receipt execute.Receipt
	if !files[name+receiptFile] || disk.LoadValue(t.file(t.index, receiptFile), &receipt) != nil {
		t.receipt = nil
		return
	}
	if t.receipt == nil && receipt.Result == nil {
		d.polls.reset()
	}
	t.receipt = &receipt
}

func (d *driver) poll(ctx context.Context) {
	statuses, err := queue(ctx, d.batches)
	d.polls.asked()
	if err != nil && !d.squeueFailed && ctx.Err() == nil {
		d.tell(fmt.Sprintf("%v; still waiting for the jobs", err), true)
	}
	d.squeueFailed = err != nil
	if d.squeueFailed {
		return
	}
	forgotten := map[string][]*ticket{} // by cluster
	for _, t := range d.out {
		s, listed := statuses[t.member]
		switch {
		case !t.ended.IsZero():
		case listed:
			t.status = s
			if s.over() {
				t.ended = time.Now()
			}
			d.explainWait(t)
		case !t.missed:
			t.missed = disk.Remove(t.file(t.index, orderFile)) == nil
			d.polls.reset()
		default:
			t.state, t.ended = "", time.Now()
			if !t.adopted {
				forgotten[t.Cluster] = append(forgotten[t.Cluster], t)
			}
		}
	}
	for cluster, tickets := range forgotten {
		askAccounting(ctx, cluster, tickets)
	}
}

func askAccounting(ctx context.Context, cluster string, tickets []*ticket) {
	ids := make([]string, len(tickets))
	for i, t := range tickets {
		ids[i] = t.jobID(t.index)
	}
	known := accounts(ctx, cluster, ids)
	for i, t := range tickets {
		t.status = cmp.Or(known[ids[i]], t.status)
	}
}

// explainWait passes on a reason that is more than other jobs being ahead, since some never end.
func (d *driver) explainWait(t *ticket) {
	usual := slices.Contains([]string{"", "None", "Priority", "Resources"}, t.reason) || strings.HasPrefix(t.reason, "Nodes required")
	if t.state == "PENDING" && !usual && !t.told[t.reason] {
		t.told[t.reason] = true
		d.tell(fmt.Sprintf("%s waits as Slurm job %s: %s", t.Job.Stage.Name, t.batch.id, t.reason), false)
	}
}

// outcome returns nothing while a job's fate is open. A failure waits for Slurm's word, which may name its true cause.
func (d *driver) outcome(ctx context.Context, t *ticket) (_ *verdict, again bool) {
	succeeded := t.receipt != nil && t.receipt.Result != nil
	if (succeeded || !t.ended.IsZero()) && !t.Force || succeeded && !t.adopted {
		// This also finds the result of a worker that was killed before it could leave a receipt.
		result, _ := d.local.Session.Hit(t.Key.Digest)
		if result != nil && (!t.Force || !result.Started.Before(t.receipt.Result.Started)) {
			return &verdict{result: result}, false
		}
	}
	switch waited := time.Since(t.ended); {
	case t.ended.IsZero():
		return nil, false
	case t.adopted:
		return nil, true
	case d.stopped && !t.began && t.receipt == nil && (t.state == "CANCELLED" || t.state == ""):
		return &verdict{err: execute.ErrWithdrawn}, false
	case (succeeded || t.state == "COMPLETED") && waited < lagOfSuccess,
		t.receipt == nil && endings[t.state] == "" && waited < lagOfFailure:
		return nil, false
	}
	return &verdict{err: d.failure(ctx, t)}, false
}

// failure says why a job that has ended left no result.
func (d *driver) failure(ctx context.Context, t *ticket) error {
	text, unread := os.ReadFile(t.file(t.index, outputFile))
	output := strings.TrimSpace(string(text))
	cause := cmp.Or(endings[t.state], endings[lastWords(output)])
	switch {
	case cause != "":
	case t.receipt != nil && t.receipt.Result != nil:
		cause = "it finished, but its result is not in the store"
	case t.receipt != nil && t.receipt.Error == execute.ErrTerminated.Error():
		cause = t.receipt.Error
	case t.receipt != nil:
		_, err := d.local.Unpack(*t.receipt)
		return err
	case unread != nil && t.state == "":
		cause = "it left the queue without starting, as happens when it is cancelled from outside"
	case unread != nil:
		cause = "it wrote nothing to " + d.project.Store + "; the store must be on a file system that the nodes share"
	default:
		cause = "it ended without a word, as happens when it is killed or its node is lost"
		if output != "" {
			cause = "Fovea crashed or did not start on its node"
			execute.Annotate(t.log, output)
		}
	}
	where := "Slurm job " + t.jobID(t.index) + t.ofCluster()
	if t.node != "" {
		where += " on " + t.node
	}
	return d.local.Fail(ctx, t.log, errors.New(cause+" ("+where+")"))
}
