package evaluate

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/stages/internal/layout"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var nearestKind = stage.Define[nearest]("evaluate.nearest",
	"Measures how often a test row's nearest training row is of another class. The metric is nearest_error.")

type nearest struct {
	heldOut
	Label string `param:"label" default:"class" doc:"The column of classes."`
}

func (n *nearest) Run(ctx context.Context, job *stage.Job) error {
	return n.measure(ctx, job, "nearest_error", n.Label, func(rows [][]float64, labels samples.Labels) (func([]float64) int, error) {
		distances := make([]float64, len(rows))
		return func(x []float64) int {
			for i, row := range rows {
				distances[i] = layout.SquaredDistance(x, row)
			}
			return labels.Of[floats.MinIdx(distances)]
		}, nil
	})
}
