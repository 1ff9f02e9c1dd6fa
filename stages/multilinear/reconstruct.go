package multilinear

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var reconstructKind = stage.Define[reconstruct]("multilinear.reconstruct",
	"Rebuilds each vector from the factors of its own class, and measures how much worse the other classes do.")

type reconstruct struct {
	Model     stage.In[schemas.Multilinear] `port:"model" doc:"From multilinear.fit or multilinear.em."`
	Features  stage.In[schemas.Features]    `port:"features,through" doc:"Whole vectors."`
	Rebuilt   stage.Out[schemas.Features]   `port:"rebuilt,default" doc:"The same rows, rebuilt."`
	Residuals stage.Out[schemas.Features]   `port:"residuals" doc:"Each row once for each class, less what that class rebuilds. The class is in rebuilt_by, and membership is within or outside."`
	Metrics   stage.Out[schemas.Metric]     `port:"metrics" doc:"reconstruction_error, and outside_error for the other classes: the mean squared residual, as a share of the model's variance."`
	Class     *string                       `param:"class" doc:"The column of classes; needed if the model has several."`
	Estimate  string                        `param:"estimate" default:"least_squares" oneof:"least_squares posterior" doc:"The factors that fit best, or their posterior mean, which suits a model from multilinear.em."`
	unknownClasses
}

func (k *reconstruct) Run(ctx context.Context, job *stage.Job) error {
	m, err := readModel(ctx, &k.Model)
	if err != nil {
		return err
	}
	rebuild, err := k.estimator(m)
	if err != nil {
		return err
	}
	d := len(m.Uniqueness)
	var n, within, outside float64
	for batch, err := range k.Features.Batches(ctx) {
		if err == nil {
			batch, err = k.known(job, m, batch, k.Class)
		}
		if err != nil {
			return err
		}
		classes, err := m.classesOf(batch, k.Class)
		if err != nil {
			return err
		}
		var rebuilt, residuals []schemas.Features
		var sources []int
		var by, membership []string
		for i, row := range batch.Rows {
			if err := vector.Whole(row.Vector, d); err != nil {
				return fmt.Errorf("%s: %w", batch.Describe(i), err)
			}
			n++
			for c, label := range m.labels {
				x := rebuild(c, row.Vector)
				residual := floats.SubTo(make([]float64, len(x)), row.Vector, x)
				if c == classes[i] {
					rebuilt = append(rebuilt, schemas.Features{Vector: x})
					membership = append(membership, "within")
					within += floats.Dot(residual, residual)
				} else {
					membership = append(membership, "outside")
					outside += floats.Dot(residual, residual)
				}
				residuals = append(residuals, schemas.Features{Vector: residual})
				sources = append(sources, i)
				by = append(by, label)
			}
		}
		others, err := batch.Others.Take(sources)
		if err != nil {
			return err
		}
		others = others.With(schemas.NewColumn("rebuilt_by", by), schemas.NewColumn("membership", membership))
		if err := errors.Join(k.Rebuilt.Write(rebuilt, batch.Others), k.Residuals.Write(residuals, others)); err != nil {
			return err
		}
	}
	variance := n * float64(d) * m.Variance()
	metrics := []schemas.Metric{samples.Metric("reconstruction_error", within/variance)}
	if rivals := float64(len(m.labels) - 1); rivals > 0 {
		metrics = append(metrics, samples.Metric("outside_error", outside/rivals/variance))
	}
	return k.Metrics.Write(metrics, nil)
}

func (k *reconstruct) estimator(m model) (func(c int, x []float64) []float64, error) {
	if k.Estimate == "posterior" {
		o, err := m.observers(0).For(m.Mean())
		if err != nil {
			return nil, fmt.Errorf("%w, so there is no posterior; use estimate: least_squares", err)
		}
		return func(c int, x []float64) []float64 {
			expected, _ := o.Expect(c, x)
			return expected
		}, nil
	}
	factors, err := xslices.TryMap(xslices.Indices(len(m.Classes)), m.Factors)
	return func(c int, x []float64) []float64 { return factors[c].Nearest(m.Classes[c].Mean, x) }, err
}
