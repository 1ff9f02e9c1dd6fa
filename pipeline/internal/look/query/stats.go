package query

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/schemas"
)

// mostDistinct bounds the memory that counting a column's values takes.
const mostDistinct = 100_000

type summary struct {
	nulls, nans      int
	distinct         map[string]bool
	shapes           []string
	low, high        float64
	first, last      string // in the order of text
	n, mean, squares float64
}

func (s *summary) add(c Cells) {
	for row := range c.Array.Len() {
		if c.IsNull(row) {
			s.nulls++
			continue
		}
		shape := c.Shape(row)
		if shape != "" {
			if len(s.shapes) < 2 && !slices.Contains(s.shapes, shape) {
				s.shapes = append(s.shapes, shape)
			}
		} else if !isBinary(c.Column) && (c.Scalars == nil || len(s.distinct) <= mostDistinct) {
			s.addText(c.Canonical(row))
		}
		for x := range c.Numbers(row).All {
			s.addNumber(x)
		}
	}
}

func (s *summary) addText(text string) {
	if len(s.distinct) == 0 || text < s.first {
		s.first = strings.Clone(text) // or it would hold its whole batch
	}
	if len(s.distinct) == 0 || text > s.last {
		s.last = strings.Clone(text)
	}
	if len(s.distinct) <= mostDistinct && !s.distinct[text] {
		s.distinct[strings.Clone(text)] = true
	}
}

// addNumber is Welford's update.
func (s *summary) addNumber(x float64) {
	if math.IsNaN(x) {
		s.nans++
		return
	}
	s.low, s.high = min(s.low, x), max(s.high, x)
	if Finite(x) {
		step := x - s.mean
		s.n++
		s.mean += step / s.n
		s.squares += step * (x - s.mean)
	}
}

func (s *summary) row(column schemas.Column, digits int) []string {
	var nans, distinct, low, mean, sd, high string
	kind := shortType(column.Type())
	if len(s.shapes) == 1 {
		kind = s.shapes[0]
	} else if len(s.shapes) > 1 {
		kind = s.shapes[0] + ", …"
	}
	if len(s.distinct) > mostDistinct {
		distinct = ">" + strconv.Itoa(mostDistinct)
	} else if len(s.distinct) > 0 {
		distinct = strconv.Itoa(len(s.distinct))
	}
	if s.low <= s.high {
		low, high = Significant(s.low, digits), Significant(s.high, digits)
	} else if s.nans == 0 {
		low, high = s.first, s.last
	}
	if strings.Contains(column.Type(), "float") || s.nans > 0 {
		nans = strconv.Itoa(s.nans)
	}
	if math.Abs(s.mean) < 1e-14*math.Sqrt(s.squares/s.n) { // all that is left is rounding
		mean = "0"
	} else if s.n > 0 {
		mean = Significant(s.mean, digits)
	}
	if s.n > 1 {
		sd = Significant(math.Sqrt(s.squares/(s.n-1)), digits)
	}
	return []string{column.Name, kind, strconv.Itoa(s.nulls), nans, distinct, low, mean, sd, high}
}

// Stats describes each column in one pass. The numbers inside vectors and images
// count one by one; the mean and sd, which divides by n - 1, are of the finite ones.
func Stats(ctx context.Context, reader *schemas.Reader, q Query, digits int) (TextTable, error) {
	numbers := Heads(Numeric, "nulls", "NaNs", "distinct", "min", "mean", "sd", "max")
	v := TextTable{Heads: slices.Concat(Heads(Label, "column"), Heads(Textual, "type"), numbers)}
	names := q.Names(reader.Shape())
	summaries := make([]summary, len(names))
	for i := range summaries {
		summaries[i] = summary{distinct: map[string]bool{}, low: math.Inf(1), high: math.Inf(-1)}
	}
	for batch, err := range Until(ctx, pickedWhole(reader, q, names)) {
		if err != nil {
			return v, err
		}
		for i, name := range names {
			column, err := batch.Column(name)
			if err != nil {
				return v, err
			}
			summaries[i].add(CellsOf(batch, column))
		}
	}
	for i, name := range names {
		column, _ := reader.Shape().Column(name) // every batch had it
		v.Rows = append(v.Rows, summaries[i].row(column, digits))
	}
	return v, nil
}
