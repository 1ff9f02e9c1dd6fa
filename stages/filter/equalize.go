package filter

import (
	"context"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/filter"
)

var equalizeKind = stage.Define[equalize]("image.equalize", "Equalises each image's histogram. "+
	"A pixel becomes the share of the image's pixels that are no brighter, as in scikit-image. Colour is turned to grey first.")

type equalize struct {
	Images    stage.In[schemas.Image]  `port:"images,each" doc:"Any images."`
	Equalized stage.Out[schemas.Image] `port:"equalized" like:"images" doc:"The same rows, as grey images with values above 0 and up to 1."`
	Dtype     string                   `param:"dtype" default:"float64" oneof:"float32 float64" doc:"The type of the samples written; float32 takes half the space."`
}

func (e *equalize) Run(ctx context.Context, job *stage.Job) error {
	return stage.Map(ctx, job, &e.Images, &e.Equalized, func(image schemas.Image) (schemas.Image, error) {
		levels := image.Samples
		if image.Channels() > 1 {
			levels = image.Grey
		}
		pixels := levels()
		if !num.Finite(pixels) {
			return image, errNotFinite
		}
		filter.Flatten(pixels)
		if e.Dtype == "float64" {
			return schemas.NewImage(image.Height, image.Width, pixels), nil
		}
		narrow := xslices.Map(pixels, func(share float64) float32 { return float32(share) })
		return schemas.NewImage(image.Height, image.Width, narrow), nil
	})
}
