package focus

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var applyKind = stage.Define[apply]("focus.apply", "Replaces each vector by its code: its unwhitened scores at every focus in turn. "+
	"A focus that takes in a NaN is unseen, and its scores are NaN.")

type apply struct {
	Foci     stage.In[schemas.Focus]     `port:"foci" doc:"From focus.fit."`
	Features stage.In[schemas.Features]  `port:"features,each" doc:"Vectors as long as those fitted."`
	Codes    stage.Out[schemas.Features] `port:"codes" doc:"The same rows, as codes."`
}

func (a *apply) Run(ctx context.Context, job *stage.Job) error {
	h, err := readHierarchy(ctx, &a.Foci)
	if err != nil {
		return err
	}
	return samples.Map(ctx, job, &a.Features, &a.Codes, vector.Partial, h.length, h.encode)
}
