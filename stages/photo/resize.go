package photo

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var resizeKind = stage.Define[resize]("image.resize", "Brings images to one size. For 8-bit samples, the pixels are Pillow's.")

type resize struct {
	Images  stage.In[schemas.Image]  `port:"images,each" doc:"Any images."`
	Resized stage.Out[schemas.Image] `port:"resized" like:"images" doc:"The same rows, as samples of the same type. Landmarks, if they have them, move with the pixels."`
	framing
}

func (r *resize) Check() error {
	o, err := r.options()
	if err == nil && o.Height == 0 && o.Channels == 0 {
		return errors.New("set size, as in size: 224, or at least channels")
	}
	return err
}

func (r *resize) Run(ctx context.Context, job *stage.Job) error {
	o, _ := r.options() // Check has passed them
	var lostAlpha tally
	read := func(p pictures.Picture) (raster.Picture, error) {
		m, err := p.Read(o)
		if m.LostAlpha {
			lostAlpha.add("")
		}
		return m, err
	}
	err := eachPicture(ctx, job, &r.Images, o.Frame, read, func(table *schemas.Table, resized []raster.Picture) error {
		samples := schemas.Encode(xslices.Map(resized, func(m raster.Picture) schemas.Image { return pictures.Row(m.Image) }))
		table = table.With(samples.Columns()...)
		if column, err := table.Column("landmarks"); err == nil {
			points, err := schemas.ValuesOrZero[[]float64](column)
			if err != nil {
				return fmt.Errorf("landmarks cannot follow the pixels: %w; rename or drop it, with table.select", err)
			}
			for i, m := range resized {
				points[i] = m.Move(points[i])
			}
			table = table.With(schemas.NewColumnWithNulls("landmarks", points, xslices.Generate(len(points), column.IsNull)))
		}
		return r.Resized.WriteTable(table)
	})
	if lostAlpha.count > 0 {
		job.Warnf("transparency was dropped from some images; %s", alphaAdvice)
	}
	return err
}

// eachPicture hands write some rows at a time, with what change made of their pictures, which fill a frame.
func eachPicture[R any](ctx context.Context, job *stage.Job, in *stage.In[schemas.Image], frame raster.Frame,
	change func(pictures.Picture) (R, error), write func(rows *schemas.Table, changed []R) error,
) error {
	reader, err := in.Open()
	if err != nil {
		return err
	}
	for batch, err := range in.Raw(ctx) {
		if err != nil {
			return err
		}
		all, err := pictures.Of(batch.Others)
		pixels := make([]int, len(all))
		for i := 0; err == nil && i < len(all); i++ {
			pixels[i], err = pixelsAfter(job, frame, all[i].Height, all[i].Width)
			err = inRow(i, cmp.Or(all[i].Fault, err))
		}
		if err == nil {
			err = inRuns(ctx, job, len(all), func(i int) int { return pixels[i] },
				func(i int) (R, error) {
					changed, err := change(all[i])
					return changed, inRow(i, err)
				},
				func(from int, changed []R) error { return write(batch.Others.Slice(from, from+len(changed)), changed) })
		}
		if err != nil {
			return batch.Locate(err)
		}
		job.Progress(batch.First+len(all), reader.Len())
	}
	return nil
}

func inRow(row int, err error) error {
	if err != nil {
		return &schemas.RowError{Row: row, Err: err}
	}
	return nil
}
