package warp

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/warp"
)

var applyKind = stage.Define[apply]("warp.apply",
	"Warps each image's parts onto the reference's, triangle by triangle, and reads them bilinearly. "+
		"A pixel that depends on a NaN landmark is NaN, which later kinds take as unseen.")

type apply struct {
	Parts  stage.In[schemas.Part]            `port:"parts" doc:"From warp.fit."`
	Images stage.In[schemas.LandmarkedImage] `port:"images,each" doc:"Images with the reference's landmarks."`
	Pixels stage.Out[schemas.Features]       `port:"pixels" doc:"The same rows, with the grey pixels of each part in turn."`
	Centre bool                              `param:"centre" default:"false" doc:"Subtract from each part of each image its own mean, which removes brightness."`
}

func (a *apply) Run(ctx context.Context, job *stage.Job) error {
	t, err := readTemplate(ctx, job, &a.Parts)
	if err != nil {
		return err
	}
	return stage.Map(ctx, job, &a.Images, &a.Pixels, func(row schemas.LandmarkedImage) (out schemas.Features, _ error) {
		points, err := t.points(row)
		if err != nil {
			return out, err
		}
		grey := warp.Plane{Height: row.Height, Width: row.Width, Values: row.Grey()}
		for _, region := range t.regions {
			pixels := region.Sample(grey, points)
			if a.Centre {
				floats.AddConst(-num.Mean(pixels), pixels)
			}
			out.Vector = append(out.Vector, pixels...)
		}
		return out, nil
	})
}
