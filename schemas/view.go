package schemas

import (
	"cmp"
	"fmt"
	"sort"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// Select returns a reader of the named columns, in that order. Of a Parquet file, it decodes no others.
func (r *Reader) Select(names ...string) (*Reader, error) {
	view := *r
	var err error
	view.shape, err = r.shape.Select(names...)
	return &view, err
}

// Take returns a reader of the given rows in the given order, as [Table.Take] does. Of a Parquet file,
// it decodes only the row groups that hold them. It keeps a bounded number of bytes in memory, whatever the order,
// and may keep a copy of the rows in a temporary file while they are read.
func (r *Reader) Take(rows []int) (_ *Reader, err error) {
	view := *r
	view.rows, view.picked = len(rows), make([]int, len(rows))
	for i, row := range rows {
		if row < -1 || row >= r.rows {
			return nil, fmt.Errorf("there is no row %d among %d", row+1, r.rows)
		}
		view.picked[i] = row
		if row >= 0 && r.picked != nil {
			view.picked[i] = r.picked[row]
		}
	}
	if r.front != nil {
		view.front, err = r.front.Take(rows)
	}
	return &view, err
}

// Beside returns a reader with a table's columns in front, in place of any of their names. It panics if the lengths differ.
func (r *Reader) Beside(t *Table) *Reader {
	view := *r
	view.front = cmp.Or(r.front, &Table{rows: r.rows}).With(t.columns...)
	view.shape = t.Slice(0, 0).With(r.shape.Without(t.Names()...).columns...)
	return &view
}

// readRows takes rows in ascending order.
func (r *Reader) readRows(shape *Table, rows []int, use func(*Table) error) error {
	within := func(from, to int) []int { return rows[sort.SearchInts(rows, from):sort.SearchInts(rows, to)] }
	wanted := func(from, to int) bool { return len(within(from, to)) > 0 }
	return r.read(shape, wanted, func(first int, batch *Table) error {
		some := within(first, first+batch.rows)
		if len(some) == 0 {
			return nil
		}
		batch, err := batch.Take(xslices.Map(some, func(row int) int { return row - first }))
		if err != nil {
			return err
		}
		return use(batch)
	})
}
