package engine

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
)

// Debug calls use with a shell in the folder of one command's job.
func Debug(ctx context.Context, p *project.Pipeline, selector string, use func(shell *exec.Cmd, failedBefore bool) error) error {
	planner, err := plan.New(p, []string{selector}, false)
	if err != nil {
		return err
	}
	defer planner.Close()
	if err := planner.Plan(ctx); err != nil {
		return err
	}
	job, err := pickCommand(p, selector)
	if err != nil {
		return project.Usage(err)
	}
	d := planner.Decisions[job.Index]
	if d.Err != nil {
		return d.Err
	}
	if d.State == plan.Maybe && !d.Twin {
		return fmt.Errorf("the inputs of %s are not up to date; build them with: fovea run %s", job.Name, d.After[0].Name)
	}
	d.State = plan.MustRun // so that it reads its inputs, even if it is cached
	if err := p.Cache.Ensure(ctx, d.Reads()...); err != nil {
		return err
	}
	session, err := p.BeginSession(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	task, gpus := newTask(p, job, &d), visibleGPUs()
	task.CPUs, task.GPUs = min(job.Resources.CPUs, runtime.GOMAXPROCS(0)), gpus[:min(job.Resources.GPUs, len(gpus))]
	local := &execute.Local{Session: session, Digests: p.Sources.Digests}
	return local.Shell(ctx, task, use)
}

func pickCommand(p *project.Pipeline, selector string) (*graph.Job, error) {
	jobs, err := p.Pick(selector)
	switch {
	case err != nil:
		return nil, err
	case len(jobs) == 0:
		return nil, fmt.Errorf("%s has no jobs, since one of its axes has no points", selector)
	case len(jobs) > 1:
		return nil, fmt.Errorf("%s is %d jobs; name one, such as %s", selector, len(jobs), jobs[0].Name)
	case jobs[0].Command == nil:
		return nil, fmt.Errorf("%s is the kind %s, which has no folder or shell; see fovea logs %[1]s, and fovea show for its inputs",
			jobs[0].Name, jobs[0].Kind.Name)
	}
	return jobs[0], nil
}
