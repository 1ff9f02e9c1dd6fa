// Package crop holds image.crop.
package crop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{cropKind} }

var cropKind = stage.Define[crop]("image.crop", "Cuts one rectangle out of every image. "+
	"A side that is not given closes in on whatever, in any image, differs from the background, which is an image's top left pixel.")

type crop struct {
	Images  stage.In[schemas.Image]  `port:"images,each" doc:"Images of one size."`
	Cropped stage.Out[schemas.Image] `port:"cropped" like:"images" doc:"The same rows. Landmarks, if they have them, move with the pixels."`
	Top     *int                     `param:"top" min:"0" doc:"The first row kept, counted from 0."`
	Bottom  *int                     `param:"bottom" min:"1" doc:"The first row dropped below the rectangle."`
	Left    *int                     `param:"left" min:"0" doc:"The first column kept, counted from 0."`
	Right   *int                     `param:"right" min:"1" doc:"The first column dropped to the right of it."`
	Neck    bool                     `param:"neck" default:"false" doc:"If the mean outline narrows and then widens again, as a neck does above shoulders, drop what lies below the narrow part. It has no effect if bottom is given."`
}

func (c *crop) Check() error {
	if c.Top != nil && c.Bottom != nil && *c.Top >= *c.Bottom || c.Left != nil && c.Right != nil && *c.Left >= *c.Right {
		return errors.New("top must be less than bottom, and left less than right")
	}
	return nil
}

// NeedsWholeTable reports a side that closes in on all the images.
func (c *crop) NeedsWholeTable() bool {
	return c.Top == nil || c.Bottom == nil || c.Left == nil || c.Right == nil
}

func (c *crop) Run(ctx context.Context, job *stage.Job) error {
	box, err := c.rectangle(ctx, job)
	if err != nil {
		return err
	}
	for batch, err := range c.Images.Batches(ctx) {
		if err != nil {
			return err
		}
		for i, m := range batch.Rows {
			batch.Rows[i] = cut(m, box)
		}
		others, err := shifted(batch.Others, box.Min)
		if err == nil {
			err = c.Cropped.Write(batch.Rows, others)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *crop) rectangle(ctx context.Context, job *stage.Job) (box image.Rectangle, err error) {
	var all *outline
	for batch, err := range c.Images.Batches(ctx) {
		if err != nil {
			return box, err
		}
		for i, m := range batch.Rows {
			if all == nil {
				all = newOutline(m.Height, m.Width)
			}
			if m.Height != all.height || m.Width != all.width {
				return box, fmt.Errorf("%s is %dx%d, and the first image %dx%d; one crop needs one size",
					batch.Describe(i), m.Height, m.Width, all.height, all.width)
			}
			all.add(m)
		}
	}
	if all == nil {
		return box, nil
	}
	job.Same("the size of the images", fmt.Sprintf("%dx%d", all.height, all.width))
	whole := image.Rect(0, 0, all.width, all.height)
	given := func(box image.Rectangle) image.Rectangle {
		for side, to := range map[*int]*int{&box.Min.Y: c.Top, &box.Max.Y: c.Bottom, &box.Min.X: c.Left, &box.Max.X: c.Right} {
			if to != nil {
				*side = *to
			}
		}
		return box
	}
	box = given(whole)
	if box.Empty() || !box.In(whole) {
		return box, fmt.Errorf("rows %d to %d and columns %d to %d do not lie in images of height %d and width %d",
			box.Min.Y, box.Max.Y, box.Min.X, box.Max.X, all.height, all.width)
	}
	if c.Neck && c.Bottom == nil {
		if row, found := all.belowNeck(box.Min.Y); found {
			box.Max.Y = row
			job.Logf("the outline has a neck, so rows from %d are dropped", row)
		} else {
			job.Logf("the outline has no neck with shoulders below it, so nothing is dropped for that")
		}
	}
	box = given(all.within(box))
	if box.Empty() {
		return box, errors.New("the images hold nothing but background there; give top, bottom, left and right")
	}
	job.Logf("top: %d, bottom: %d, left: %d, right: %d", box.Min.Y, box.Max.Y, box.Min.X, box.Max.X)
	return box, nil
}

func cut(m schemas.Image, box image.Rectangle) schemas.Image {
	pixel := len(m.Bytes) / (m.Height * m.Width)
	out := schemas.Image{Bytes: make([]byte, 0, pixel*box.Dx()*box.Dy()), Height: box.Dy(), Width: box.Dx(), Dtype: m.Dtype}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		out.Bytes = append(out.Bytes, m.Bytes[pixel*(y*m.Width+box.Min.X):][:pixel*box.Dx()]...)
	}
	return out
}

func shifted(others *schemas.Table, origin image.Point) (*schemas.Table, error) {
	if !others.Has("landmarks") {
		return others, nil
	}
	rows, err := schemas.Decode[schemas.Landmarks](others)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		xy := slices.Clone(row.XY)
		for k := 0; k < len(xy); k += 2 {
			xy[k], xy[k+1] = xy[k]-float64(origin.X), xy[k+1]-float64(origin.Y)
		}
		rows[i].XY = xy
	}
	return others.With(schemas.Encode(rows).Columns()...), nil
}
