package network

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/rbf"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/scale"
)

var rbfApplyKind = stage.Define[rbfApply]("rbf.apply",
	"Runs a trained RBF network on any rows, giving its outputs and the predicted class.")

type rbfApply struct {
	Model    stage.In[schemas.RBF]       `port:"model" doc:"From rbf.fit."`
	Features stage.In[schemas.Features]  `port:"features,each" doc:"Vectors as long as those trained on, unscaled."`
	Activity stage.Out[schemas.Features] `port:"activity" doc:"The same rows, with one feature a class, and predicted_NAME for the label column."`
}

func (a *rbfApply) Run(ctx context.Context, job *stage.Job) error {
	model, err := samples.ReadModel(ctx, &a.Model, "network")
	if err != nil {
		return err
	}
	network := rbf.Network{
		Centres: xslices.Rows(model.Centres, len(model.Mean)),
		Sigma:   model.Sigma,
		Weights: xslices.Rows(model.Weights, len(model.Classes)),
	}
	return stream(ctx, job, &a.Features, len(model.Mean), &a.Activity, func(in samples.Set) (samples.Set, error) {
		outputs := make([][]float64, in.Len())
		guesses := make([]string, in.Len())
		err := job.Parallel(ctx, in.Len(), func(i int) error {
			outputs[i] = network.Outputs(scale.Model(model.Scaling).Apply(in.Vectors[i]))
			guesses[i] = model.Classes[floats.MaxIdx(outputs[i])]
			return nil
		})
		return samples.Set{Vectors: outputs, Others: in.Others.With(schemas.NewColumn(predicted+model.Label, guesses))}, err
	})
}
