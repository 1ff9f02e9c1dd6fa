package features

import (
	"context"
	"fmt"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var sliceKind = stage.Define[slice]("features.slice", "Keeps a run of each vector's entries, such as its leading principal components.")

type slice struct {
	Features stage.In[schemas.Features]  `port:"features,each" doc:"Any vectors."`
	Sliced   stage.Out[schemas.Features] `port:"sliced" doc:"The same rows, with shorter vectors."`
	Skip     int                         `param:"skip" default:"0" min:"0" doc:"How many entries to leave out at the start."`
	Limit    *int                        `param:"limit" min:"1" doc:"The most entries to keep after those. Left out, all."`
}

func (s *slice) Run(ctx context.Context, job *stage.Job) error {
	return stage.Map(ctx, job, &s.Features, &s.Sliced, func(row schemas.Features) (schemas.Features, error) {
		if s.Skip >= len(row.Vector) {
			return row, fmt.Errorf("it has %d features, and skipping %d leaves none", len(row.Vector), s.Skip)
		}
		row.Vector = row.Vector[s.Skip:]
		if s.Limit != nil {
			row.Vector = row.Vector[:min(*s.Limit, len(row.Vector))]
		}
		return row, nil
	})
}
