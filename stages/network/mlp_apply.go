package network

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/mlp"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/scale"
)

var mlpApplyKind = stage.Define[mlpApply]("mlp.apply",
	"Runs trained perceptrons on any rows, giving the activity of one layer and the predicted classes.")

type mlpApply struct {
	Model    stage.In[schemas.MLP]       `port:"model" doc:"From mlp.fit."`
	Features stage.In[schemas.Features]  `port:"features,each" doc:"Vectors as long as those trained on, unscaled."`
	Activity stage.Out[schemas.Features] `port:"activity" doc:"Each row once for each network, with the layer's activity as its features, a column trial, and predicted_NAME for each label column."`
	Layer    *int                        `param:"layer" min:"1" doc:"Counted from the first hidden layer. The one after the last hidden layer gives the class probabilities, or an autoencoder's reconstruction. Left out, the middle hidden layer."`
	Trials   *int                        `param:"trials" min:"1" doc:"Run only the first so many networks."`
}

func (a *mlpApply) Run(ctx context.Context, job *stage.Job) error {
	all, err := a.Model.Read(ctx)
	if err != nil {
		return err
	}
	models := all.Rows
	if a.Trials != nil {
		models = models[:min(*a.Trials, len(models))]
	}
	if len(models) == 0 {
		job.Logf("the model has no networks, so there are no rows")
		reader, err := a.Features.Open()
		if err != nil {
			return err
		}
		return a.Activity.WriteTable(reader.Shape().With(schemas.NewColumn(samples.TrialColumn, []int{})))
	}
	first, layer := models[0], len(models[0].Units)/2
	if a.Layer != nil {
		layer = *a.Layer
	}
	if layer > len(first.Units) {
		return fmt.Errorf("layer is %d, and the outputs are layer %d", layer, len(first.Units))
	}
	for _, model := range models {
		if len(model.Mean) != len(first.Mean) || !slices.Equal(model.Units, first.Units) || !slices.Equal(model.Labels, first.Labels) {
			return errors.New("input model has networks of different shapes or labels; apply each on its own")
		}
	}
	networks := xslices.Map(models, decodeMLP)
	return stream(ctx, job, &a.Features, len(first.Mean), &a.Activity, func(in samples.Set) (samples.Set, error) {
		return respond(ctx, job, models, networks, layer, in)
	})
}

// respond puts each row's responses together, so that their order does not depend on how the table is cut into batches.
func respond(ctx context.Context, job *stage.Job, models []schemas.MLP,
	networks []mlp.Network, layer int, in samples.Set) (samples.Set, error) {
	total := in.Len() * len(models)
	out := samples.Set{Vectors: make([][]float64, total)}
	sources := make([]int, total)
	trials := make([]int, total)
	guesses := xslices.Map(models[0].Labels, func(string) []string { return make([]string, total) })
	err := job.Parallel(ctx, min(len(models), total), func(m int) error {
		model := models[m]
		activity := networks[m].Run(scale.Model(model.Scaling).ApplyAll(in.Vectors))
		from := 0
		for l, count := range model.ClassCounts {
			head := activity[len(activity)-1].Slice(from, from+count)
			head.Softmax()
			for i := range in.Len() {
				guesses[l][i*len(models)+m] = model.Classes[from+floats.MaxIdx(head.Column(i))]
			}
			from += count
		}
		for i := range in.Len() {
			at, vector := i*len(models)+m, activity[layer-1].Column(i)
			if layer == len(activity) && len(model.Labels) == 0 {
				floats.Mul(vector, model.Divisor)
				floats.Add(vector, model.Mean)
			}
			out.Vectors[at] = vector
			sources[at] = i
			trials[at] = model.Trial
		}
		return nil
	})
	if err != nil {
		return out, err
	}
	out.Others, err = in.Others.Take(sources)
	if err != nil {
		return out, err
	}
	out.Others = out.Others.With(schemas.NewColumn(samples.TrialColumn, trials))
	for l, name := range models[0].Labels {
		out.Others = out.Others.With(schemas.NewColumn(predicted+name, guesses[l]))
	}
	return out, nil
}
