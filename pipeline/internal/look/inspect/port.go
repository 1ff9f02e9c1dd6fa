package inspect

import (
	"context"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

// A Port is an output of all the jobs of a stage.
type Port struct{ Stage, Port string }

// Name is the shortest reference to it.
func (p Port) Name(run *history.Run) string {
	if stage := run.Stage(p.Stage); stage != nil && len(stage.Ports) == 1 {
		return p.Stage
	}
	return p.Stage + ":" + p.Port
}

// Port gathers a port from the run, with its freshness.
func (f *Freshness) Port(from *store.Store, port Port) *Artifact {
	jobs := slices.DeleteFunc(slices.Clone(f.run.Jobs), func(job *history.Job) bool { return job.Stage != port.Stage })
	a := Output(from, jobs, port.Port)
	own := *f
	own.jobs = a.Jobs()
	a.Freshness = &own
	return a
}

// Small is the size up to which a file is hashed before a glance at it, and a text table is parsed for one.
const Small = 16 << 20

// Glance opens an artifact as a table if that is quick, and otherwise returns nil.
func (a *Artifact) Glance(ctx context.Context) *schemas.Reader {
	if slices.ContainsFunc(a.Parts, func(p Part) bool {
		file := Leaf{Item: p.Item}
		return p.Mode == content.Folder || !file.isColumnar() && (!file.IsTable() || p.Size > Small)
	}) {
		return nil
	}
	files, _ := a.Files(ctx, Small) // what is lost or unreadable is no table
	reader, _ := AsTable(files)
	return reader
}

// Metrics returns nil for anything but a readable table of them.
func (a *Artifact) Metrics(ctx context.Context) *Metrics {
	reader := a.Glance(ctx)
	if reader == nil {
		return nil
	}
	marks, err := a.RowMarks(ctx)
	if err != nil {
		return nil
	}
	m, _ := ReadMetrics(reader, marks)
	return m
}

// FinalMetrics lists those tables of metrics, among the ports that count, which do not go into another such table.
// Those inside studies are left out if the pipeline file has any of its own.
func FinalMetrics(ctx context.Context, from *store.Store, run *history.Run, counts func(Port) bool) (final []Port) {
	absorbed, seen := map[Port]bool{}, map[Port]bool{}
	absorbs := map[string]bool{} // by stage
	for _, job := range slices.Backward(run.Jobs) {
		for _, output := range job.Outputs {
			port := Port{job.Stage, output.Port}
			if seen[port] {
				continue
			} else if seen[port] = true; !counts(port) {
				continue
			}
			stage := run.Stage(job.Stage)
			if absorbed[port] && stage != nil && strings.HasPrefix(stage.Uses, "table.") {
				absorbs[job.Stage] = true
			} else if reader := Output(from, []*history.Job{job}, output.Port).Glance(ctx); reader != nil && IsMetrics(reader.Shape()) {
				if absorbs[job.Stage] = true; !absorbed[port] {
					final = append(final, port)
				}
			}
		}
		for _, in := range job.Inputs {
			if name, port, _ := strings.Cut(in.From, ":"); absorbs[job.Stage] && run.Job(name) != nil {
				absorbed[Port{run.Job(name).Stage, port}] = true
			}
		}
	}
	nested := func(port Port) bool { return strings.Contains(port.Stage, "/") }
	if outer := slices.DeleteFunc(slices.Clone(final), nested); len(outer) > 0 {
		return outer
	}
	return final
}
