package upkeep

import (
	"errors"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
)

// JobsToPush lists the distinct results that references name: by default, the latest run and what the store has of the lock.
func JobsToPush(finder artifact.Finder, references []string) (jobs []remote.Job, err error) {
	seen := map[content.Digest][]remote.Job{}
	add := func(job remote.Job) {
		same := func(other remote.Job) bool { return slices.Equal(other.Outputs, job.Outputs) }
		if !job.Key.IsZero() && !slices.ContainsFunc(seen[job.Key], same) {
			jobs = append(jobs, job)
			seen[job.Key] = append(seen[job.Key], job)
		}
	}
	var locked *lock.Lock
	if len(references) == 0 {
		locked, err = lock.Read(lock.Path(finder.File))
		if err != nil {
			return nil, err
		}
		references = []string{"@"}
	}
	for _, reference := range references {
		made, err := jobsAt(finder, reference)
		if err != nil && (locked == nil || !errors.Is(err, history.ErrEmpty)) {
			return nil, err
		}
		for _, job := range made {
			add(remote.Job{Name: job.Name, Key: job.Key, Outputs: job.Outputs})
		}
	}
	for i := 0; locked != nil && i < len(locked.Jobs); i++ {
		if job := locked.Jobs[i]; finder.Store.HoldsAll(job.Outputs) {
			add(remote.Job{Name: job.Name, Key: job.Key, Outputs: job.Outputs})
		}
	}
	return jobs, nil
}

func jobsAt(finder artifact.Finder, reference string) ([]*history.Job, error) {
	name, whole := strings.CutPrefix(reference, "@")
	if !whole {
		jobs, _, err := finder.Jobs(reference)
		return jobs, err
	}
	run, err := finder.Run(name)
	if err != nil {
		return nil, err
	}
	return run.Jobs, nil
}
