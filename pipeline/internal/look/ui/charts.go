package ui

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/expr"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

// A bar counts some rows. Where picks them, unless no expression can.
type bar struct {
	Label string `json:"label"`
	Count int    `json:"count"`
	Where string `json:"where"`
}

type histogram struct {
	Bars []bar `json:"bars"`
	// Others counts the values that have no bar.
	Others int `json:"others"`
}

const mostBars = 16

func (s *Server) histogram(r request) (h histogram, _ error) {
	v, err := s.selection(r)
	if err != nil {
		return h, err
	}
	if !slices.Contains(v.light(), r.Get("column")) {
		return h, fmt.Errorf("%q is no column of labels or numbers", r.Get("column"))
	}
	cells, err := take(v.labelled(), v.picked, r.Get("column"))
	if err != nil {
		return h, err
	}
	c := cells.Columns()[0]
	name, counts, first := term(c.Name), map[string]int{}, map[string]int{}
	for row := range cells.Len() {
		if !c.IsNull(row) {
			counts[c.Text(row)]++
			first[c.Text(row)] = row
		}
	}
	if query.IsNumber(c) && len(counts) > mostBars {
		h.Bars = bins(c, name)
	} else {
		texts, order := slices.Collect(maps.Keys(counts)), c.Order(false)
		slices.SortFunc(texts, func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
		texts, h.Others = texts[:min(len(texts), mostBars)], max(0, len(texts)-mostBars)
		if h.Others == 0 {
			slices.SortFunc(texts, func(a, b string) int { return order(first[a], first[b]) })
		}
		h.Bars = xslices.Map(texts, func(text string) bar { return bar{query.Clip(text, 60), counts[text], equals(c, first[text])} })
	}
	if nulls := c.Array.NullN(); nulls > 0 {
		h.Bars = append(h.Bars, bar{"(empty)", nulls, "is_null(" + name + ")"})
	}
	return h, nil
}

// equals is a filter for the rows that have the value of one, or "" if that cannot be written.
func equals(c schemas.Column, row int) string {
	name, text := term(c.Name), c.Text(row)
	if query.IsFloat(c) { // an expression sees a float32 as the float64 nearest to it
		x, _ := schemas.ValuesOrZero[float64](schemas.NewTable(c).Slice(row, row+1).Columns()[0]) // it is one
		text = strconv.FormatFloat(x[0], 'g', -1, 64)
	}
	switch x, _ := strconv.ParseFloat(text, 64); {
	case query.IsNumber(c) && !query.Finite(x), strings.Contains(text, "'") && strings.Contains(text, `"`):
		return ""
	case query.IsNumber(c) || schemas.Holds[bool](c):
		return name + " == " + text
	case strings.Contains(text, "'"):
		return name + ` == "` + text + `"`
	}
	return name + " == '" + text + "'"
}

// bins are 1, 2 or 5 times a power of ten wide.
func bins(c schemas.Column, name string) (bars []bar) {
	all, _ := schemas.Values[*float64](schemas.NewTable(c), c.Name) // they are numbers
	values := xslices.Filter(xslices.Map(all, query.OrNaN), query.Finite)
	slices.Sort(values)
	low, high := values[0], values[len(values)-1]
	width := math.Pow(10, math.Floor(math.Log10(high/mostBars-low/mostBars)))
	for _, factor := range []float64{2, 2.5, 2} {
		if high/width-low/width > mostBars {
			width *= factor
		}
	}
	edge := func(i float64) (float64, string) {
		text := strconv.FormatFloat((math.Floor(low/width)+i)*width, 'g', 15, 64)
		x, _ := strconv.ParseFloat(text, 64) // as the expression will read it
		return x, strconv.FormatFloat(x, 'f', -1, 64)
	}
	for i := -1.0; i <= mostBars+1; i++ {
		from, fromText := edge(i)
		to, toText := edge(i + 1)
		if to > low && from <= high {
			count := sort.SearchFloat64s(values, to) - sort.SearchFloat64s(values, from)
			where := fmt.Sprintf("%s >= %s and %[1]s < %[3]s", name, fromText, toText)
			bars = append(bars, bar{query.Number(from) + " to " + query.Number(to), count, where})
		}
	}
	return bars
}

type points struct {
	X []number `json:"x"`
	Y []number `json:"y"`
	// Colours index Levels. If there are none, they are values for a scale.
	Colours []number `json:"colours,omitempty"`
	Levels  []string `json:"levels,omitempty"`
	// Of counts the rows, of which a large table gives an even sample.
	Of int `json:"of"`
}

const mostPoints, mostLevels = 200_000, 10

func (s *Server) points(r request) (p points, _ error) {
	v, err := s.selection(r)
	if err != nil {
		return p, err
	}
	p.Of = v.len()
	count := min(p.Of, mostPoints)
	reader, err := s.readerFor(v.table, r.Get("x"), r.Get("y"))
	if err != nil {
		return p, err
	}
	reader, _ = reader.Take(xslices.Generate(count, func(i int) int { return v.at(i * p.Of / count) })) // they are its own
	axes, err := evaluate(r.ctx, reader, r.Get("x"), r.Get("y"))
	if err != nil {
		return p, err
	}
	p.X, p.Y = numbers(axes[0]), numbers(axes[1])
	if !slices.Contains(v.light(), r.Get("colour")) {
		return p, nil
	}
	colours, err := take(reader, nil, r.Get("colour"))
	if err == nil {
		p.Colours, p.Levels = levelsOf(colours.Columns()[0])
	}
	return p, err
}

// evaluate gives the numbers of some expressions, with NaN for null.
func evaluate(ctx context.Context, reader *schemas.Reader, sources ...string) ([][]float64, error) {
	parsed, err := xslices.TryMap(sources, expr.Parse)
	if err == nil {
		reader, err = reader.Select(xslices.Unique(slices.Concat(xslices.Map(parsed, (*expr.Expr).Columns)...))...)
	}
	if err != nil {
		return nil, err
	}
	all := make([][]float64, len(parsed))
	for batch, err := range query.Until(ctx, reader.Batches()) {
		if err != nil {
			return nil, err
		}
		scope := expr.Scope{First: len(all[0]), Column: func(name string) (expr.Bound, error) { return expr.BindColumn(batch, name) }}
		for i, e := range parsed {
			column, err := e.Evaluate(sources[i], batch.Len(), scope)
			if err != nil {
				return nil, err
			}
			values, err := schemas.Values[*float64](schemas.NewTable(column), column.Name)
			if err != nil {
				return nil, fmt.Errorf("%s is %s, and an axis needs numbers", sources[i], column.Type())
			}
			all[i] = append(all[i], xslices.Map(values, query.OrNaN)...)
		}
	}
	return all, nil
}

// levelsOf gives the commonest values a colour each, and all others one more.
func levelsOf(c schemas.Column) (colours []number, levels []string) {
	texts := xslices.Generate(c.Array.Len(), c.Text)
	groups := xslices.Groups(texts)
	if query.IsNumber(c) && len(groups) > mostLevels {
		values, _ := schemas.Values[*float64](schemas.NewTable(c), c.Name) // they are numbers
		return numbers(xslices.Map(values, query.OrNaN)), nil
	}
	slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
	named, order := groups[:min(len(groups), mostLevels)], c.Order(false)
	slices.SortFunc(named, func(a, b []int) int { return order(a[0], b[0]) })
	colours = slices.Repeat([]number{mostLevels}, len(texts))
	for level, rows := range named {
		levels = append(levels, cmp.Or(query.Clip(texts[rows[0]], 40), "(empty)"))
		for _, row := range rows {
			colours[row] = number(level)
		}
	}
	if len(groups) > mostLevels {
		levels = append(levels, fmt.Sprint(len(groups)-mostLevels, " others"))
	}
	return colours, levels
}
