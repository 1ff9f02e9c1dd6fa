package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// cancelTries is small, since the user has pressed Ctrl-C or a job has failed.
const cancelTries = 4

// awaited returns the batches with a job that this run waits for.
func (d *driver) awaited() []*batch {
	return xslices.Filter(d.batches, func(b *batch) bool { return b.open != 0 })
}

// shared reports an earlier run's batch with jobs that this run has no use for.
func (b *batch) shared() bool { return b.inherited && b.open+b.finished < len(b.Keys) }

// cancel ends the batches' jobs, except those of an earlier run that this one has no use for.
func (d *driver) cancel(ctx context.Context, batches []*batch, filters ...string) {
	err := d.tryCancel(ctx, batches, filters)
	for try := 1; try < cancelTries && err != nil && passing.MatchString(err.Error()); try++ {
		time.Sleep(time.Duration(try) * time.Second)
		err = d.tryCancel(ctx, batches, filters)
	}
	if err != nil {
		d.tell(fmt.Sprintf("some Slurm jobs were not cancelled: %v", err), true)
	}
}

// tryCancel goes by id, since a job may have been renamed. The queue has the ids that are not yet known.
func (d *driver) tryCancel(ctx context.Context, batches []*batch, filters []string) error {
	_, err := queue(ctx, xslices.Filter(batches, func(b *batch) bool { return b.id == "" }))
	ids := map[string][]string{} // by cluster
	for _, b := range batches {
		if b.id == "" {
			continue
		}
		if !b.shared() {
			ids[b.Cluster] = append(ids[b.Cluster], b.id)
			continue
		}
		for _, t := range d.out {
			if t.batch == b {
				ids[b.Cluster] = append(ids[b.Cluster], b.jobID(t.index))
			}
		}
	}
	for cluster, jobs := range ids {
		_, failed := call(ctx, cluster, "scancel", slices.Concat(filters, []string{"--quiet"}, jobs)...)
		err = errors.Join(err, failed)
	}
	return err
}
