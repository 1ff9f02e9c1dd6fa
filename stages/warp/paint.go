package warp

import (
	"context"
	"math"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var paintKind = stage.Define[paint]("warp.paint",
	"Paints vectors of pixels back onto the reference's parts. Where parts overlap, the later one shows.")

type paint struct {
	Parts  stage.In[schemas.Part]     `port:"parts" doc:"From warp.fit."`
	Pixels stage.In[schemas.Features] `port:"pixels,each" doc:"Vectors laid out as warp.apply gives them."`
	Images stage.Out[schemas.Image]   `port:"images" doc:"The same rows, as float64 images that are NaN outside the parts."`
	Trim   bool                       `param:"trim" default:"false" doc:"Keep only the rectangle around the parts."`
}

func (p *paint) Run(ctx context.Context, job *stage.Job) error {
	t, err := readTemplate(ctx, job, &p.Parts)
	if err != nil {
		return err
	}
	top, left, bottom, right := 0, 0, t.height-1, t.width-1
	if p.Trim {
		top, left, bottom, right = bottom, right, top, left
		for _, region := range t.regions {
			for _, pixel := range region {
				y, x := pixel.Index/t.width, pixel.Index%t.width
				top = min(top, y)
				left = min(left, x)
				bottom = max(bottom, y)
				right = max(right, x)
			}
		}
	}
	height, width := bottom-top+1, right-left+1
	return stage.Map(ctx, job, &p.Pixels, &p.Images, func(row schemas.Features) (schemas.Image, error) {
		if err := vector.Partial(row.Vector, t.pixels); err != nil {
			return schemas.Image{}, err
		}
		canvas, rest := vector.Unseen(height*width), row.Vector
		for _, region := range t.regions {
			for i, pixel := range region {
				if !math.IsNaN(rest[i]) {
					canvas[(pixel.Index/t.width-top)*width+pixel.Index%t.width-left] = rest[i]
				}
			}
			rest = rest[len(region):]
		}
		return schemas.NewImage(height, width, canvas), nil
	})
}
