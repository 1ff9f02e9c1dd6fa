package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

var heatmapKind = stage.Define[heatmap]("figure.heatmap",
	"Draws numbers as the colours of a grid: a cell for each row of the table, or a line of cells for each vector.")

type heatmap struct {
	X          []string `param:"x" default:"[]" doc:"Columns whose values each get a column of cells. Leave it out for vectors."`
	Y          []string `param:"y" default:"[]" doc:"Columns whose values each get a row of cells; numbers rise upwards. For vectors, what to call each."`
	Value      *string  `param:"value" doc:"A column of numbers or of vectors. Left out, value or count, or features if there is no x."`
	ValueLabel *string  `param:"value_label" doc:"The title of the colour bar. Left out, the name of the column."`
	Log        bool     `param:"log" default:"false" doc:"Make the colour scale logarithmic."`
	Numbers    bool     `param:"numbers" default:"true" doc:"Write the values in the cells, if they fit."`
	shading
	plot
}

func (h *heatmap) Check() error {
	if h.Log && h.Signed {
		return errors.New("a scale cannot be both log and signed")
	}
	return cmp.Or(h.check(), checkRange("range", h.Range, h.Log))
}

func (h *heatmap) Run(ctx context.Context, job *stage.Job) error {
	c, err := h.read(ctx, job)
	if err != nil {
		return err
	}
	value := or(h.Value, "value")
	if h.Value == nil && len(h.X) == 0 {
		value = "features"
	} else if h.Value == nil && !c.table.Has(value) && c.table.Has("count") {
		value = "count"
	}
	figure := draw.Heatmap{Shading: h.shading.shading(or(h.ValueLabel, value), h.Log), Plain: !h.Numbers}
	xAxis := draw.Axis{Label: "position"}
	yAxis := draw.Axis{Label: "row"}
	switch vectors := c.isVector(value); {
	case vectors && len(h.X) > 0:
		return fmt.Errorf("column %q holds vectors, whose entries are the columns of cells; leave x out", value)
	case vectors:
		figure.Values, figure.X = c.spread(job, value)
	case len(h.X) == 0 || len(h.Y) == 0:
		return fmt.Errorf("give x and y, or a column of vectors as value; the table has %s", strings.Join(c.table.Names(), ", "))
	default:
		figure.Values = c.numbers(value)
		figure.X, xAxis = c.categories(h.X...)
	}
	if len(h.X) > 0 || len(h.Y) > 0 && len(h.Panel)+len(h.Row)+len(h.Column) > 0 {
		figure.Y, yAxis = c.categories(h.Y...)
	} else {
		rows := newColumns(c.table)
		if names := rows.labels(h.Y...); len(h.Y) > 0 {
			yAxis = draw.Axis{Label: names.Name, Names: names.Values}
		}
		c.fail(rows.err)
		places := positions(c.table.Len(), rows.labels(h.Panel...), rows.labels(h.Row...), rows.labels(h.Column...))
		figure.Y = xslices.Pick(places, c.rows)
	}
	if len(h.X) == 1 && len(h.Y) == 1 && c.err == nil {
		alignClasses(&figure, &xAxis, &yAxis, c.labels(h.X...), c.labels(h.Y...))
	}
	if value == "count" && len(h.X) > 0 && len(h.Panel)+len(h.Row)+len(h.Column) == 0 && !h.Log && c.err == nil {
		addZeros(&figure, len(xAxis.Names), len(yAxis.Names))
	}
	yAxis.Reversed = len(h.X) == 0 || len(h.Y) > 1 || !c.isNumber(h.Y[0])
	figure.Plot = h.frame(c, xAxis, yAxis)
	return h.save(ctx, job, h.Format, c, figure)
}

// alignClasses gives two axes that name mostly the same things one list of names, so that agreement lies on the diagonal.
func alignClasses(figure *draw.Heatmap, xAxis, yAxis *draw.Axis, x, y draw.Labels) {
	places, names := draw.Labels{Values: slices.Concat(y.Values, x.Values)}.Places()
	shared := len(xAxis.Names) + len(yAxis.Names) - len(names)
	if 3*shared >= 2*len(names) {
		figure.Y, figure.X = places[:len(y.Values):len(y.Values)], places[len(y.Values):]
		xAxis.Names, yAxis.Names = names, names
	}
}

// addZeros fills the cells that a table of counts has no row for.
func addZeros(figure *draw.Heatmap, columns, rows int) {
	const mostCells = 4_000_000
	counted := map[[2]float64]bool{}
	for i, x := range figure.X {
		counted[[2]float64{x, figure.Y[i]}] = true
	}
	for i := 0; i < columns*rows && columns*rows <= mostCells; i++ {
		if x, y := float64(i%columns), float64(i/columns); !counted[[2]float64{x, y}] {
			figure.X, figure.Y, figure.Values = append(figure.X, x), append(figure.Y, y), append(figure.Values, 0)
		}
	}
}
