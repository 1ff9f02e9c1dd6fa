// Package warp holds the kinds that bring images into register by their landmarks.
package warp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/warp"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{frameKind, fitKind, applyKind, paintKind, outlineKind} }

// A scheme is a setting for images with one number of landmarks.
type scheme interface {
	landmarks() int
	indices() []int
}

func checkSchemes[S scheme](schemes []S, param string) error {
	if len(schemes) == 0 {
		return fmt.Errorf("%s is empty", param)
	}
	for i, s := range schemes {
		if slices.ContainsFunc(schemes[:i], func(other S) bool { return other.landmarks() == s.landmarks() }) {
			return fmt.Errorf("%s has two entries for %d landmarks", param, s.landmarks())
		}
		for _, index := range s.indices() {
			if index >= s.landmarks() {
				return fmt.Errorf("%s names landmark %d, but %d landmarks count from 0 to %d", param, index, s.landmarks(), s.landmarks()-1)
			}
		}
	}
	return nil
}

func schemeFor[S scheme](schemes []S, landmarks int, param string) (none S, _ error) {
	var known []string
	for _, s := range schemes {
		if s.landmarks() == landmarks {
			return s, nil
		}
		known = append(known, fmt.Sprint(s.landmarks()))
	}
	return none, fmt.Errorf("it has %d landmarks, and %s is declared for %s; correct its landmarks, or add an entry for %d",
		landmarks, param, strings.Join(known, " or "), landmarks)
}

// A template is the parts of one reference image.
type template struct {
	height, width, landmarks, pixels int
	triangles                        [][]warp.Triangle
	regions                          []warp.Region
}

func readTemplate(ctx context.Context, job *stage.Job, in *stage.In[schemas.Part]) (*template, error) {
	parts, err := in.Read(ctx)
	if err != nil {
		return nil, err
	}
	if len(parts.Rows) == 0 {
		return nil, errors.New("input parts has no rows")
	}
	first := parts.Rows[0]
	if err := job.Need(64*float64(first.Height)*float64(first.Width), "the reference image"); err != nil {
		return nil, err
	}
	t := &template{height: first.Height, width: first.Width, landmarks: len(first.Reference) / 2}
	for _, part := range parts.Rows {
		triangles := xslices.Map(xslices.Rows(part.Triangles, 3), func(corners []int) warp.Triangle { return warp.Triangle(corners) })
		region := warp.NewRegion(warp.Points(part.Reference), triangles, t.height, t.width)
		if part.Height != t.height || part.Width != t.width || len(part.Reference) != len(first.Reference) || len(region) != part.Size {
			return nil, fmt.Errorf("part %q does not fit its triangles or the other parts; take all parts from one warp.fit", part.Name)
		}
		t.triangles = append(t.triangles, triangles)
		t.regions = append(t.regions, region)
		t.pixels += part.Size
	}
	return t, nil
}

func (t *template) points(image schemas.LandmarkedImage) ([]warp.Point, error) {
	points := warp.Points(image.XY)
	if len(points) != t.landmarks {
		return nil, fmt.Errorf("it has %d landmarks, and the parts are for %d", len(points), t.landmarks)
	}
	return points, nil
}
