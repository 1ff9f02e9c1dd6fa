package view

import (
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

// Steps are the usual names for how far training has got.
var Steps = []string{"step", "epoch", "iteration"}

// mostCurvePoints is enough for 200 runs of 5,000 steps.
const mostCurvePoints = 1_000_000

// Curves are the rows of several runs, in long form: a value of some measure at each x.
type Curves struct {
	// Along names x. It is "" if the table has no steps, and then there are no values.
	Along string
	X, Y  []float64
	// Rows has the row of the table that each point is from.
	Rows     []int
	Measures []string
	// Others are the labels that tell a run's curves of one measure apart.
	Others []string
}

// CurvesOf draws along the first of a table's own columns of numbers that varies within a run, and not along an axis of
// its sweep unless there is no other. The columns of the runs come first, and then those axes.
func CurvesOf(table *schemas.Table, runColumns, swept int) (c Curves) {
	rows, names := chart{Table: table}, table.Names()
	run, leading := names[0], runColumns+swept
	isMetrics := query.IsMetrics(table.Slice(0, 0))
	var numbers, labels []string
	for _, name := range slices.Concat(names[leading:], names[runColumns:leading]) {
		column, _ := table.Column(name)
		isAxis := slices.Contains(names[:leading], name)
		switch {
		case isMetrics && slices.Contains([]string{"metric", "value", "sd", "paper"}, name):
		case query.IsNumber(column) && c.Along == "" && rows.levels(run, name) > rows.levels(run):
			c.Along = name
		case query.IsNumber(column) && !isAxis && !isMetrics:
			numbers = append(numbers, name)
		case query.IsNumber(column) || query.IsLabel(table, column):
			labels = append(labels, name)
		}
	}
	if isMetrics {
		numbers = []string{"value"}
	}
	if c.Along == "" || numbers == nil {
		return Curves{}
	}
	c.Others = labels
	for _, name := range numbers {
		c.X, c.Y = append(c.X, rows.values(c.Along)...), append(c.Y, rows.values(name)...)
		c.Rows = append(c.Rows, xslices.Indices(table.Len())...)
		measures := slices.Repeat([]string{name}, table.Len())
		if table.Has("metric") {
			measures = labelsOf(table, "metric").Values
		}
		for _, measure := range measures {
			if table.Has("metric") && len(numbers) > 1 {
				measure += ", " + name
			}
			c.Measures = append(c.Measures, measure)
		}
	}
	return c
}

// drawRuns overlays curves by run. It reports false for a table that has no steps.
func drawRuns(reader *schemas.Reader, q query.Query, title string, swept int) (_ Drawing, drew bool, _ error) {
	leading := reader.Shape().Names()[:len(q.RunColumns)+swept]
	q.Columns = xslices.Unique(slices.Concat(leading, xslices.Filter(Steps, reader.Shape().Has), q.Names(reader.Shape())))
	if q.Limit < 0 {
		q.Limit = mostCurvePoints
	}
	table, err := query.Collect(reader, q)
	if err != nil {
		return Drawing{}, true, err
	}
	c := CurvesOf(table, len(q.RunColumns), swept)
	if c.Along == "" || len(xslices.Unique(c.Measures)) > mostPanels {
		return Drawing{}, false, nil
	}
	ofPoints := func(l draw.Labels) draw.Labels {
		if l.Values != nil {
			l.Values = xslices.Pick(l.Values, c.Rows)
		}
		return l
	}
	runs := labelsOf(table, leading[0])
	count := len(xslices.Unique(runs.Values))
	if count <= 8 { // beyond which they are shaded by number
		runs = labelsOf(table, q.RunColumns[:min(len(q.RunColumns), 3)]...)
		runs.Values = xslices.Map(runs.Values, func(text string) string {
			return "@" + strings.Trim(strings.ReplaceAll(text, ", ,", ","), ", ")
		})
	}
	lines := draw.Lines{X: c.X, Y: c.Y, Colour: ofPoints(runs), Group: ofPoints(labelsOf(table, c.Others...))}
	lines.Page, lines.XAxis.Label, lines.FreeY = page(title, table.Len(), reader.Len(), "rows"), c.Along, true
	lines.Panel = draw.Labels{Values: c.Measures}
	lines.XAxis.Log = draw.SpansDecades(c.X)
	drawing, err := drawn(lines, "curves along %s, for %s", c.Along, terminal.Count(count, "run"))
	return drawing, true, err
}
