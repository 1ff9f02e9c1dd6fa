package multilinear

import (
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/multilinear"
	"github.com/fovea-dag/fovea/stages/internal/pca"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var fitKind = stage.Define[fit]("multilinear.fit", "Fits the multilinear model to vectors of known classes, by least squares. "+
	"With hidden and factors both left out, it is each class's mean and full covariance.")

type fit struct {
	Features  stage.In[schemas.Features]     `port:"features" doc:"The vectors to fit, such as codes from focus.apply."`
	Model     stage.Out[schemas.Multilinear] `port:"model,default" doc:"A row for each class. A uniqueness is a mean squared residual."`
	Metrics   stage.Out[schemas.Metric]      `port:"metrics" doc:"reconstruction_error: the share of the rows' variance that the model misses."`
	Class     *string                        `param:"class" doc:"The column of classes. Left out, there is one class."`
	Hidden    *int                           `param:"hidden" min:"1" doc:"φ, the size of the hidden space that classes share. At most, and if left out, the number of features."`
	Factors   *int                           `param:"factors" min:"1" doc:"ψ, the factors of each class. At most, and if left out, hidden. Those beyond a class's rows are zero."`
	Mean      string                         `param:"mean" default:"free" oneof:"free hidden" doc:"A class's mean is any vector, or lies in the hidden space."`
	Tolerance float64                        `param:"tolerance" default:"1e-6" min:"1e-14" doc:"Stop when a step explains no more than this share of the variance."`
}

func (f *fit) Run(ctx context.Context, job *stage.Job) error {
	t, err := readTraining(ctx, &f.Features, f.Class, vector.Whole)
	if err != nil {
		return err
	}
	d := float64(len(t.rows[0]))
	if err := job.Need(8*d*d*float64(2*len(t.labels)+8), fmt.Sprintf("%d classes of %.0f features", len(t.labels), d)); err != nil {
		return err
	}
	classes := make([][][]float64, len(t.labels))
	mean, variance := pca.Mean(t.rows), 0.0
	for i, row := range t.rows {
		classes[t.classes[i]] = append(classes[t.classes[i]], row)
		variance += multilinear.SquaredDistance(row, mean) / float64(len(t.rows))
	}
	fitted, err := multilinear.LeastSquares(ctx, classes, t.shape(job, f.Hidden, f.Factors), f.Mean == "hidden", f.Tolerance)
	if err != nil {
		return err
	}
	missed := samples.Metric("reconstruction_error", num.Sum(fitted.Uniqueness)/variance)
	return errors.Join(model{fitted, t.labels}.write(&f.Model), f.Metrics.Write([]schemas.Metric{missed}, nil))
}
