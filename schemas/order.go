package schemas

import (
	"cmp"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// Order returns a comparison of two rows, for sorting: numbers and times by
// value, anything else by its canonical text. NaN and then null come last in either direction.
func (c Column) Order(descending bool) func(i, j int) int {
	rank := make([]int8, c.Array.Len())
	compare := c.comparison()
	floating := arrow.IsFloating(c.Array.DataType().ID())
	for i := range rank {
		if c.IsNull(i) {
			rank[i] = 2
		} else if floating && math.IsNaN(number[float64](c.Array, i)) {
			rank[i] = 1
		}
	}
	return func(i, j int) int {
		switch {
		case rank[i] > 0 || rank[j] > 0:
			return cmp.Compare(rank[i], rank[j])
		case descending:
			return compare(j, i)
		}
		return compare(i, j)
	}
}

// comparison goes by a column's own type, as a float64 cannot tell large whole numbers or long decimals apart.
func (c Column) comparison() func(i, j int) int {
	switch a := c.Array.(type) {
	case *array.Timestamp:
		return comparing(a.TimestampValues())
	case *array.Duration:
		return comparing(a.DurationValues())
	case *array.Date32:
		return comparing(a.Date32Values())
	case *array.Uint64:
		return comparing(a.Uint64Values())
	case *array.Decimal128:
		return func(i, j int) int { return a.Value(i).Cmp(a.Value(j)) }
	case *array.Decimal256:
		return func(i, j int) int { return a.Value(i).Cmp(a.Value(j)) }
	}
	if whole, err := ValuesOrZero[int](c); err == nil {
		return comparing(whole)
	}
	if numbers, err := ValuesOrZero[float64](c); err == nil {
		return comparing(numbers)
	}
	return comparing(fill(make([]string, c.Array.Len()), c.Canonical))
}

func comparing[V cmp.Ordered](values []V) func(i, j int) int {
	return func(i, j int) int { return cmp.Compare(values[i], values[j]) }
}
