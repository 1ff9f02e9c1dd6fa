package pca

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var applyKind = stage.Define[apply]("pca.apply", "Replaces each vector by its coordinates along fitted principal components, unwhitened.")

type apply struct {
	Model    stage.In[schemas.PCA]       `port:"model" doc:"From pca.fit."`
	Features stage.In[schemas.Features]  `port:"features,each" doc:"Vectors as long as those fitted."`
	Scores   stage.Out[schemas.Features] `port:"scores" doc:"The same rows, with one feature a component."`
}

func (a *apply) Run(ctx context.Context, job *stage.Job) error {
	model, err := readModel(ctx, &a.Model)
	if err != nil {
		return err
	}
	return samples.Map(ctx, job, &a.Features, &a.Scores, vector.Whole, len(model.Mean), model.Project)
}
