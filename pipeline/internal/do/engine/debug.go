package engine

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"

	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
)

// Debug calls use with a shell in the folder of one command's job.
func (p *Pipeline) Debug(ctx context.Context, selector string, use func(shell *exec.Cmd, failedBefore bool) error) error {
	jobs, err := p.Pick(selector)
	switch {
	case err != nil:
		return Usage(err)
	case len(jobs) > 1:
		return Usage(fmt.Errorf("%s is %d jobs; name one, such as %s", selector, len(jobs), jobs[0].Name))
	case jobs[0].Command == nil:
		return Usage(fmt.Errorf("%s is the kind %s, which has no folder or shell; see fovea logs %[1]s, and fovea show for its inputs", jobs[0].Name, jobs[0].Kind.Name))
	}
	job := jobs[0]
	planner, err := p.newPlanner([]string{job.Name}, false)
	if err != nil {
		return err
	}
	defer planner.supervisor.Close()
	if err := planner.plan(ctx); err != nil {
		return err
	}
	if d := planner.decisions[job.Index]; d.err != nil {
		return d.err
	} else if d.state == Maybe && !d.twin {
		return fmt.Errorf("the inputs of %s are not up to date; build them with: fovea run %s", job.Name, d.after[0].Name)
	}
	if err := p.format.Mark(); err != nil {
		return err
	}
	session, err := p.Store.Begin(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	task, gpus := planner.task(job), visibleGPUs()
	task.CPUs, task.GPUs = min(job.Resources.CPUs, runtime.GOMAXPROCS(0)), gpus[:min(job.Resources.GPUs, len(gpus))]
	local := &execute.Local{Session: session, Digests: p.Sources.Digests}
	return local.Shell(ctx, task, use)
}
