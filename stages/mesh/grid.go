package mesh

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/mesh"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var gridKind = stage.Define[grid]("mesh.grid",
	"Lays a grid of new meshes over the first two principal components (for heads, the eigenheads) of meshes in correspondence. "+
		"The first component varies by column, and the second by row.")

type grid struct {
	Meshes   stage.In[schemas.Mesh]      `port:"meshes,through" doc:"Three or more, in which vertex i is the same point of each. The first gives its triangles and landmarks to the grid."`
	Grid     stage.Out[schemas.Mesh]     `port:"grid,default" doc:"Row by row, labelled by id, class, row and col, with their places in standard deviations as pc1 and pc2."`
	Spectrum stage.Out[schemas.Spectrum] `port:"spectrum" doc:"The variance of every component."`
	Rows     int                         `param:"rows" default:"3" min:"1" max:"10000" doc:"Rows of classes."`
	Columns  int                         `param:"columns" default:"6" min:"1" max:"10000" doc:"Columns of classes."`
	Extent   float64                     `param:"extent" default:"2" above:"0" max:"100" doc:"How far the grid reaches from the mean each way, in standard deviations of the meshes (dividing by n)."`
	Colours  string                      `param:"colours" default:"mean" oneof:"mean blend" doc:"mean gives all the same colours, so that classes differ only in shape; blend mixes colours as the shapes are mixed."`
	Pose     string                      `param:"pose" default:"check" oneof:"check remove keep" doc:"What to do about differences in position, direction and size. remove fits each mesh onto the first; keep leaves them; check leaves them, but fails if they are over 80% of the variance."`
}

// A gridMesh is the labels of one new mesh.
type gridMesh struct {
	ID    string  `col:"id"`
	Class int     `col:"class"`
	Row   int     `col:"row"`
	Col   int     `col:"col"`
	PC1   float64 `col:"pc1"`
	PC2   float64 `col:"pc2"`
}

// mostlyPose is the share of the variance above which pose: check refuses.
const mostlyPose = 0.8

func (g *grid) Run(ctx context.Context, job *stage.Job) error {
	meshes, err := g.read(ctx, job)
	if err != nil {
		return err
	}
	meshes, err = g.aligned(meshes)
	if err != nil {
		return err
	}
	space, err := mesh.NewSpace(meshes, len(meshes))
	if err != nil {
		return err
	}
	// Rounding to float32 alone makes a component of about this size.
	if len(space.Variances) < 2 || space.Variances[1] < 1e-8*space.Variances[0] {
		return fmt.Errorf("these %d meshes vary in fewer than 2 directions; add meshes that differ", len(meshes))
	}
	spectrum := samples.Spectrum(space.Model)
	job.Logf("the two components hold %.1f%% and %.1f%% of the variance", 100*spectrum[0].Share, 100*spectrum[1].Share)
	for class := range g.Rows * g.Columns {
		if err := ctx.Err(); err != nil {
			return err
		}
		row, col := class/g.Columns, class%g.Columns
		place := []float64{g.step(col, g.Columns), g.step(row, g.Rows)}
		labels := schemas.Encode([]gridMesh{{fmt.Sprintf("r%dc%d", row, col), class, row, col, place[0], place[1]}})
		if err := g.Grid.Write([]schemas.Mesh{encode(space.At(place, g.Colours == "blend"))}, labels); err != nil {
			return err
		}
		job.Progress(class+1, g.Rows*g.Columns)
	}
	return g.Spectrum.Write(spectrum, nil)
}

func (g *grid) step(i, n int) float64 { return g.Extent * float64(2*i-n+1) / float64(max(n-1, 1)) }

func (g *grid) read(ctx context.Context, job *stage.Job) ([]*mesh.Mesh, error) {
	reader, err := g.Meshes.Open()
	if err != nil {
		return nil, err
	}
	if reader.Len() < 3 {
		return nil, fmt.Errorf("two components need at least 3 meshes, not %d", reader.Len())
	}
	var meshes []*mesh.Mesh
	var first string
	for batch, err := range g.Meshes.Batches(ctx) {
		if err != nil {
			return nil, err
		}
		for i, row := range batch.Rows {
			m := decode(row)
			meshes = append(meshes, m)
			if len(meshes) == 1 {
				first = batch.Describe(i)
				bytes := 200 * float64(len(m.Vertices)) * float64(reader.Len())
				if err := job.Need(bytes, fmt.Sprintf("the components of %d meshes", reader.Len())); err != nil {
					return nil, err
				}
				continue
			}
			if err := correspond(meshes[0], m); err != nil {
				return nil, fmt.Errorf("%s and %s are not in correspondence: %w; fit one template mesh to them all first",
					first, batch.Describe(i), err)
			}
		}
	}
	return meshes, nil
}

func correspond(a, b *mesh.Mesh) error {
	if len(a.Vertices) != len(b.Vertices) {
		return fmt.Errorf("they have %d and %d vertices", len(a.Vertices), len(b.Vertices))
	}
	if !slices.Equal(a.Triangles, b.Triangles) && max(mesh.SharedEdges(a, b), mesh.SharedEdges(b, a)) < 0.6 {
		return errors.New("their triangles join different vertices")
	}
	return nil
}

func (g *grid) aligned(meshes []*mesh.Mesh) ([]*mesh.Mesh, error) {
	if g.Pose == "keep" {
		return meshes, nil
	}
	moved := make([]*mesh.Mesh, len(meshes))
	for i, m := range meshes {
		copied := *m
		copied.Vertices, moved[i] = mesh.Align(m.Vertices, meshes[0].Vertices), &copied
	}
	if g.Pose == "remove" {
		return moved, nil
	}
	if before := mesh.Variance(meshes); before > 0 {
		if pose := 1 - mesh.Variance(moved)/before; pose > mostlyPose {
			return nil, fmt.Errorf("%.0f%% of the meshes' variance is position, direction and size, not shape; "+
				"set pose to remove, or to keep if that is intended", 100*pose)
		}
	}
	return meshes, nil
}
