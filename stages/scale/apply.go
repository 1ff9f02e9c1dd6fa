package scale

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/scale"
)

var applyKind = stage.Define[apply]("scale.apply", "Standardises vectors with a fitted scaling.")

type apply struct {
	Model    stage.In[schemas.Scaling]   `port:"model" doc:"From scale.fit."`
	Features stage.In[schemas.Features]  `port:"features,each" doc:"Vectors as long as those fitted."`
	Scaled   stage.Out[schemas.Features] `port:"scaled" doc:"The same rows, scaled."`
}

func (a *apply) Run(ctx context.Context, job *stage.Job) error {
	row, err := samples.ReadModel(ctx, &a.Model, "scaling")
	if err != nil {
		return err
	}
	return samples.Map(ctx, job, &a.Features, &a.Scaled, samples.Check, len(row.Mean), scale.Model(row).Apply)
}
