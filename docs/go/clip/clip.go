// Package clip adds one kind to Fovea.
package clip

import (
	"context"
	"embed"
	"fmt"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// Kind is what a stage names in `uses: lab.clip`.
var Kind = stage.Define[clip]("lab.clip", "Limits each entry of each vector to a range.")

type clip struct {
	Features stage.In[schemas.Features]  `port:"features,each" doc:"Any vectors."`
	Clipped  stage.Out[schemas.Features] `port:"clipped" doc:"The same rows, clipped."`
	Low      float64                     `param:"low" default:"-1" doc:"The least value kept."`
	High     float64                     `param:"high" default:"1" doc:"The greatest value kept."`
}

// Check runs when the pipeline file is read, before any job.
func (c *clip) Check() error {
	if c.Low > c.High {
		return fmt.Errorf("low, %g, is above high, %g", c.Low, c.High)
	}
	return nil
}

func (c *clip) Run(ctx context.Context, job *stage.Job) error {
	return stage.Map(ctx, job, &c.Features, &c.Clipped, func(row schemas.Features) (schemas.Features, error) {
		clipped := make([]float64, len(row.Vector)) // the input's memory is shared, and must not be changed
		for i, v := range row.Vector {
			clipped[i] = min(max(v, c.Low), c.High)
		}
		return schemas.Features{Vector: clipped}, nil
	})
}

// With its source, Fovea reruns the kind when this package changes. Without, it does so whenever the program does.
//
//go:embed *.go
var source embed.FS

func init() { stage.EmbedSource("example.org/lab/clip", source) }
