package pca

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var invertKind = stage.Define[invert]("pca.invert", "Rebuilds vectors from their coordinates along fitted principal components.")

type invert struct {
	Model    stage.In[schemas.PCA]       `port:"model" doc:"From pca.fit."`
	Scores   stage.In[schemas.Features]  `port:"scores,each" doc:"One feature a component, as from pca.apply."`
	Features stage.Out[schemas.Features] `port:"features" doc:"The same rows, in the original coordinates."`
}

func (v *invert) Run(ctx context.Context, job *stage.Job) error {
	model, err := readModel(ctx, &v.Model)
	if err != nil {
		return err
	}
	return samples.Map(ctx, job, &v.Scores, &v.Features, vector.Whole, len(model.Axes), model.Reconstruct)
}
