package warp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/warp"
)

var frameKind = stage.Define[frame]("warp.frame",
	"Cuts a grey square out of each image, placed and sized by two anchors such as the pupils. "+
		"Each new pixel is the mean of the area that it covers, and the image's edge goes on beyond it. Nothing is rotated.")

type frame struct {
	Images  stage.In[schemas.LandmarkedImage]  `port:"images,each" doc:"Images of any sizes."`
	Framed  stage.Out[schemas.LandmarkedImage] `port:"framed" doc:"The squares, as float64 with white at 1, and the landmarks moved to match."`
	Anchors []anchors                          `param:"anchors" doc:"One entry for each number of landmarks that images may have."`
	Side    float64                            `param:"side" default:"2.8" min:"0.01" max:"100" doc:"The square's side, in distances between the anchors."`
	Drop    float64                            `param:"drop" default:"0.45" min:"-100" max:"100" doc:"How far its centre is below their midpoint, in the same unit."`
	Size    int                                `param:"size" default:"100" min:"1" doc:"Its side in pixels."`
}

type anchors struct {
	Landmarks int   `param:"landmarks" min:"2" doc:"The entry is for images with this many landmarks."`
	From      []int `param:"from" min:"0" doc:"One anchor is the mean of these landmarks, counted from 0."`
	To        []int `param:"to" min:"0" doc:"The other is the mean of these."`
}

func (a anchors) landmarks() int { return a.Landmarks }
func (a anchors) indices() []int { return slices.Concat(a.From, a.To) }

func (f *frame) Check() error {
	if slices.ContainsFunc(f.Anchors, func(a anchors) bool { return len(a.From) == 0 || len(a.To) == 0 }) {
		return errors.New("from and to each need at least one landmark")
	}
	return checkSchemes(f.Anchors, "anchors")
}

func (f *frame) Run(ctx context.Context, job *stage.Job) error {
	if err := job.Need(512*float64(f.Size)*float64(f.Size), fmt.Sprintf("size %d", f.Size)); err != nil {
		return err
	}
	return stage.Map(ctx, job, &f.Images, &f.Framed, func(row schemas.LandmarkedImage) (schemas.LandmarkedImage, error) {
		points := warp.Points(row.XY)
		square, err := f.square(points, row.Image)
		if err != nil {
			return row, err
		}
		row.XY = nil
		for _, p := range points {
			p = square.Place(p)
			row.XY = append(row.XY, p.X, p.Y)
		}
		row.Image = schemas.NewImage(f.Size, f.Size, square.Resample(row.Height, row.Width, func(y, from, to int) []float64 {
			// A photograph is far larger than its square, so only the pixels needed are turned to grey.
			pixel := len(row.Bytes) / (row.Height * row.Width)
			line := row.Bytes[y*row.Width*pixel:]
			return schemas.Image{Bytes: line[from*pixel : to*pixel], Height: 1, Width: to - from, Dtype: row.Dtype}.Grey()
		}))
		return row, nil
	})
}

func (f *frame) square(points []warp.Point, image schemas.Image) (warp.Square, error) {
	chosen, err := schemeFor(f.Anchors, len(points), "anchors")
	if err != nil {
		return warp.Square{}, err
	}
	var ends [2]warp.Point
	for k, group := range [][]int{chosen.From, chosen.To} {
		for _, i := range group {
			p := points[i]
			if !(p.X >= -1 && p.X <= float64(image.Width) && p.Y >= -1 && p.Y <= float64(image.Height)) {
				return warp.Square{}, fmt.Errorf("landmark %d, at (%g, %g), is outside the image of width %d and height %d; "+
					"if the image was resized, scale its landmarks too",
					i, p.X, p.Y, image.Width, image.Height)
			}
			ends[k].X, ends[k].Y = ends[k].X+p.X/float64(len(group)), ends[k].Y+p.Y/float64(len(group))
		}
	}
	apart := math.Hypot(ends[1].X-ends[0].X, ends[1].Y-ends[0].Y)
	if apart < 1 {
		return warp.Square{}, fmt.Errorf("its anchors are %.2g pixels apart; landmarks must be in pixels, not fractions of the image",
			apart)
	}
	centre := warp.Point{X: (ends[0].X + ends[1].X) / 2, Y: (ends[0].Y+ends[1].Y)/2 + float64(f.Drop*apart)}
	return warp.Square{Centre: centre, Side: f.Side * apart, Size: f.Size}, nil
}
