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

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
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

func latestSet(proj *project.Project) []string {
	if latest := proj.History.Latest(); latest != nil {
		return latest.Set
	}
	return nil
}

func survey(ctx context.Context, proj *project.Project, library graph.Library, set []string) (*project.Pipeline, *history.Run, error) {
	pipeline, err := proj.Load(library, set)
	if err != nil {
		return nil, nil, err
	}
	run, err := plan.Survey(ctx, pipeline)
	return pipeline, run, err
}

// unreadSources are those that the pipeline needs although no job may read them: its sample sheets, and what it keeps.
func unreadSources(ctx context.Context, p *project.Pipeline) ([]history.Input, error) {
	return xslices.TryMap(slices.Concat(p.Keep, p.Sheets), func(q source.Query) (history.Input, error) {
		found, err := p.Sources.Hash(ctx, q)
		return history.Input{From: source.Below(p.Sources.Show(q.Root), q.Glob), Mode: found.Item.Mode, Digest: found.Item.Digest}, err
	})
}

// WriteLock locks the pipeline as it is now, with the --set of its latest run. All of it must be built.
func WriteLock(ctx context.Context, proj *project.Project, library graph.Library, waiting func()) (_ *lock.Lock, changed bool, _ error) {
	path := lock.Path(proj.File)
	if _, err := lock.Read(path); errors.Is(err, lock.ErrNewer) {
		return nil, false, project.Usage(err)
	}
	held, err := proj.Lock(ctx, waiting)
	if err != nil {
		return nil, false, err
	}
	defer held.Close()
	pipeline, run, err := survey(ctx, proj, library, latestSet(proj))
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
	unread, err := unreadSources(ctx, pipeline)
	if err != nil {
		return nil, false, err
	}
	l := lock.Of(run, proj.Store, unread...)
	for i, job := range l.Jobs {
		l.Jobs[i].Unlisted = unlisted[job.Name]
	}
	if err := proj.Store.Pin(proj.History.Dir, "lock", l.Roots()); err != nil {
		return nil, false, err
	}
	text := l.Encode()
	if old, _ := os.ReadFile(path); bytes.Equal(old, text) {
		return l, false, nil
	}
	return l, true, disk.ReplaceVia(filepath.Join(proj.Dir, ".draft."+filepath.Base(path)), path, text)
}
