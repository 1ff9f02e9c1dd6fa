package report

import (
	"cmp"
	"fmt"

	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/view"
)

type diagram struct {
	view.Diagram
	ID, Name string
}

func (b *builder) addGraphs() {
	jobs := make([]artifact.Vertex, len(b.Run.Jobs))
	var planned map[string][]string
	for i, record := range b.Run.Jobs {
		jobs[i] = artifact.Recorded(record)
		if record.Key.IsZero() {
			if planned == nil {
				planned = b.plannedInputs()
			}
			jobs[i].From = planned[record.Name]
		}
	}
	b.studies = []string{""}
	for _, stage := range b.Run.Stages {
		if stage.Aliases != nil && len(b.studies) < 24 {
			b.studies = append(b.studies, stage.Name)
		}
	}
	for i, study := range b.studies {
		layers := view.Layers(artifact.Outline(b.Run.Stages, jobs, study), study)
		b.Graphs = append(b.Graphs, diagram{layers, fmt.Sprint("g", i), cmp.Or(study, b.Project)})
	}
}

// plannedInputs stands in for the record, which has no inputs for a job that never succeeded.
func (b *builder) plannedInputs() map[string][]string {
	inputs := map[string][]string{}
	if pipeline, err := b.finder.Load(b.finder.Library, b.Run.Set); err == nil {
		for _, job := range pipeline.Jobs {
			inputs[job.Name] = artifact.Planned(job, "", pipeline.Sources).From
		}
	}
	return inputs
}
