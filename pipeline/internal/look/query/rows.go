// Package query picks the rows of a table, and summarises, pivots or exports them.
package query

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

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

// Rows yields what a query picks, in at least one batch. Unless it sorts, it reads no more than it yields.
func Rows(reader *schemas.Reader, q Query) iter.Seq2[*schemas.Table, error] {
	return func(yield func(*schemas.Table, error) bool) {
		for batch, err := range markedRows(reader, q) {
			if err == nil && len(q.Columns) > 0 {
				batch, err = batch.Select(q.Columns...)
			} else if err == nil && q.Marks != nil {
				batch = batch.Without(markColumn)
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// markedRows yields the rows that a query picks with all their columns, and with their marks if it has any.
func markedRows(reader *schemas.Reader, q Query) iter.Seq2[*schemas.Table, error] {
	return func(yield func(*schemas.Table, error) bool) {
		batches := q.batches(reader)
		if q.rows != nil {
			batches = func(yield func(*schemas.Table, error) bool) {
				table, err := concat(q.batches(reader))
				if err == nil {
					table, err = table.Take(q.rows)
				}
				yield(table, err)
			}
		} else if len(q.Sort) > 0 {
			batches = func(yield func(*schemas.Table, error) bool) { yield(sorted(reader, q)) }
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
		} else if slices.Contains(q.Columns[:i], name) {
			return fmt.Errorf("the column %q is named twice", name)
		}
	}
	return nil
}

// Len is how many of a table's rows the query picks.
func (q Query) Len(reader *schemas.Reader) int {
	if q.Limit < 0 {
		return reader.Len()
	}
	return min(q.Limit, reader.Len())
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

func concat(all iter.Seq2[*schemas.Table, error]) (*schemas.Table, error) {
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
func sorted(reader *schemas.Reader, q Query) (*schemas.Table, error) {
	var held []*schemas.Table
	rows := 0
	for batch, err := range q.batches(reader) {
		if err != nil {
			return nil, err
		}
		if held, rows = append(held, batch), rows+batch.Len(); q.Limit >= 0 && rows/2 > q.Limit {
			best, err := first(held, q)
			if err != nil {
				return nil, err
			}
			held, rows = []*schemas.Table{best}, best.Len()
		}
	}
	return first(held, q)
}

func first(batches []*schemas.Table, q Query) (*schemas.Table, error) {
	table, err := schemas.Concat(batches...)
	if err != nil {
		return nil, err
	}
	order := make([]int, table.Len())
	for i := range order {
		order[i] = i
	}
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
		slices.SortStableFunc(order, func(i, j int) int { return ownFirst(marks.Text(i), marks.Text(j)) })
	}
	if q.Limit >= 0 {
		order = order[:min(q.Limit, len(order))]
	}
	return table.Take(order)
}

// Until ends batches with the context's error.
func Until(ctx context.Context, batches iter.Seq2[*schemas.Table, error]) iter.Seq2[*schemas.Table, error] {
	return func(yield func(*schemas.Table, error) bool) {
		for batch, err := range batches {
			if err = cmp.Or(err, ctx.Err()); !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// markColumn carries the marks through sorting and picking. No table of a user's has a column of this name.
const markColumn = "\x00mark"

// batches reads a table with a column of the marks, unless there are none.
func (q Query) batches(reader *schemas.Reader) iter.Seq2[*schemas.Table, error] {
	return func(yield func(*schemas.Table, error) bool) {
		row := 0
		for batch, err := range reader.Batches() {
			if err == nil && q.Marks != nil {
				texts := make([]string, batch.Len())
				for i := range texts {
					texts[i] = q.Marks.At(row + i)
				}
				row += len(texts)
				batch = batch.With(schemas.NewColumn(markColumn, texts))
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

// ownFirst orders two rows by their marks, so that what is not of the run never ranks above what is.
func ownFirst(a, b string) int { return min(len(a), 1) - min(len(b), 1) }
