package view

import (
	"errors"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

// A chart is rows on their way to a figure with axes.
type chart struct {
	*schemas.Table
	draw.Plot
	named bool // the user chose the columns
	axes  []string
}

const mostLevels, mostPanels = 24, 36

func (c chart) levels(names ...string) int {
	return len(xslices.Unique(labelsOf(c.Table, names...).Values))
}

// colour is the first label that puts the rows in a few groups, or the first that the user named.
func (c chart) colour(taken ...string) draw.Labels {
	for _, column := range c.Without(taken...).Columns() {
		if !query.IsLabel(c.Table, column) {
			continue
		}
		if n := c.levels(column.Name); c.named || n > 1 && n <= mostLevels && n < c.Len() {
			return labelsOf(c.Table, column.Name)
		}
	}
	return draw.Labels{}
}

// values has NaN for a null.
func (c chart) values(name string) []float64 {
	values, err := schemas.Values[*float64](c.Table, name)
	if err != nil {
		values = make([]*float64, c.Len())
	}
	return xslices.Map(values, query.OrNaN)
}

func (c chart) embedding(name string, vectors [][]float64) (Drawing, error) {
	s := draw.Scatter{Plot: c.Plot, Equal: true, Colour: c.colour(c.axes...)}
	for _, v := range vectors {
		v = append(slices.Clone(v), math.NaN(), math.NaN())
		s.X, s.Y = append(s.X, v[0]), append(s.Y, v[1])
	}
	s.XAxis.Label, s.YAxis.Label = name+"[0]", name+"[1]"
	if c.levels(c.axes...) <= mostPanels {
		s.Panel, s.FreeX, s.FreeY = labelsOf(c.Table, c.axes...), true, true
	}
	if len(xslices.Unique(s.Colour.Values)) > 8 { // too many colours to tell apart
		s.Text = s.Colour
	}
	return drawn(s, "a scatter of %s", terminal.Count(c.Len(), "point"))
}

func (c chart) heatmap(name string, vectors [][]float64) (Drawing, error) {
	h := draw.Matrix(vectors)
	h.Page, h.XAxis.Label, h.YAxis.Label = c.Page, "entry of "+name, "row"
	labels := labelsOf(c.Table, naming(c.Table)...)
	if c.Len() <= 40 && labels.Values != nil {
		h.YAxis.Label, h.YAxis.Names = labels.Name, labels.Values
	}
	h.Shading.Signed = slices.ContainsFunc(h.Values, func(x float64) bool { return x < 0 }) &&
		slices.ContainsFunc(h.Values, func(x float64) bool { return x > 0 })
	return drawn(h, "a heat map of %s", terminal.Count(c.Len(), "vector"))
}

// metrics gives each metric a panel, against the label with the most values.
func (c chart) metrics() (Drawing, error) {
	s := draw.Scatter{Plot: c.Plot, Y: c.values("value")}
	labels := c.Without("metric", "value", "sd", "paper").Names()
	if c.levels("metric") > mostPanels {
		return Drawing{}, errors.New("there are too many metrics to give each a panel")
	}
	along := "metric"
	if len(labels) > 0 {
		along = slices.MaxFunc(labels, func(a, b string) int { return c.levels(a) - c.levels(b) })
		s.Panel, s.FreeY = labelsOf(c.Table, "metric"), true
	}
	if column, _ := c.Column(along); query.IsNumber(column) {
		s.X = c.values(along)
		s.XAxis.Log = draw.SpansDecades(s.X)
	} else { // names are read best down the side
		s.X, s.FreeX = s.Y, s.FreeY
		s.Y, s.YAxis.Names = labelsOf(c.Table, along).Places()
		s.FreeY, s.YAxis.Reversed = false, true
	}
	if s.YAxis.Names == nil {
		s.XAxis.Label = along
		if c.Has("sd") {
			s.Error = c.values("sd")
		}
	}
	others := c.Without("metric", "value", "sd", "paper", along).Names()
	if c.levels(others...) <= mostLevels {
		s.Colour = labelsOf(c.Table, others...)
	}
	return drawn(s, "a panel for each of %d metrics", c.levels("metric"))
}

// numbers draws the first two columns of numbers or, unless the user named them, the last two that vary.
func (c chart) numbers(picked *schemas.Table) (Drawing, error) {
	var names []string
	for _, column := range picked.Columns() {
		if query.IsNumber(column) && (c.named || c.levels(column.Name) > 1) {
			names = append(names, column.Name)
		}
	}
	if !c.named {
		names = names[max(0, len(names)-2):]
	}
	if len(names) == 0 {
		return Drawing{}, errors.New("it has no images, vectors or numbers to draw")
	}
	x := names[0]
	c.XAxis.Label = x
	if len(names) == 1 {
		return drawn(draw.Histogram{Plot: c.Plot, Values: c.values(x), Colour: c.colour(x)}, "a histogram of %s", x)
	}
	y := names[1]
	c.YAxis.Label, c.XAxis.Log = y, draw.SpansDecades(c.values(x))
	return drawn(draw.Scatter{Plot: c.Plot, X: c.values(x), Y: c.values(y), Colour: c.colour(x, y)}, "a scatter of %s against %s", y, x)
}
