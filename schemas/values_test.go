package schemas

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

func retyped(t arrow.DataType, values ...int) Column {
	return Column{"odd", must(arrays.As(NewColumn("", values).Array, t))}
}

func TestTimesDoNotWrap(t *testing.T) {
	got, err := NewTable(retyped(arrow.FixedWidthTypes.Date64, -1, 86_400_000)).Take([]int{0, 1})
	expect(t, "a date before 1970", "odd:date | 1969-12-31 | 1970-01-02", got, err)
	got = NewTable(retyped(arrow.FixedWidthTypes.Time64us, 0, 86_400_000_000))
	expect(t, "the end of a day", "odd:time64[us] | 00:00:00 | 24:00:00", got, nil)
	err = NewWriter(io.Discard).Write(NewTable(retyped(arrow.FixedWidthTypes.Timestamp_s, 1<<60)))
	expect(t, "nanoseconds called seconds", `error: column "odd": 1152921504606846976 seconds from 1970 is too far`, got, err)
}

func TestStackingRoundsNoWholeNumber(t *testing.T) {
	fraction := NewTable(NewColumn("id", []float64{0.5}))
	got, err := Concat(NewTable(NewColumn("id", []int{1<<53 + 1})), fraction)
	expect(t, "odd", `error: column "id": 9007199254740993 does not fit a float64`, got, err)
	got, err = Concat(NewTable(NewColumn("id", []int{-1 << 53})), fraction)
	expect(t, "even", "id:float64 | -9007199254740992 | 0.5", got, err)
}

func TestOrderIsExact(t *testing.T) {
	unsigned := array.NewUint64Builder(heap)
	unsigned.AppendValues([]uint64{1<<64 - 1, 1<<64 - 2, 1}, nil)
	const long = `["100000000000000000002", "100000000000000000001", "-100000000000000000003"]`
	for _, c := range []Column{
		{"uint64", unsigned.NewArray()},
		fromJSON("decimal128", &arrow.Decimal128Type{Precision: 38}, long),
		fromJSON("decimal256", &arrow.Decimal256Type{Precision: 50}, long),
		fromJSON("the years 10183, 1970 and -220", arrow.FixedWidthTypes.Date32, `[3000000, 0, -800000]`),
	} {
		rows := []int{0, 1, 2}
		slices.SortStableFunc(rows, c.Order(false))
		if !slices.Equal(rows, []int{2, 1, 0}) {
			t.Errorf("%s has the order %v", c.Name, rows)
		}
	}
}

func TestOnlyUTF8IsWrittenAsText(t *testing.T) {
	const latin = "caf\xe9"
	texts := NewColumn("id", []string{"tea", latin})
	nested := must(array.NewStructArray([]arrow.Array{texts.Array}, []string{"name"}))
	for _, c := range []Column{texts, NewColumn("id", [][]string{{"tea"}, {"", latin}}), {"id", nested}} {
		for _, write := range []writeFunc{writeParquet, WriteArrow} {
			written(t, write, NewTable(c).Slice(0, 1))
			err := write(io.Discard, func(yield func(*Table, error) bool) { yield(NewTable(c), nil) })
			if err == nil || !strings.Contains(err.Error(), `column "id": "caf\xe9" is not UTF-8`) {
				t.Errorf("%s gives %v", c.Type(), err)
			}
		}
	}
	named := NewTable(NewColumn(latin, []int{1}))
	expect(t, "a name", `error: the name of column "caf\xe9"`, named, NewWriter(io.Discard).Write(named))
}
