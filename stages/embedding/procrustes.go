package embedding

import (
	"context"
	"errors"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/mds"
	"github.com/fovea-dag/fovea/stages/internal/pca"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var procrustesKind = stage.Define[procrustes]("embedding.procrustes",
	"Averages the configurations of several trials, and aligns the result with known coordinates. "+
		"Each is moved, turned, mirrored and scaled, which leaves its shape alone.")

type procrustes struct {
	Features      stage.In[schemas.Features]  `port:"features,through" doc:"Any vectors. If there is a column trial, each trial is aligned with the first, and must list the same rows in the same order."`
	Configuration stage.Out[schemas.Features] `port:"configuration,default" doc:"The first trial's rows, at their mean positions."`
	Metrics       stage.Out[schemas.Metric]   `port:"metrics" doc:"With onto, disparity: the squared error left after alignment, from 0 for the same shape to 1."`
	Onto          []string                    `param:"onto" default:"[]" doc:"Numeric columns that hold each row's true coordinates. If they hold only nulls, they are ignored."`
}

func (p *procrustes) Run(ctx context.Context, _ *stage.Job) error {
	set, err := samples.Read(ctx, &p.Features)
	if err != nil {
		return err
	}
	trials, err := set.PairedTrials()
	if err != nil {
		return err
	}
	if len(trials) > 0 {
		set, err = average(trials)
		if err != nil {
			return err
		}
	}
	set.Others = set.Others.Without(samples.TrialColumn)
	truth, err := samples.Places(set.Others, p.Onto)
	if err != nil {
		return err
	}
	var metrics []schemas.Metric
	if truth != nil {
		var disparity float64
		set.Vectors, disparity, err = mds.Procrustes(truth, set.Vectors)
		if err != nil {
			return err
		}
		metrics = append(metrics, samples.Metric("disparity", disparity))
	}
	return errors.Join(set.Write(&p.Configuration), p.Metrics.Write(metrics, nil))
}

func average(trials []samples.Set) (samples.Set, error) {
	first := trials[0]
	positions := make([][][]float64, first.Len())
	for t, trial := range trials {
		if t > 0 {
			var err error
			trial.Vectors, _, err = mds.Procrustes(first.Vectors, trial.Vectors)
			if err != nil {
				return first, err
			}
		}
		for i, point := range trial.Vectors {
			positions[i] = append(positions[i], point)
		}
	}
	return samples.Set{Vectors: xslices.Map(positions, pca.Mean), Others: first.Others}, nil
}
