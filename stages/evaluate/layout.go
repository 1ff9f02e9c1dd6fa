package evaluate

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/layout"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var layoutKind = stage.Define[classLayout]("evaluate.layout",
	"Measures how well classes stand apart and, if they have known places on a grid, how well their distances follow it. "+
		"separation is the mean distance between classes over that within them. "+
		"grid_spearman is the rank correlation of distances between classes with the grid's. "+
		"neighbour_recall is the share of a class's k neighbours, one step away along one axis, that are among its k nearest classes.")

type classLayout struct {
	Distances stage.In[schemas.Distances] `port:"distances" doc:"From embedding.distances."`
	Metrics   stage.Out[schemas.Metric]   `port:"metrics" doc:"separation and, with a grid, grid_spearman and neighbour_recall; null where one is undefined."`
	Label     string                      `param:"label" default:"class" doc:"The column of classes."`
	Grid      []string                    `param:"grid" default:"[]" doc:"Numeric columns that give each class's place. If they hold only nulls, the grid is unknown."`
}

func (c *classLayout) Run(ctx context.Context, _ *stage.Job) error {
	table, err := samples.ReadDistances(ctx, &c.Distances)
	if err != nil {
		return err
	}
	classes, err := samples.ReadLabels(table.Others, c.Label)
	if err != nil {
		return err
	}
	places, err := samples.ClassPlaces(table.Others, c.Grid, classes)
	if err != nil {
		return err
	}
	var metrics []schemas.Metric
	if places != nil {
		metrics = append(metrics,
			samples.Metric("grid_spearman", layout.GridSpearman(table.Vectors, classes.Of, places)),
			samples.Metric("neighbour_recall", layout.NeighbourRecall(table.Vectors, classes.Of, places)))
	}
	if table.Len() > 0 {
		metrics = append(metrics, samples.Metric("separation", layout.Separation(table.Vectors, classes.Of)))
	}
	return c.Metrics.Write(metrics, nil)
}
