package plan

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// unfinishedParents lists those whose outputs are not yet known.
func (p *Planner) unfinishedParents(job *graph.Job) (parents []*graph.Job) {
	for parent := range job.Parents {
		if p.Decisions[parent.Index].Result == nil {
			parents = append(parents, parent)
		}
	}
	return parents
}

// see gathers what a job would see, less the ports that wait for an unfinished parent.
func (p *Planner) see(ctx context.Context, job *graph.Job) (sight key.Sight, err error) {
	if job.Command != nil {
		sight.Tools, err = p.runTools(ctx, job.Command)
	}
	if err != nil {
		return sight, err
	}
	sight.Ports = make([]key.Port, 0, len(job.Inputs))
	for _, in := range job.Inputs {
		files, known := make([]key.Placed, len(in.Sources)), true
		for i, s := range in.Sources {
			if s.Job == nil {
				found, err := p.pipeline.Sources.Hash(ctx, *s.Query)
				if err != nil {
					return sight, err
				}
				files[i] = key.Placed{Item: found.Item, Found: found, Origin: found.Shown}
				continue
			}
			result := p.Decisions[s.Job.Index].Result
			if result == nil {
				known = false
				continue
			}
			output, _ := history.Made{Outputs: result.Outputs}.Output(s.Job.Outputs[s.Output].Port)
			files[i] = key.Placed{Item: output.Item, Origin: p.pipeline.Origin(s)}
			if s.File != nil {
				files[i].Item, files[i].Within = *s.File, output.Digest
			}
		}
		if known {
			sight.Ports = append(sight.Ports, key.See(job, in, files))
		}
	}
	sight.Large = job.Command != nil && key.IsLarge(sight.Ports, p.pipeline.Cache.LargestFile)
	sight.Code, err = p.identities.Of(job, sight.Ports)
	return sight, err
}

// runTools runs, side by side, those of a command's tools that have not yet run in the same environment.
func (p *Planner) runTools(ctx context.Context, c *graph.Command) ([]key.Tool, error) {
	if len(c.Tools) == 0 {
		return nil, nil
	}
	environment := fmt.Sprintf("%q%q%q", c.Shell, c.Env, c.PassEnv)
	runs := make([]func() (key.Tool, error), len(c.Tools))
	for i, command := range c.Tools {
		run, started := p.tools.LoadOrStore(environment+command, sync.OnceValues(func() (key.Tool, error) {
			return p.Supervisor.Tool(ctx, command, p.pipeline.Dir, c.Environment)
		}))
		runs[i] = run.(func() (key.Tool, error))
		if !started {
			go runs[i]() //nolint:errcheck // the call below gets the same answer
		}
	}
	tools := make([]key.Tool, len(runs))
	var failure error
	for i, run := range runs {
		tool, err := run()
		tools[i], failure = tool, cmp.Or(failure, err)
	}
	return tools, failure
}
