package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/layout"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var orderKind = stage.Define[order]("evaluate.order", "Measures, for each trial by itself, how well distances follow a grid of classes. "+
	"grid_spearman is as in evaluate.layout. row_spearman takes only the pairs in one column, and column_spearman those in one row.")

type order struct {
	Features stage.In[schemas.Features] `port:"features" doc:"Any vectors, perhaps with a column trial."`
	Metrics  stage.Out[schemas.Metric]  `port:"metrics" doc:"The three measures for each trial, or none if the grid is unknown; null where one is undefined."`
	Label    string                     `param:"label" default:"class" doc:"The column of classes."`
	Row      string                     `param:"row" default:"row" doc:"The numeric column that gives each class's row."`
	Column   string                     `param:"column" default:"col" doc:"Likewise."`
	Prefix   string                     `param:"prefix" default:"" doc:"What to put before the name of each metric."`
}

func (o *order) Run(ctx context.Context, job *stage.Job) error {
	trials, _, err := readTrials(ctx, &o.Features, "features")
	if err != nil {
		return err
	}
	var metrics []schemas.Metric
	var labels []*schemas.Table
	for _, trial := range trials {
		need := job.Need(64*float64(trial.Len())*float64(trial.Len()), fmt.Sprintf("the distances between %d rows", trial.Len()))
		classes, err := samples.ReadLabels(trial.Others, o.Label)
		if err := cmp.Or(need, err, ctx.Err()); err != nil {
			return err
		}
		places, err := samples.ClassPlaces(trial.Others, []string{o.Row, o.Column}, classes)
		if err != nil {
			return err
		}
		if places == nil {
			continue
		}
		table := layout.Distances(trial.Vectors)
		metrics = append(metrics,
			samples.Metric(o.Prefix+"grid_spearman", layout.GridSpearman(table, classes.Of, places)),
			samples.Metric(o.Prefix+"row_spearman", layout.AxisSpearman(table, classes.Of, places, 0)),
			samples.Metric(o.Prefix+"column_spearman", layout.AxisSpearman(table, classes.Of, places, 1)))
		if column, err := trial.Others.Select(samples.TrialColumn); err == nil {
			labels = append(labels, slices.Repeat([]*schemas.Table{column.Slice(0, 1)}, 3)...)
		}
	}
	others, err := schemas.Concat(labels...)
	if err != nil {
		return err
	}
	return o.Metrics.Write(metrics, others)
}
