package history

import (
	"fmt"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// Pick returns the jobs that a selector names.
func (r *Run) Pick(selector ref.Ref) ([]*Job, error) {
	return ref.Pick(selector, r.Jobs, func(job *Job) (string, []ref.Label) { return job.Stage, job.Labels })
}

// Stage finds a stage by name, or returns nil.
func (r *Run) Stage(name string) *graph.Stage {
	for _, stage := range r.Stages {
		if stage.Name == name {
			return stage
		}
	}
	return nil
}

// Output returns what a job last made at a port.
func (m Made) Output(port string) (store.Output, bool) {
	for _, output := range m.Outputs {
		if output.Port == port {
			return output, true
		}
	}
	return store.Output{}, false
}

// Resolve returns the jobs behind a reference, and the reference with its port
// chosen and, for an output of a pipeline file, with the inner stage that makes it.
func (r *Run) Resolve(target ref.Ref) ([]*Job, ref.Ref, error) {
	for {
		jobs, err := r.Pick(target)
		if err != nil {
			return nil, target, err
		}
		stage := r.Stage(target.Stage)
		if stage == nil {
			return nil, target, fmt.Errorf("run @%d has no record of the stage %s", r.ID, target.Stage)
		}
		target.Port, err = ref.ChoosePort(stage.Name, target.Port, stage.Ports, stage.Default)
		if err != nil || stage.Aliases == nil {
			return jobs, target, err
		}
		inner, err := ref.Parse(stage.Aliases[target.Port])
		if err != nil || len(inner.Stage) <= len(stage.Name) {
			return nil, target, fmt.Errorf("run @%d has no record of %s:%s", r.ID, stage.Name, target.Port)
		}
		target.Stage, target.Port, target.Fixed = inner.Stage, inner.Port, append(inner.Fixed, target.Fixed...)
	}
}

// Roots lists what the store must keep for the run to be shown. A nil run needs nothing.
func (r *Run) Roots() (roots store.Roots) {
	if r == nil {
		return roots
	}
	if !r.Sources.IsZero() {
		roots.Manifests = []content.Digest{r.Sources}
	}
	for _, job := range r.Jobs {
		if !job.Key.IsZero() {
			roots.Keys = append(roots.Keys, job.Key)
		}
		if !job.Log.Digest.IsZero() {
			roots.Items = append(roots.Items, job.Log)
		}
		for _, output := range job.Outputs { // --force may since have given the key other outputs
			roots.Items = append(roots.Items, output.Item)
		}
	}
	return roots
}
