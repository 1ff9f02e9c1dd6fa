package filter

import (
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/filter"
)

var logKind = stage.Define[log]("image.log", "Turns each image into the responses of a bank of Laplacian-of-Gaussian receptive fields. "+
	"The kernel sums to zero, as MATLAB's does. Images are read as grey, with whole-number samples scaled so that white is 1.")

type log struct {
	Images   stage.In[schemas.Image]     `port:"images,each" doc:"Any images."`
	Features stage.Out[schemas.Features] `port:"features" doc:"The same rows, with the responses, row by row from the top left, in place of the image."`
	Size     int                         `param:"size" default:"9" min:"2" max:"1001" doc:"The kernel's side, in pixels."`
	Sigma    float64                     `param:"sigma" default:"0.6" min:"0.05" max:"1000" doc:"The Gaussian's standard deviation, in pixels."`
	Stride   *int                        `param:"stride" min:"1" max:"1000000" doc:"The distance between fields, which start at the top left and lie wholly inside. Left out, it is size, so that they tile the image."`
	Pool     []int                       `param:"pool" default:"[]" min:"1" doc:"[rows, columns]: filter at every pixel, repeating the border, and take the mean over each of that many equal cells."`
}

func (l *log) Check() error {
	switch {
	case len(l.Pool) != 0 && len(l.Pool) != 2:
		return errors.New("pool is two numbers: [rows, columns]")
	case len(l.Pool) != 0 && l.Stride != nil:
		return errors.New("give stride or pool, not both: pooling filters at every pixel")
	}
	return nil
}

func (l *log) Run(ctx context.Context, job *stage.Job) error {
	kernel, stride := filter.LoG(l.Size, l.Sigma), l.Size
	if l.Stride != nil {
		stride = *l.Stride
	}
	return stage.Map(ctx, job, &l.Images, &l.Features, func(image schemas.Image) (row schemas.Features, err error) {
		pixels, pooled := image.Grey(), len(l.Pool) > 0
		switch {
		case !num.Finite(pixels):
			err = errNotFinite
		case pooled && (l.Pool[0] > image.Height || l.Pool[1] > image.Width):
			err = fmt.Errorf("an image of height %d and width %d cannot fill %d x %d cells; lower pool",
				image.Height, image.Width, l.Pool[0], l.Pool[1])
		case pooled:
			row.Vector = kernel.Pool(pixels, image.Width, l.Pool[0], l.Pool[1])
		case l.Size > min(image.Height, image.Width):
			err = fmt.Errorf("an image of height %d and width %d is smaller than the kernel; lower size from %d",
				image.Height, image.Width, l.Size)
		default:
			row.Vector = kernel.Tiles(pixels, image.Width, stride)
		}
		return row, err
	})
}
