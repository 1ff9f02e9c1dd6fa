package artifact

import (
	"context"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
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
func (f *Freshness) Port(from *cache.Cache, port Port) *Artifact {
	jobs := xslices.Filter(f.Run.Jobs, func(job *history.Job) bool { return job.Stage == port.Stage })
	a := Output(from, port.Port, jobs...)
	own := *f
	own.jobs = a.Jobs()
	a.Freshness = &own
	return a
}

// Small is the size up to which a preview hashes a file, or parses a text table.
const Small = 16 << 20

// PreviewCheck is the size up to which a preview hashes the artifact's files. The parts of a large table are each small.
func (a *Artifact) PreviewCheck() int64 {
	if slices.ContainsFunc(a.Parts, func(p Part) bool { return p.Mode == content.Folder && Ext(p.Name) == ".parquet" && p.Size > Small }) {
		return 0
	}
	return Small
}

// QuickTable opens an artifact as a table if that is quick, and otherwise returns nil.
func (a *Artifact) QuickTable(ctx context.Context) *schemas.Reader {
	for _, part := range a.Parts {
		file := File{Item: part.Item}
		quick := file.isColumnar() || file.IsTable() && part.Size <= Small
		if !quick || part.Mode == content.Folder && file.Ext() != ".parquet" {
			return nil
		}
	}
	files, _ := a.Files(ctx, a.PreviewCheck()) // what is lost or unreadable is no table
	reader, _ := AsTable(files)
	return reader
}
