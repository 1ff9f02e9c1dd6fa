package figure

import (
	"cmp"
	"context"
	"strings"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

var scatterKind = stage.Define[scatter]("figure.scatter", "Draws a point for each row: two columns against each other, or an embedding.")

type scatter struct {
	X      string   `param:"x" default:"features[0]" doc:"A column of numbers or of names, or one entry of a column of vectors."`
	Y      string   `param:"y" default:"features[1]" doc:"Likewise."`
	Error  *string  `param:"error" doc:"A column of half-lengths for vertical error bars."`
	Colour []string `param:"colour" default:"[]" doc:"Columns that colour the points. More than seven different numbers get a colour bar."`
	Marker []string `param:"marker" default:"[]" doc:"Columns that choose the points' shapes."`
	Label  []string `param:"label" default:"[]" doc:"Columns to write beside the points. Points that share a label get it once, near their centre."`
	Join   []string `param:"join" default:"[]" doc:"For each of these columns, a line joins the points of each value in the table's order; through the centres of their labels, if they have several."`
	Equal  *bool    `param:"equal" doc:"Make a unit as long on both axes. Left out, true if x and y are entries of one vector and have no range."`
	scales
	plot
}

func (s *scatter) Check() error { return cmp.Or(s.plot.check(), s.scales.check()) }

func (s *scatter) Run(ctx context.Context, job *stage.Job) error {
	c, err := s.read(ctx, job)
	if err != nil {
		return err
	}
	x, xAxis := c.axis(s.X)
	y, yAxis := c.axis(s.Y)
	vector, _, _ := strings.Cut(s.X, "[")
	embedding := c.isVector(vector) && strings.HasPrefix(s.Y, vector+"[") && len(s.XRange)+len(s.YRange) == 0 && s.LogX == s.LogY
	figure := draw.Scatter{
		Plot: s.apply(c, s.frame(c, xAxis, yAxis)), X: x, Y: y, Error: c.optional(s.Error),
		Colour: c.labels(s.Colour...), Marker: c.labels(s.Marker...), Text: c.labels(s.Label...), Equal: or(s.Equal, embedding),
	}
	for _, name := range s.Join {
		if column, err := c.table.Column(name); err != nil || column.Array.NullN() < c.table.Len() { // nulls say nothing of neighbours
			figure.Join = append(figure.Join, c.labels(name))
		}
	}
	return s.save(ctx, job, s.Format, c, figure)
}
