package warp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/warp"
)

var fitKind = stage.Define[fit]("warp.fit",
	"Defines parts of an object on a reference image. A part is the Delaunay triangulation of its landmarks, and so their convex hull.")

type fit struct {
	Images    stage.In[schemas.LandmarkedImage] `port:"images" doc:"Images of one size and one number of landmarks, as from warp.frame."`
	Parts     stage.Out[schemas.Part]           `port:"parts" doc:"A row for each part, with its size in pixels."`
	Templates []declared                        `param:"templates" doc:"One entry for each number of landmarks that images may have."`
	Reference string                            `param:"reference" default:"first" oneof:"first mean" doc:"Whose landmarks give the parts their shapes: the first image's, or the mean of all."`
}

type declared struct {
	Landmarks int    `param:"landmarks" min:"3" doc:"The entry is for images with this many landmarks."`
	Parts     []part `param:"parts" doc:"The parts, in the order that their pixels take in a vector."`
}

type part struct {
	Name   string `param:"name" doc:"The part's name."`
	Points []int  `param:"points" min:"0" doc:"Three or more landmarks, counted from 0."`
}

func (d declared) landmarks() int { return d.Landmarks }

func (d declared) indices() (all []int) {
	for _, p := range d.Parts {
		all = append(all, p.Points...)
	}
	return all
}

func (f *fit) Check() error {
	for _, d := range f.Templates {
		if len(d.Parts) == 0 {
			return fmt.Errorf("the template for %d landmarks has no parts", d.Landmarks)
		}
		for i, p := range d.Parts {
			if len(p.Points) < 3 {
				return fmt.Errorf("part %q has %d points, and needs at least 3", p.Name, len(p.Points))
			}
			if slices.ContainsFunc(d.Parts[:i], func(other part) bool { return other.Name == p.Name }) {
				return fmt.Errorf("two parts are named %q", p.Name)
			}
		}
	}
	return checkSchemes(f.Templates, "templates")
}

func (f *fit) Run(ctx context.Context, job *stage.Job) error {
	reference, chosen, err := f.reference(ctx)
	if err != nil {
		return err
	}
	points := warp.Points(reference.Reference)
	var rows []schemas.Part
	for _, p := range chosen.Parts {
		for _, i := range p.Points {
			if !num.Finite(reference.Reference[2*i : 2*i+2]) {
				return fmt.Errorf("landmark %d, of part %q, is missing, NaN or infinite in the %s image", i, p.Name, f.Reference)
			}
		}
		triangles := warp.Delaunay(points, p.Points)
		row := reference
		row.Name = p.Name
		row.Size = len(warp.NewRegion(points, triangles, row.Height, row.Width))
		if row.Size == 0 {
			return fmt.Errorf("part %q covers no pixel of the %s image: its landmarks are on one line, or outside the image",
				p.Name, f.Reference)
		}
		for _, t := range triangles {
			row.Triangles = append(row.Triangles, t[:]...)
		}
		job.Logf("%s: %d pixels in %d triangles", row.Name, row.Size, len(triangles))
		rows = append(rows, row)
	}
	return f.Parts.Write(rows, nil)
}

// reference returns what all parts share, and the template that fits the images.
func (f *fit) reference(ctx context.Context) (shared schemas.Part, chosen declared, _ error) {
	var first string
	var n float64
	for batch, err := range f.Images.Batches(ctx) {
		if err != nil {
			return shared, chosen, err
		}
		for i, row := range batch.Rows {
			chosen, err = schemeFor(f.Templates, len(row.XY)/2, "templates")
			switch {
			case err != nil:
				return shared, chosen, fmt.Errorf("%s: %w", batch.Describe(i), err)
			case first == "":
				first, n = batch.Describe(i), 1
				shared = schemas.Part{Reference: slices.Clone(row.XY), Height: row.Height, Width: row.Width}
			case len(row.XY) != len(shared.Reference):
				return shared, chosen, fmt.Errorf("%s has %d landmarks, and %s has %d; all images need the same ones",
					batch.Describe(i), len(row.XY)/2, first, len(shared.Reference)/2)
			case f.Reference == "mean" && (row.Height != shared.Height || row.Width != shared.Width):
				return shared, chosen, fmt.Errorf("%s and %s differ in size, so their landmarks have no mean; use warp.frame first",
					batch.Describe(i), first)
			case f.Reference == "mean":
				floats.Add(shared.Reference, row.XY)
				n++
			}
		}
	}
	if first == "" {
		return shared, chosen, errors.New("there are no images to take a reference from")
	}
	floats.Scale(1/n, shared.Reference)
	return shared, chosen, nil
}
