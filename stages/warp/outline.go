package warp

import (
	"context"
	"math"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/warp"
)

var outlineKind = stage.Define[outline]("warp.outline",
	"Draws the outline of each part on each image, to check landmarks and templates by eye.")

type outline struct {
	Parts    stage.In[schemas.Part]            `port:"parts" doc:"From warp.fit."`
	Images   stage.In[schemas.LandmarkedImage] `port:"images,each" doc:"Images with the reference's landmarks, black at 0 and white at 1."`
	Outlined stage.Out[schemas.Image]          `port:"outlined" doc:"The same rows, in grey with yellow lines."`
}

func (o *outline) Run(ctx context.Context, job *stage.Job) error {
	t, err := readTemplate(ctx, job, &o.Parts)
	if err != nil {
		return err
	}
	var edges [][2]int
	for _, triangles := range t.triangles {
		edges = append(edges, warp.Outline(triangles)...)
	}
	return stage.Map(ctx, job, &o.Images, &o.Outlined, func(row schemas.LandmarkedImage) (schemas.Image, error) {
		points, err := t.points(row)
		if err != nil {
			return schemas.Image{}, err
		}
		rgb := make([]uint8, 3*row.Height*row.Width)
		for i, grey := range row.Grey() {
			if grey > 0 {
				level := uint8(math.Round(255 * min(grey, 1)))
				copy(rgb[3*i:], []uint8{level, level, level})
			}
		}
		steps := row.Height + row.Width
		for _, edge := range edges {
			for step := range steps + 1 {
				p := warp.Between(points[edge[0]], points[edge[1]], float64(step)/float64(steps))
				if x, y := math.Round(p.X), math.Round(p.Y); x >= 0 && x < float64(row.Width) && y >= 0 && y < float64(row.Height) {
					copy(rgb[3*(int(y)*row.Width+int(x)):], []uint8{255, 215, 0})
				}
			}
		}
		return schemas.NewImage(row.Height, row.Width, rgb), nil
	})
}
