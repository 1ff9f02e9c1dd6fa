package multilinear

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/multilinear"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var classifyKind = stage.Define[classify]("multilinear.classify",
	"Finds how likely each vector is under the model, and how responsible each class is for it.")

type classify struct {
	Model      stage.In[schemas.Multilinear] `port:"model" doc:"From multilinear.em or multilinear.fit."`
	Features   stage.In[schemas.Features]    `port:"features,through" doc:"Any vectors. A NaN is a feature that was not seen."`
	Classified stage.Out[schemas.Features]   `port:"classified,default" doc:"The same rows, with the likeliest class, responsibilities (in the order of the model's rows) and log_likelihood."`
	Metrics    stage.Out[schemas.Metric]     `port:"metrics" doc:"log_likelihood, the mean over rows; largest_class and smallest_class, as shares of the rows."`
	Column     string                        `param:"column" default:"cluster" doc:"The new column for the likeliest class."`
	Ridge      float64                       `param:"ridge" default:"0" min:"0" doc:"Added to each uniqueness, in units of the mean variance of a feature. A least-squares model needs about 0.1."`
}

func (k *classify) Run(ctx context.Context, job *stage.Job) error {
	m, err := readModel(ctx, &k.Model)
	if err != nil {
		return err
	}
	observers := m.observers(k.Ridge)
	counts, total, n := make([]float64, len(m.labels)), 0.0, 0.0
	for batch, err := range k.Features.Batches(ctx) {
		if err != nil {
			return err
		}
		var labels []string
		var responsibilities [][]float64
		var likelihoods []float64
		err := observe(ctx, job, observers, batch, func(_ int, x []float64, o *multilinear.Observer) {
			in := o.Infer(x)
			c := floats.MaxIdx(in.Responsibilities)
			labels = append(labels, m.labels[c])
			responsibilities = append(responsibilities, in.Responsibilities)
			likelihoods = append(likelihoods, in.LogLikelihood)
			total += in.LogLikelihood
			counts[c]++
			n++
		})
		if err != nil {
			return err
		}
		others := batch.Others.With(schemas.NewColumn(k.Column, labels),
			schemas.NewColumn("responsibilities", responsibilities), schemas.NewColumn("log_likelihood", likelihoods))
		if err := k.Classified.Write(batch.Rows, others); err != nil {
			return err
		}
	}
	return k.Metrics.Write([]schemas.Metric{
		samples.Metric("log_likelihood", total/n),
		samples.Metric("largest_class", slices.Max(counts)/n),
		samples.Metric("smallest_class", slices.Min(counts)/n),
	}, nil)
}
