// Package query picks the rows of a table, and summarises, pivots or exports them.
package query

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/schemas"
)

// A Query picks rows and columns.
type Query struct {
	Columns []string
	Sort    []string // a leading - sorts downwards
	Limit   int      // negative for none
	// Marks, if set, put the rows that are not of the run last in any sorting.
	Marks artifact.Marks

	// Where and Images are for [Query.Narrow], which sets RunColumns to the names of those that it puts in front.
	Where      string
	Images     *artifact.Artifact
	RunColumns []string

	rows []int // if not nil, the only ones, in order
}

// Batches are the rows of a table, a few at a time.
type Batches = iter.Seq2[*schemas.Table, error]

// Only yields one batch.
func Only(table *schemas.Table, err error) Batches {
	return func(yield func(*schemas.Table, error) bool) { yield(table, err) }
}

// Names lists the columns that the query picks.
func (q Query) Names(shape *schemas.Table) []string {
	if len(q.Columns) == 0 {
		return shape.Names()
	}
	return q.Columns
}

// Reshapes reports a query that makes sense only of a table.
func (q Query) Reshapes() bool {
	return len(q.Columns)+len(q.Sort) > 0 || q.Where != "" || q.Images != nil
}

// Rows yields what a query picks, in at least one batch. Beside the columns that it sorts by, it reads little more than it yields.
func Rows(reader *schemas.Reader, q Query) Batches {
	return picked(reader, q, q.Names(reader.Shape()))
}

// mapBatches applies f to each batch, and ends at the first error.
func mapBatches(batches Batches, f func(*schemas.Table) (*schemas.Table, error)) Batches {
	return func(yield func(*schemas.Table, error) bool) {
		for batch, err := range batches {
			if err == nil {
				batch, err = f(batch)
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// decodable cuts batches of encoded images, so that each can be decoded at once.
func decodable(batches Batches) Batches {
	return func(yield func(*schemas.Table, error) bool) {
		for batch, err := range batches {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, piece := range pictures.Pieces(batch) {
				if !yield(piece, nil) {
					return
				}
			}
		}
	}
}

// picked yields some columns of the rows that a query picks. One of them may be [markColumn].
func picked(reader *schemas.Reader, q Query, columns []string) Batches {
	return func(yield func(*schemas.Table, error) bool) {
		view, err := q.view(reader, columns)
		if err != nil {
			yield(nil, err)
			return
		}
		view.Batches()(yield)
	}
}

// pickedWhole adds to a column of images those that say how to read it.
func pickedWhole(reader *schemas.Reader, q Query, columns []string) Batches {
	if slices.Contains(columns, "image") {
		columns = xslices.Unique(slices.Concat(columns, xslices.Filter(ImageShape, reader.Shape().Has)))
	}
	return picked(reader, q, columns)
}

func (q Query) view(reader *schemas.Reader, columns []string) (view *schemas.Reader, err error) {
	if slices.Contains(columns, markColumn) {
		reader = reader.Beside(schemas.NewTable(schemas.NewColumn(markColumn, xslices.Generate(reader.Len(), q.Marks.At))))
	}
	view, err = reader.Select(columns...)
	rows := q.rows
	switch {
	case err != nil || rows != nil:
	case len(q.Sort) > 0:
		rows, err = Order(reader, q.Sort, q.Marks)
	case q.Len(reader.Len()) == reader.Len():
		return view, nil
	default:
		rows = xslices.Indices(q.Limit)
	}
	if err != nil {
		return nil, err
	}
	return view.Take(rows[:q.Len(len(rows))])
}

// Check names a column that the query asks for and the table lacks.
func (q Query) Check(shape *schemas.Table) error {
	for _, name := range q.Sort {
		name, _ = direction(name, shape.Names())
		if _, err := shape.Column(name); err != nil {
			return err
		}
	}
	for i, name := range q.Columns {
		if _, err := shape.Column(name); err != nil {
			return err
		}
		if slices.Contains(q.Columns[:i], name) {
			return fmt.Errorf("the column %q is named twice", name)
		}
	}
	return nil
}

// Len is how many of a table's rows the query picks.
func (q Query) Len(rows int) int {
	if q.Limit < 0 {
		return rows
	}
	return min(q.Limit, rows)
}

// direction reads a leading -, unless that is part of a name.
func direction(typed string, names []string) (name string, down bool) {
	if slices.Contains(names, typed) {
		return typed, false
	}
	return strings.CutPrefix(typed, "-")
}

// Collect holds all the rows that a query picks.
func Collect(reader *schemas.Reader, q Query) (*schemas.Table, error) {
	return concat(Rows(reader, q))
}

func concat(all Batches) (*schemas.Table, error) {
	var batches []*schemas.Table
	for batch, err := range all {
		if err != nil {
			return nil, err
		}
		batches = append(batches, batch)
	}
	return schemas.Concat(batches...)
}

// Order sorts the numbers of a table's rows, and reads only the columns that it sorts by. Nulls come last, whichever way it sorts.
func Order(reader *schemas.Reader, by []string, marks artifact.Marks) ([]int, error) {
	names := xslices.Map(by, func(typed string) string {
		name, _ := direction(typed, reader.Shape().Names())
		return name
	})
	keys, err := Collect(reader, Query{Columns: xslices.Unique(names), Limit: -1})
	if err != nil {
		return nil, err
	}
	var orders []func(i, j int) int
	if marks != nil {
		orders = append(orders, func(i, j int) int { return currentFirst(marks.At(i), marks.At(j)) })
	}
	for i, name := range names {
		column, _ := keys.Column(name) // it was just read
		orders = append(orders, column.Order(name != by[i]))
	}
	rows := xslices.Indices(keys.Len())
	slices.SortFunc(rows, func(i, j int) int {
		for _, order := range orders {
			if sign := order(i, j); sign != 0 {
				return sign
			}
		}
		return i - j
	})
	return rows, nil
}

// Until ends batches with the context's error.
func Until(ctx context.Context, batches Batches) Batches {
	return mapBatches(batches, func(batch *schemas.Table) (*schemas.Table, error) { return batch, ctx.Err() })
}

// markColumn has the marks of the rows. No table of a user's has a column of this name.
const markColumn = "\x00mark"

// currentFirst orders two rows by their marks, so that what is not of the run never ranks above what is.
func currentFirst(a, b string) int { return min(len(a), 1) - min(len(b), 1) }
