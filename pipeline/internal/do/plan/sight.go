package plan

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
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
			} else if s.Member != "" {
				files[i].Within = output.Digest
				files[i].Item, err = p.member(ctx, s, output.Item)
			}
			if err != nil {
				return sight, err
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

// member finds one file of a folder output.
func (p *Planner) member(ctx context.Context, s graph.Source, folder content.Item) (content.Item, error) {
	if folder.Mode != content.Folder {
		return content.Item{}, fmt.Errorf("%s is a file, so it has no %s", s.Name(), s.Member)
	}
	if err := p.pipeline.Cache.Ensure(ctx, folder); err != nil {
		return content.Item{}, err
	}
	listing, err := p.pipeline.Store.Listing(folder)
	if err != nil {
		return content.Item{}, err
	}
	item, err := listing.File(s.Member)
	if err != nil {
		return item, fmt.Errorf("%s %w", s.Name(), err)
	}
	return item, nil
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
			tool, err := p.Supervisor.Tool(ctx, command, p.pipeline.Dir, c.Environment)
			p.noting.Lock()
			defer p.noting.Unlock()
			p.ToolRuns = append(p.ToolRuns, execute.ToolRun{Command: command, Environment: c.Environment, Digest: tool.Digest})
			return tool, err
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
