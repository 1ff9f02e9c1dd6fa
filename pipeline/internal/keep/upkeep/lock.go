// Package upkeep proves that a project rebuilds, and looks after its store.
package upkeep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
)

// An UnbuiltError is a job that the store lacks, so that there is nothing to lock.
type UnbuiltError struct {
	Job *history.Job
	Set []string
}

func (e *UnbuiltError) Error() string {
	return fmt.Sprintf("%s is not up to date (%s)", e.Job.Name, strings.Join(e.Job.Reasons, "; "))
}

func latestSet(project *engine.Project) []string {
	if latest := project.History.Latest(); latest != nil {
		return latest.Set
	}
	return nil
}

func survey(ctx context.Context, project *engine.Project, library graph.Library, set []string) (*engine.Pipeline, *history.Run, error) {
	pipeline, err := project.Load(library, set)
	if err != nil {
		return nil, nil, err
	}
	run, err := pipeline.Survey(ctx)
	return pipeline, run, err
}

// WriteLock locks the pipeline as it is now, with the --set of its latest run. All of it must be built.
func WriteLock(ctx context.Context, project *engine.Project, library graph.Library, waiting func()) (_ *lock.Lock, changed bool, _ error) {
	path := lock.Path(project.File)
	if _, err := lock.Read(path); errors.Is(err, lock.ErrNewer) {
		return nil, false, engine.Usage(err)
	}
	held, err := project.Exclude(ctx, waiting)
	if err != nil {
		return nil, false, err
	}
	defer held.Close()
	pipeline, run, err := survey(ctx, project, library, latestSet(project))
	if err != nil {
		return nil, false, err
	}
	if i := slices.IndexFunc(run.Jobs, func(job *history.Job) bool { return !job.State.Done() }); i >= 0 {
		return nil, false, &UnbuiltError{run.Jobs[i], run.Set}
	}
	unlisted := map[string]bool{}
	for _, job := range pipeline.Jobs {
		unlisted[job.Name] = job.Unlisted
	}
	l := lock.Of(run, project.Store)
	for i, job := range l.Jobs {
		l.Jobs[i].Unlisted = unlisted[job.Name]
	}
	if err := project.Store.Pin(project.History.Dir, "lock", l.Roots()); err != nil {
		return nil, false, err
	}
	text := l.Encode()
	if old, _ := os.ReadFile(path); bytes.Equal(old, text) {
		return l, false, nil
	}
	return l, true, disk.ReplaceVia(filepath.Join(project.Dir, ".draft."+filepath.Base(path)), path, text)
}
