package pca

import (
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/pca"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var fitKind = stage.Define[fit]("pca.fit",
	"Finds the principal components of any vectors. Each axis has its entry of largest magnitude positive.")

type fit struct {
	Features   stage.In[schemas.Features]  `port:"features" doc:"The vectors to fit."`
	Model      stage.Out[schemas.PCA]      `port:"model,default" doc:"The mean and axes, as one row."`
	Spectrum   stage.Out[schemas.Spectrum] `port:"spectrum" doc:"The variance of each component kept."`
	Components *int                        `param:"components" min:"1" doc:"How many to keep. Left out, every direction in which the rows vary."`
}

func (f *fit) Run(ctx context.Context, job *stage.Job) error {
	all, err := samples.WithoutImages(ctx, &f.Features)
	if err != nil {
		return err
	}
	length := 0
	if len(all.Rows) > 0 {
		length = len(all.Rows[0].Vector)
	}
	rows, err := samples.Vectors(all, vector.Whole, length)
	if err != nil {
		return err
	}
	keep := len(rows)
	if f.Components != nil {
		keep = *f.Components
	}
	side := float64(min(len(rows), length))
	if err := job.Need(8*side*side, fmt.Sprintf("the covariance of %d rows of %d features", len(rows), length)); err != nil {
		return err
	}
	model, err := pca.FitOn(func(n int, work func(int) error) error { return job.Parallel(ctx, n, work) }, rows, keep)
	switch {
	case err != nil:
		return err
	case len(model.Axes) == 0:
		return errors.New("every row is the same, so there are no components")
	case f.Components != nil && len(model.Axes) < keep:
		return fmt.Errorf("components is %d, but these %d rows of %d features vary in only %d directions; lower it or add rows",
			keep, len(rows), length, len(model.Axes))
	}
	spectrum := samples.Spectrum(model)
	job.Logf("%d components keep %.1f%% of the variance", len(spectrum), 100*num.Sum(model.Variances)/model.Total)
	return errors.Join(f.Model.Write([]schemas.PCA{samples.EncodePCA(model)}, nil), f.Spectrum.Write(spectrum, nil))
}
