package schemas

import (
	"fmt"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// Concat stacks tables. Columns are matched by name: one that a table lacks is
// null there, and whole numbers beside fractions become float64.
func Concat(tables ...*Table) (*Table, error) {
	shape := &Table{}
	out := &Table{}
	for _, t := range tables {
		var err error
		shape, err = widen(shape, t)
		if err != nil {
			return nil, err
		}
		out.rows += t.rows
	}
	pieces := make([][]arrow.Array, len(shape.columns))
	for _, t := range tables {
		t, err := conform(t, shape)
		if err != nil {
			return nil, err
		}
		for i, c := range t.columns {
			pieces[i] = append(pieces[i], c.Array)
		}
	}
	for i, c := range shape.columns {
		values, err := join(c.Name, pieces[i])
		if err != nil {
			return nil, err
		}
		out.columns = append(out.columns, Column{c.Name, values})
	}
	return out, nil
}

// join concatenates one column's pieces. Arrow's offsets are 32 bits wide and wrap silently.
func join(name string, pieces []arrow.Array) (arrow.Array, error) {
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	total := 0
	for _, piece := range pieces {
		total += size(piece)
	}
	if _, isList := pieces[0].(array.ListLike); total > math.MaxInt32 && (!isList || total/8 > math.MaxInt32) {
		return nil, fmt.Errorf("column %q: %w", name, arrays.ErrTooLarge)
	}
	return array.Concatenate(pieces, heap)
}

// size estimates the bytes of an array's own rows, leaving out the rest of a buffer that it is a slice of.
func size(values arrow.Array) int {
	if values.Len() == 0 {
		return 0
	}
	switch a := values.(type) {
	case array.BinaryLike:
		return len(a.ValueBytes())
	case *array.Struct:
		total := 0
		for i := range a.NumField() {
			total += size(a.Field(i))
		}
		return total
	case array.ListLike:
		return size(listItems(a))
	}
	return 8 * values.Len()
}

// listItems is the items of one or more lists, end to end.
func listItems(lists array.ListLike) arrow.Array {
	from, _ := lists.ValueOffsets(0)
	_, to := lists.ValueOffsets(lists.Len() - 1)
	return array.NewSlice(lists.ListValues(), from, to)
}

// widen returns a table of no rows whose columns can hold those of both shape and t.
func widen(shape, t *Table) (*Table, error) {
	places := shape.places()
	var changed []Column
	for _, c := range t.columns {
		have := c.Array.DataType()
		if i, known := places[nfc.Of(c.Name)]; known {
			before := shape.columns[i]
			if arrow.TypeEqual(before.Array.DataType(), have) {
				continue
			}
			have = common(before.Array.DataType(), have)
			if have == nil {
				return nil, fmt.Errorf("column %q is %s in one table and %s in another", c.Name, before.Type(), c.Type())
			}
		}
		changed = append(changed, Column{c.Name, nulls(have, 0)})
	}
	return shape.With(changed...), nil
}

// common returns a type that holds the values of two different types, or nil.
func common(a, b arrow.DataType) arrow.DataType {
	switch {
	case a.ID() == arrow.NULL:
		return b
	case b.ID() == arrow.NULL:
		return a
	case a.ID() == arrow.TIMESTAMP:
		return commonTime(a.(*arrow.TimestampType), b)
	case b.ID() == arrow.TIMESTAMP:
		return commonTime(b.(*arrow.TimestampType), a)
	}
	for _, wide := range []arrow.DataType{
		arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64, arrow.BinaryTypes.String, intList, floatList, stringList,
	} {
		if readable(a, wide) && readable(b, wide) {
			return wide
		}
	}
	return nil
}

// commonTime has the finer unit. A time with a zone and one without have nothing in common.
func commonTime(a *arrow.TimestampType, other arrow.DataType) arrow.DataType {
	b, ok := other.(*arrow.TimestampType)
	switch {
	case other.ID() == arrow.DATE32 && a.TimeZone == "":
		return a
	case !ok || (a.TimeZone == "") != (b.TimeZone == ""):
		return nil
	}
	return &arrow.TimestampType{Unit: max(a.Unit, b.Unit), TimeZone: a.TimeZone}
}

// conform gives t the columns and types of shape, which widen made from it.
func conform(t, shape *Table) (*Table, error) {
	out, places := &Table{rows: t.rows}, t.places()
	for _, want := range shape.columns {
		i, has := places[nfc.Of(want.Name)]
		if !has {
			out.columns = append(out.columns, Column{want.Name, nulls(want.Array.DataType(), t.rows)})
			continue
		}
		values, err := convertExactly(t.columns[i].Array, want.Array.DataType())
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", want.Name, err)
		}
		out.columns = append(out.columns, Column{want.Name, values})
	}
	return out, nil
}
