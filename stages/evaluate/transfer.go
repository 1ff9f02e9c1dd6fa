package evaluate

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/stages/internal/rbf"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var transferKind = stage.Define[transfer]("evaluate.transfer",
	"Measures how well a representation serves a new task, by the test error of an RBF classifier trained on it. "+
		"The classifier has a unit on each training row, and does not scale the features. The metric is LABEL_error.")

type transfer struct {
	heldOut
	Label string  `param:"label" default:"class" doc:"The column of classes to learn."`
	Width float64 `param:"width" default:"0.25" above:"0" doc:"The units' σ, as a multiple of the mean distance between training rows."`
	Ridge float64 `param:"ridge" default:"0.001" min:"0" doc:"The penalty on squared weights."`
}

func (t *transfer) Run(ctx context.Context, job *stage.Job) error {
	return t.measure(ctx, job, t.Label+"_error", t.Label, func(rows [][]float64, labels samples.Labels) (func([]float64) int, error) {
		if err := job.Need(rbf.Memory(len(rows), len(rows)), fmt.Sprintf("a classifier of %d rows", len(rows))); err != nil {
			return nil, err
		}
		network, err := rbf.Fit(rows, labels.Of, len(labels.Names), rows, t.Width, t.Ridge)
		return func(x []float64) int { return floats.MaxIdx(network.Outputs(x)) }, err
	})
}
