// Package arrays copies rows out of Arrow arrays of any layout, into the few
// layouts that Arrow's Parquet writer gets right.
package arrays

import (
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
)

// PlainType is the type that holds t's values with no dictionary, view, 64-bit
// offset or fixed list size. It fails for a type that Parquet cannot hold.
func PlainType(t arrow.DataType) (arrow.DataType, error) {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return PlainType(t.ValueType)
	case arrow.ExtensionType:
		return PlainType(t.StorageType())
	case *arrow.Date64Type:
		return arrow.FixedWidthTypes.Date32, nil
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
	case arrow.DecimalType:
		most := map[arrow.Type]int32{arrow.DECIMAL128: 38, arrow.DECIMAL256: 76}[t.ID()]
		if digits := t.GetPrecision(); 1 <= digits && digits <= most && 0 <= t.GetScale() && t.GetScale() <= digits {
			return t, nil
		}
	case *arrow.FixedSizeBinaryType:
		if t.ByteWidth > 0 && t.ByteWidth <= 1<<28 {
			return t, nil
		}
	case arrow.BinaryDataType:
		if t.IsUtf8() {
			return arrow.BinaryTypes.String, nil
		}
		return arrow.BinaryTypes.Binary, nil
	case *arrow.NullType, arrow.FixedWidthDataType:
		return t, nil
	case *arrow.StructType, arrow.ListLikeType:
		return MapChildren(t, func(_ int, child arrow.DataType) (arrow.DataType, error) { return PlainType(child) })
	}
	return nil, fmt.Errorf("its type, %s, is not supported", t)
}

// Field makes a nullable field, as all of a table's are.
func Field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

// MapChildren rebuilds a struct, list or map with other types inside, all
// nullable. A map's one child is the struct of its key and value.
func MapChildren(t arrow.DataType, change func(i int, child arrow.DataType) (arrow.DataType, error)) (arrow.DataType, error) {
	nested, ok := t.(arrow.NestedType)
	if !ok {
		return t, nil
	}
	fields := nested.Fields()
	for i, field := range fields {
		child, err := change(i, field.Type)
		if err != nil {
			return nil, err
		}
		fields[i] = Field(field.Name, child)
	}
	switch {
	case len(fields) == 0:
		return nil, fmt.Errorf("its type, %s, is not supported", t)
	case t.ID() == arrow.STRUCT:
		return arrow.StructOf(fields...), nil
	case t.ID() == arrow.MAP:
		entry := fields[0].Type.(*arrow.StructType)
		return arrow.MapOf(entry.Field(0).Type, entry.Field(1).Type), nil
	}
	return arrow.ListOf(fields[0].Type), nil
}

// As returns values as type want, copying them only if their type differs. See [Take].
func As(values arrow.Array, want arrow.DataType) (arrow.Array, error) {
	if arrow.TypeEqual(values.DataType(), want) {
		return values, nil
	}
	return Take(values, Span(0, values.Len()), want)
}

// Span lists the rows from up to, but not including, to.
func Span(from, to int) []int {
	rows := make([]int, to-from)
	for i := range rows {
		rows[i] = from + i
	}
	return rows
}
