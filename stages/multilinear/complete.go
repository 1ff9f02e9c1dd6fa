package multilinear

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/multilinear"
)

var completeKind = stage.Define[complete]("multilinear.complete",
	"Fills in the unseen features of each vector with what the model expects from the seen ones. "+
		"Each row may be seen at its own features.")

type complete struct {
	Model     stage.In[schemas.Multilinear] `port:"model" doc:"From multilinear.fit or multilinear.em."`
	Features  stage.In[schemas.Features]    `port:"features,each" doc:"Vectors that are NaN where unseen, as from focus.hide."`
	Completed stage.Out[schemas.Features]   `port:"completed" doc:"The same rows, whole. Seen features are unchanged."`
	Class     *string                       `param:"class" doc:"The column of classes. Left out, the classes are weighed by their responsibilities."`
	Ridge     float64                       `param:"ridge" default:"0.1" min:"0" doc:"Added to each uniqueness, in units of the mean variance of a feature."`
}

func (k *complete) Run(ctx context.Context, job *stage.Job) error {
	m, err := readModel(ctx, &k.Model)
	if err != nil {
		return err
	}
	observers := m.observers(k.Ridge)
	for batch, err := range k.Features.Batches(ctx) {
		var classes []int
		if err == nil && k.Class != nil {
			classes, err = m.classesOf(batch, k.Class)
		}
		if err != nil {
			return err
		}
		rows := make([]schemas.Features, len(batch.Rows))
		err := observe(ctx, job, observers, batch, func(i int, x []float64, o *multilinear.Observer) {
			if k.Class != nil {
				rows[i].Vector, _ = o.Expect(classes[i], x)
			} else {
				rows[i].Vector = o.Infer(x).Expected
			}
			for _, d := range o.Seen {
				rows[i].Vector[d] = x[d]
			}
		})
		if err != nil {
			return err
		}
		if err := k.Completed.Write(rows, batch.Others); err != nil {
			return err
		}
	}
	return nil
}
