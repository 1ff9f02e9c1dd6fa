package pca

import (
	"context"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var axesKind = stage.Define[axes]("pca.axes", "Lists fitted principal axes as vectors, to be drawn.")

type axes struct {
	Model stage.In[schemas.PCA]       `port:"model" doc:"From pca.fit."`
	Axes  stage.Out[schemas.Features] `port:"axes" doc:"A unit vector a row, with its component (from 1) and variance."`
}

func (a *axes) Run(ctx context.Context, _ *stage.Job) error {
	model, err := readModel(ctx, &a.Model)
	if err != nil {
		return err
	}
	ranks := xslices.Generate(len(model.Axes), func(j int) int { return j + 1 })
	return a.Axes.WriteTable(schemas.NewTable(
		schemas.NewColumn("component", ranks), schemas.NewColumn("variance", model.Variances), schemas.NewColumn("features", model.Axes)))
}
