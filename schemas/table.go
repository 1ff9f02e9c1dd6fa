package schemas

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// Arrays live on the Go heap, so nothing here calls Retain or Release.
var heap = memory.NewGoAllocator()

// A Table is an immutable set of named columns of one length, held in memory.
// Names that are canonically equivalent in Unicode are one name.
type Table struct {
	rows    int
	columns []Column
}

// NewTable puts columns side by side. It panics if their lengths differ.
func NewTable(columns ...Column) *Table {
	t := &Table{}
	if len(columns) > 0 {
		t.rows = columns[0].Array.Len()
	}
	return t.With(columns...)
}

func fromRecord(record arrow.Record) *Table {
	t := &Table{rows: int(record.NumRows())}
	for i, values := range record.Columns() {
		t.columns = append(t.columns, Column{record.ColumnName(i), values})
	}
	return t
}

// Len is the number of rows.
func (t *Table) Len() int { return t.rows }

// Size estimates the bytes that the rows take in memory.
func (t *Table) Size() int {
	bytes := 0
	for _, c := range t.columns {
		bytes += size(c.Array)
	}
	return bytes
}

// Columns lists the columns in order.
func (t *Table) Columns() []Column { return slices.Clone(t.columns) }

// Names lists the columns' names in order.
func (t *Table) Names() []string {
	return perColumn(t, func(c Column) string { return c.Name })
}

func perColumn[V any](t *Table, of func(Column) V) []V {
	return fill(make([]V, len(t.columns)), func(i int) V { return of(t.columns[i]) })
}

// Has reports whether there is a column of that name.
func (t *Table) Has(name string) bool { return t.index(name) >= 0 }

func (t *Table) index(name string) int {
	name = nfc.Of(name)
	return slices.IndexFunc(t.columns, func(c Column) bool { return nfc.Of(c.Name) == name })
}

// Column finds a column by name. The error names the columns that there are.
func (t *Table) Column(name string) (Column, error) {
	if i := t.index(name); i >= 0 {
		return t.columns[i], nil
	}
	names := t.Names()
	if hint := suggest.Hint(name, names); hint != "" || len(names) == 0 {
		return Column{}, fmt.Errorf("the table has no column %q%s", name, hint)
	}
	if len(names) > 30 {
		names = append(names[:30], fmt.Sprintf("and %d more", len(names)-30))
	}
	return Column{}, fmt.Errorf("the table has no column %q; it has %s", name, strings.Join(names, ", "))
}

// With returns t with more columns. One whose name is taken replaces the old
// column in its place. It panics if a column has another length than t.
func (t *Table) With(columns ...Column) *Table {
	out, places := &Table{t.rows, t.Columns()}, t.places()
	for _, c := range columns {
		if c.Array.Len() != t.rows {
			panic(fmt.Sprintf("column %q has %d rows, and its table %d", c.Name, c.Array.Len(), t.rows))
		}
		if i, taken := places[nfc.Of(c.Name)]; taken {
			out.columns[i] = c
		} else {
			places[nfc.Of(c.Name)] = len(out.columns)
			out.columns = append(out.columns, c)
		}
	}
	return out
}

// places maps each name in NFC to its column's index, so that a table of 20,000 genes is not searched 20,000 times.
func (t *Table) places() map[string]int {
	places := make(map[string]int, len(t.columns))
	for i, c := range t.columns {
		places[nfc.Of(c.Name)] = i
	}
	return places
}

// Without returns t less the named columns, whether or not it had them.
func (t *Table) Without(names ...string) *Table {
	gone := make(map[string]bool, len(names))
	for _, name := range names {
		gone[nfc.Of(name)] = true
	}
	return &Table{t.rows, slices.DeleteFunc(t.Columns(), func(c Column) bool { return gone[nfc.Of(c.Name)] })}
}

// Select returns the named columns, in that order.
func (t *Table) Select(names ...string) (*Table, error) {
	columns, places := make([]Column, len(names)), t.places()
	for i, name := range names {
		place, found := places[nfc.Of(name)]
		if !found {
			_, err := t.Column(name)
			return nil, err
		}
		columns[i] = t.columns[place]
	}
	return (&Table{rows: t.rows}).With(columns...), nil
}

// Slice returns rows from up to, but not including, to. It copies nothing.
func (t *Table) Slice(from, to int) *Table {
	slice := func(c Column) Column { return Column{c.Name, array.NewSlice(c.Array, int64(from), int64(to))} }
	return &Table{to - from, perColumn(t, slice)}
}

// Take returns the given rows in the given order. A row may come more than
// once, and -1 gives a row of nulls.
func (t *Table) Take(rows []int) (*Table, error) {
	return t.remake(len(rows), func(values arrow.Array, plain arrow.DataType) (arrow.Array, error) {
		return arrays.Take(values, rows, plain)
	})
}

// remake changes every column's array to one of its plain type.
func (t *Table) remake(rows int, change func(values arrow.Array, plain arrow.DataType) (arrow.Array, error)) (*Table, error) {
	out := &Table{rows, t.Columns()}
	for i, c := range t.columns {
		plain, err := arrays.PlainType(c.Array.DataType())
		if err == nil {
			out.columns[i].Array, err = change(c.Array, plain)
		}
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", c.Name, err)
		}
	}
	return out, nil
}

func (t *Table) schema() *arrow.Schema {
	fields := perColumn(t, func(c Column) arrow.Field { return arrays.Field(c.Name, c.Array.DataType()) })
	return arrow.NewSchema(fields, nil)
}

func (t *Table) record() arrow.Record {
	return array.NewRecord(t.schema(), perColumn(t, func(c Column) arrow.Array { return c.Array }), int64(t.rows))
}
