package multilinear

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/multilinear"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var predictKind = stage.Define[predict]("multilinear.predict",
	"Predicts every focus of each code from every one focus, and scores that against predicting the class's mean.")

type predict struct {
	Model   stage.In[schemas.Multilinear] `port:"model" doc:"A model of codes."`
	Foci    stage.In[schemas.Focus]       `port:"foci" doc:"The foci that made the codes."`
	Codes   stage.In[schemas.Features]    `port:"codes" doc:"Whole codes that neither the foci nor the model were fitted to."`
	Pairs   stage.Out[schemas.Any]        `port:"pairs" doc:"seen, predicted, error (squared_error over baseline, that of the class's mean; sum those two to pool folds) and residuals (of all rows, in RMS deviations from that mean)."`
	Metrics stage.Out[schemas.Metric]     `port:"metrics,default" doc:"prediction_error: the mean error over pairs of different foci. 0 is perfect, and 1 no better than the mean."`
	Class   *string                       `param:"class" doc:"The column of classes; needed if the model has several."`
	Ridge   float64                       `param:"ridge" default:"0.1" min:"0" doc:"Added to each uniqueness, in units of the mean variance of a feature."`
	unknownClasses
}

type pair struct {
	Seen      string    `col:"seen"`
	Predicted string    `col:"predicted"`
	Error     float64   `col:"error"`
	Squared   float64   `col:"squared_error"`
	Baseline  float64   `col:"baseline"`
	Residuals []float64 `col:"residuals"`
}

func (k *predict) Run(ctx context.Context, job *stage.Job) error {
	m, err := readModel(ctx, &k.Model)
	if err != nil {
		return err
	}
	spans, err := m.readSpans(ctx, &k.Foci)
	if err != nil {
		return err
	}
	codes, err := k.Codes.Read(ctx)
	if err == nil {
		codes, err = k.known(job, m, codes, k.Class)
	}
	if err != nil {
		return err
	}
	if len(codes.Rows) == 0 {
		return errors.New("input codes has no rows of the model's classes to predict; if it is one fold, use fewer folds or larger classes")
	}
	classes, err := m.classesOf(codes, k.Class)
	if err != nil {
		return err
	}
	vectors, err := samples.Vectors(codes, vector.Whole, len(m.Uniqueness))
	if err != nil {
		return err
	}
	baseline := make([]float64, len(spans))
	for i, code := range vectors {
		for j, s := range spans {
			baseline[j] += multilinear.SquaredDistance(code[s.from:s.to], m.Classes[classes[i]].Mean[s.from:s.to])
		}
	}
	observers := m.observers(k.Ridge)
	var pairs []pair
	var across []float64
	for _, seen := range spans {
		partial := stage.Batch[schemas.Features]{Others: codes.Others}
		for _, code := range vectors {
			x := vector.Unseen(len(code))
			copy(x[seen.from:seen.to], code[seen.from:])
			partial.Rows = append(partial.Rows, schemas.Features{Vector: x})
		}
		residuals := make([][]float64, len(spans))
		err := observe(ctx, job, observers, partial, func(i int, x []float64, o *multilinear.Observer) {
			residual, _ := o.Expect(classes[i], x)
			floats.SubTo(residual, vectors[i], residual)
			for j, s := range spans {
				residuals[j] = append(residuals[j], residual[s.from:s.to]...)
			}
		})
		if err != nil {
			return err
		}
		for j, s := range spans {
			squared := floats.Dot(residuals[j], residuals[j])
			p := pair{seen.Name, s.Name, squared / baseline[j], squared, baseline[j], residuals[j]}
			floats.Scale(math.Sqrt(float64(len(p.Residuals))/baseline[j]), p.Residuals)
			pairs = append(pairs, p)
			if s.from != seen.from {
				across = append(across, p.Error)
			}
		}
	}
	return errors.Join(k.Pairs.WriteTable(schemas.Encode(pairs)),
		k.Metrics.Write([]schemas.Metric{samples.Metric("prediction_error", num.Mean(across))}, nil))
}
