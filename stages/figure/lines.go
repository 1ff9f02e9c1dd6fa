package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

var linesKind = stage.Define[lines]("figure.lines", "Draws curves of y against x. A missing y leaves a gap.")

type lines struct {
	X      *string  `param:"x" doc:"A column of numbers or of names. Left out, the position along each curve, from 0."`
	Y      []string `param:"y" doc:"A column of numbers; several, for a curve of each; or a column of vectors, for a curve of each row."`
	Error  *string  `param:"error" doc:"A column of half-heights for a band around the curves, such as sd."`
	Colour []string `param:"colour" default:"[]" doc:"Columns whose values each get a curve of their own colour."`
	Dash   []string `param:"dash" default:"[]" doc:"Columns whose values each get a curve of their own pattern of dashes."`
	Group  []string `param:"group" default:"[]" doc:"Columns whose values each get a curve, all alike, such as a seed."`
	scales
	plot
}

func (l *lines) Check() error {
	switch {
	case len(l.Y) == 0:
		return errors.New("y needs a column")
	case len(l.Y) > 1 && len(l.Colour) > 0 && len(l.Dash) > 0:
		return errors.New("several columns of y are told apart by colour or by dash, so leave one of those out")
	}
	return cmp.Or(l.plot.check(), l.scales.check())
}

func (l *lines) Run(ctx context.Context, job *stage.Job) error {
	c, err := l.read(ctx, job)
	if err != nil {
		return err
	}
	var figure draw.Lines
	var series draw.Labels
	xAxis := draw.Axis{Label: "position"}
	yAxis := draw.Axis{Label: l.Y[0]}
	vectors := len(l.Y) == 1 && c.isVector(l.Y[0])
	if vectors {
		figure.Y, _ = c.spread(job, l.Y[0])
		figure.Group = c.rowNumbers()
	} else {
		figure.Y, series = c.stack(l.Y)
		figure.Group = c.labels(l.Group...)
	}
	figure.Error = c.optional(l.Error)
	figure.Colour = c.labels(l.Colour...)
	figure.Dash = c.labels(l.Dash...)
	if len(l.Y) > 1 {
		yAxis.Label = ""
		if len(l.Colour) == 0 {
			figure.Colour = series
		} else {
			figure.Dash = series
		}
	}
	switch {
	case l.X == nil:
	case vectors && c.isVector(*l.X):
		xs, ys := c.vectors(*l.X), c.vectors(l.Y[0])
		for row := range xs {
			figure.X = append(figure.X, xs[row]...)
			if len(xs[row]) != len(ys[row]) {
				c.fail(fmt.Errorf("row %d has %d values of x and %d of y", row+1, len(xs[row]), len(ys[row])))
			}
		}
		xAxis.Label = *l.X
	case vectors:
		c.fail(fmt.Errorf("y holds vectors, so x must be vectors too, or be left out; %q is not", *l.X))
	default:
		figure.X, xAxis = c.axis(*l.X)
	}
	figure.Plot = l.apply(c, l.frame(c, xAxis, yAxis))
	if l.X == nil && c.err == nil {
		figure.X = positions(len(figure.Y), figure.Colour, figure.Dash, figure.Group, figure.Panel, figure.Row, figure.Column)
	}
	return l.save(ctx, job, l.Format, c, figure)
}

// positions counts, for each of n observations, the earlier ones that have the same labels.
func positions(n int, by ...draw.Labels) []float64 {
	out, seen := make([]float64, n), map[string]float64{}
	for i := range out {
		key := ""
		for _, labels := range by {
			if len(labels.Values) > 0 {
				key += labels.Values[i] + "\x00"
			}
		}
		out[i] = seen[key]
		seen[key]++
	}
	return out
}
