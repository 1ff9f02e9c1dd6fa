package embedding

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/layout"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var distancesKind = stage.Define[distances]("embedding.distances",
	"Measures the Euclidean distance between every two rows, averaged over trials if there are several.")

type distances struct {
	Features  stage.In[schemas.Features]   `port:"features" doc:"Any vectors. If there is a column trial, each trial must list the same rows in the same order."`
	Distances stage.Out[schemas.Distances] `port:"distances" doc:"The first trial's rows, each with its distance to every row."`
	Relative  bool                         `param:"relative" default:"true" doc:"Divide each trial's distances by their mean, so that all trials count alike."`
}

func (d *distances) Run(ctx context.Context, job *stage.Job) error {
	set, err := samples.Read(ctx, &d.Features)
	if err != nil {
		return err
	}
	trials, err := set.PairedTrials()
	if err != nil {
		return err
	}
	if len(trials) > 0 {
		set = trials[0]
	}
	n := set.Len()
	if err := job.Need(32*float64(n)*float64(n), fmt.Sprintf("the distances between %d rows", n)); err != nil {
		return err
	}
	rows := make([]schemas.Distances, n)
	for i := range rows {
		rows[i].To = make([]float64, n)
	}
	for _, trial := range trials {
		if err := ctx.Err(); err != nil {
			return err
		}
		table := layout.Distances(trial.Vectors)
		weight := 1 / float64(len(trials))
		mean := layout.Mean(table, layout.All)
		if math.IsInf(mean, 0) {
			return num.ErrOverflow
		}
		if d.Relative && mean > 0 {
			weight /= mean
		}
		for i, row := range table {
			floats.AddScaled(rows[i].To, weight, row)
		}
	}
	return d.Distances.Write(rows, set.Others.Without(samples.TrialColumn))
}
