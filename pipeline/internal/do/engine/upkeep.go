package engine

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/publish"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// Survey decides all jobs without running any. The run that it returns is in no history: jobs that the
// store has are cached, and the others are skipped, with their keys if those are known.
func (p *Pipeline) Survey(ctx context.Context) (*history.Run, error) {
	planner, err := p.newPlanner(nil, false)
	if err != nil {
		return nil, err
	}
	defer planner.supervisor.Close()
	if err := planner.plan(ctx); err != nil {
		return nil, err
	}
	run := &history.Run{Header: history.Header{Set: p.set}}
	for i, job := range p.Jobs {
		d := &planner.decisions[i]
		record := &history.Job{Name: job.Name, Stage: job.Stage.Name, State: history.Skipped, Made: history.Made{Key: d.key.Digest}}
		if d.result != nil {
			record.State, record.Made = history.Cached, d.made()
		} else if d.state == MustRun {
			record.Reasons = planner.reasons(job)
		}
		run.Jobs = append(run.Jobs, record)
	}
	return run, nil
}

// Rebuild runs jobs from nothing, in a store and history that last until use returns. It publishes nothing.
func (p *Pipeline) Rebuild(ctx context.Context, options RunOptions, use func(*history.Run, *store.Store) error) error {
	if _, _, err := p.Select(options.Select); err != nil {
		return Usage(err)
	}
	if err := p.format.Mark(); err != nil {
		return err
	}
	// In a session, it has the store's room, and is cleared after a crash.
	session, err := p.Store.Begin(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	project, scratch := *p.Project, *p
	scratch.Project, project.state = &project, session.Scratch()
	project.History.Dir = filepath.Join(project.state, "history")
	if project.Store, err = store.Open(session.Scratch()); err != nil {
		return err
	}
	scratch.Remote, scratch.Output = "", publish.New(session.Scratch(), "", project.state, project.Store, p.Sources.Digests)
	for _, job := range p.Jobs {
		job.Unlisted = true
	}
	if _, err := scratch.Run(ctx, options); err != nil {
		return err
	}
	run, err := project.History.Find("")
	if err != nil {
		return fmt.Errorf("the rebuild: %w", err)
	}
	return use(run, project.Store)
}

// Exclude keeps runs of the pipeline out until the file is closed.
func (p *Project) Exclude(ctx context.Context, waiting func()) (*disk.File, error) {
	if err := p.format.Mark(); err != nil {
		return nil, err
	}
	return disk.Lock(ctx, p.lockFile(), false, waiting)
}

// FileOf is the pipeline file whose records are in a folder.
func FileOf(historyDir string) string {
	state := filepath.Dir(historyDir)
	return filepath.Join(state, "../../..", filepath.Base(state))
}

// FailedDir is where the folder of a job's last failed try is kept.
func (p *Project) FailedDir(job string) string { return p.Store.FailedDir(p.File + "\x00" + job) }

// Checkpoint is the folder that outlives a failed try of a key.
func (p *Project) Checkpoint(key content.Digest) string {
	return filepath.Join(p.CheckpointsDir(), key.String()[:32])
}

// Published lists the files that Fovea has put in the project's output folders.
func (p *Project) Published() content.Listing { return publish.Files(p.state) }
