package schemas

import (
	"fmt"
	"math"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

var (
	floatList  = arrow.ListOf(arrow.PrimitiveTypes.Float64)
	intList    = arrow.ListOf(arrow.PrimitiveTypes.Int64)
	stringList = arrow.ListOf(arrow.BinaryTypes.String)
)

// readable reports whether a column of type have can be read as want, the
// Arrow type of a Value: an int32 as an int64, or a list<float32> as a list<float64>.
func readable(have, want arrow.DataType) bool {
	if dictionary, ok := have.(*arrow.DictionaryType); ok {
		return readable(dictionary.ValueType, want)
	}
	id := have.ID()
	switch {
	case id == arrow.NULL:
		return true
	case want.ID() == arrow.INT64:
		return arrow.IsInteger(id)
	case want.ID() == arrow.FLOAT64:
		return arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id)
	case want.ID() == arrow.STRING:
		return id == arrow.STRING || id == arrow.LARGE_STRING
	case want.ID() == arrow.BINARY:
		return id == arrow.BINARY || id == arrow.LARGE_BINARY || id == arrow.FIXED_SIZE_BINARY
	case want.ID() == arrow.LIST:
		list, ok := have.(arrow.ListLikeType)
		return ok && readable(list.Elem(), want.(*arrow.ListType).Elem())
	}
	return id == want.ID()
}

// convert returns values as type want, which they already have or are readable as.
func convert(values arrow.Array, want arrow.DataType) (arrow.Array, error) {
	if arrow.TypeEqual(values.DataType(), want) {
		return values, nil
	}
	b := array.NewBuilder(heap, want)
	for i := range values.Len() {
		if err := appendCell(b, values, i); err != nil {
			return nil, err
		}
	}
	return b.NewArray(), nil
}

// convertExactly is convert, but refuses to round a whole number, which may be an id.
func convertExactly(values arrow.Array, want arrow.DataType) (arrow.Array, error) {
	converted, err := convert(values, want)
	fractions, isFloat := converted.(*array.Float64)
	if !isFloat || !arrow.IsInteger(values.DataType().ID()) {
		return converted, err
	}
	for i, x := range fractions.Float64Values() {
		if fractions.IsValid(i) && math.Abs(x) >= 1<<53 && strconv.FormatFloat(x, 'f', 0, 64) != values.ValueStr(i) {
			return nil, fmt.Errorf("%s does not fit a float64, which the column is in another table; give both one type",
				values.ValueStr(i))
		}
	}
	return converted, nil
}

func appendCell(b array.Builder, values arrow.Array, i int) error {
	if arrays.IsNull(values, i) {
		b.AppendNull()
		return nil
	}
	if dictionary, ok := values.(*array.Dictionary); ok {
		return appendCell(b, dictionary.Dictionary(), dictionary.GetValueIndex(i))
	}
	switch b := b.(type) {
	case *array.BooleanBuilder:
		b.Append(values.(*array.Boolean).Value(i))
	case *array.Int64Builder:
		if a, ok := values.(*array.Uint64); ok && a.Value(i) > math.MaxInt64 {
			return fmt.Errorf("%d does not fit an int64", a.Value(i))
		}
		b.Append(number[int64](values, i))
	case *array.Float64Builder:
		b.Append(number[float64](values, i))
	case *array.TimestampBuilder:
		return appendTime(b, values, i)
	case *array.StringBuilder:
		b.Append(values.ValueStr(i))
	case *array.BinaryBuilder:
		b.Append(values.(interface{ Value(int) []byte }).Value(i))
	case *array.ListBuilder:
		list := values.(array.ListLike)
		b.Append(true)
		for at, end := list.ValueOffsets(i); at < end; at++ {
			if err := appendCell(b.ValueBuilder(), list.ListValues(), int(at)); err != nil {
				return err
			}
		}
	}
	return nil
}

func number[N int64 | float64](values arrow.Array, i int) N {
	switch a := values.(type) {
	case *array.Int8:
		return N(a.Value(i))
	case *array.Int16:
		return N(a.Value(i))
	case *array.Int32:
		return N(a.Value(i))
	case *array.Int64:
		return N(a.Value(i))
	case *array.Uint8:
		return N(a.Value(i))
	case *array.Uint16:
		return N(a.Value(i))
	case *array.Uint32:
		return N(a.Value(i))
	case *array.Uint64:
		return N(a.Value(i))
	case *array.Float32:
		return N(a.Value(i))
	case *array.Float64:
		return N(a.Value(i))
	case *array.Float16:
		if bits := a.Value(i).Uint16(); bits&0x7c00 == 0 { // Arrow misreads subnormals
			return N(math.Copysign(math.Ldexp(float64(bits&0x3ff), -24), -float64(bits>>15)+0.5))
		}
		return N(a.Value(i).Float32())
	}
	decimal, _ := strconv.ParseFloat(cellText(values, i), 64)
	return N(decimal)
}

// appendTime takes a date, or a timestamp of a coarser unit.
func appendTime(b *array.TimestampBuilder, values arrow.Array, i int) error {
	var n, tick int64
	if days, ok := values.(*array.Date32); ok {
		n, tick = int64(days.Value(i)), 86400e9
	} else {
		n = int64(values.(*array.Timestamp).Value(i))
		tick = int64(values.DataType().(*arrow.TimestampType).Unit.Multiplier())
	}
	scale := tick / int64(b.Type().(*arrow.TimestampType).Unit.Multiplier())
	if n*scale/scale != n {
		return fmt.Errorf("%s does not fit a %s", cellText(values, i), b.Type())
	}
	b.Append(arrow.Timestamp(n * scale))
	return nil
}
