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

// Rows yields what a query picks, in at least one batch. Unless it sorts, it reads no more than it yields.
func Rows(reader *schemas.Reader, q Query) Batches {
	return mapBatches(markedRows(reader, q), func(batch *schemas.Table) (*schemas.Table, error) {
		if len(q.Columns) > 0 {
			return batch.Select(q.Columns...)
		}
		return batch.Without(markColumn), nil
	})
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

// markedRows yields the rows that a query picks with all their columns, and with their marks if it has any.
func markedRows(reader *schemas.Reader, q Query) Batches {
	return func(yield func(*schemas.Table, error) bool) {
		batches := withMarks(reader, q.Marks)
		if q.rows != nil {
			table, err := concat(batches)
			if err == nil {
				table, err = table.Take(q.rows)
			}
			batches = Only(table, err)
		} else if len(q.Sort) > 0 {
			batches = Only(sorted(batches, q))
		}
		left := q.Limit
		for batch, err := range batches {
			if err == nil && q.Limit >= 0 {
				batch = batch.Slice(0, min(left, batch.Len()))
				left -= batch.Len()
			}
			if !yield(batch, err) || err != nil || left == 0 {
				return
			}
		}
	}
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

// sorted puts nulls last, whichever way it sorts. With a limit, it holds little more than that many rows.
func sorted(batches Batches, q Query) (*schemas.Table, error) {
	var held []*schemas.Table
	rows := 0
	for batch, err := range batches {
		if err != nil {
			return nil, err
		}
		held = append(held, batch)
		rows += batch.Len()
		if q.Limit >= 0 && rows/2 > q.Limit {
			best, err := first(held, q)
			if err != nil {
				return nil, err
			}
			held, rows = []*schemas.Table{best}, best.Len()
		}
	}
	return first(held, q)
}

// first sorts batches together, and keeps the rows within the limit.
func first(batches []*schemas.Table, q Query) (*schemas.Table, error) {
	table, err := schemas.Concat(batches...)
	if err != nil {
		return nil, err
	}
	order := xslices.Indices(table.Len())
	for _, typed := range slices.Backward(q.Sort) {
		name, down := direction(typed, table.Names())
		column, err := table.Column(name)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(order, column.Order(down))
	}
	if q.Marks != nil {
		marks, _ := table.Column(markColumn) // the batches were given it
		slices.SortStableFunc(order, func(i, j int) int { return currentFirst(marks.Text(i), marks.Text(j)) })
	}
	return table.Take(order[:q.Len(len(order))])
}

// Until ends batches with the context's error.
func Until(ctx context.Context, batches Batches) Batches {
	return mapBatches(batches, func(batch *schemas.Table) (*schemas.Table, error) { return batch, ctx.Err() })
}

// markColumn carries the marks through sorting and picking. No table of a user's has a column of this name.
const markColumn = "\x00mark"

// withMarks reads a table once, with a column of the marks unless there are none.
func withMarks(reader *schemas.Reader, marks artifact.Marks) Batches {
	if marks == nil {
		return reader.Batches()
	}
	row := 0
	return mapBatches(reader.Batches(), func(batch *schemas.Table) (*schemas.Table, error) {
		texts := make([]string, batch.Len())
		for i := range texts {
			texts[i] = marks.At(row)
			row++
		}
		return batch.With(schemas.NewColumn(markColumn, texts)), nil
	})
}

// currentFirst orders two rows by their marks, so that what is not of the run never ranks above what is.
func currentFirst(a, b string) int { return min(len(a), 1) - min(len(b), 1) }
