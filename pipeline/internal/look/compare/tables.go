// Package compare says how two tables, sets of files, tables of metrics or runs differ.
package compare

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

// A TableDiff is how a table differs from an earlier one.
type TableDiff struct {
	// Schema says which columns were added, removed or given another type.
	Schema []string
	// Key is the columns by which rows were matched, or empty if that was by position.
	Key []string
	// Added and Removed name rows.
	Added, Removed []string
	Changed, Same  int
	Reordered      bool
	columns        []columnDiff
}

type columnDiff struct {
	name          string
	cells, values int
	inside        bool // the values are in vectors or images
	// largest is negative until numbers have differed; where and example are of that cell, or else of the first.
	largest        float64
	where, example string
}

// Differs reports any difference but the order of rows.
func (d *TableDiff) Differs() bool {
	return len(d.Schema)+len(d.Added)+len(d.Removed)+d.Changed > 0
}

// Columns has a row for each column in which cells changed.
func (d *TableDiff) Columns() query.TextTable {
	v := query.TextTable{Heads: slices.Concat(
		query.Heads(query.Label, "column"), query.Heads(query.Numeric, "cells", "values", "largest"),
		query.Heads(query.Textual, "at", "change"),
	)}
	for _, c := range d.columns {
		row := []string{c.name, strconv.Itoa(c.cells), "", "", c.where, c.example}
		if c.inside {
			row[2] = strconv.Itoa(c.values)
		}
		if c.largest >= 0 {
			row[3] = query.Significant(c.largest, 4)
		}
		if c.cells > 0 {
			v.Rows = append(v.Rows, row)
		}
	}
	return v.Trimmed()
}

// Tables matches rows by key or, if that is empty, by the leading labels that tell them apart. Numbers differ if they
// are more than tolerance apart. It holds the keys, and of the rest only the rows that come in another order than before.
func Tables(ctx context.Context, before, after *schemas.Reader, key []string, tolerance float64) (*TableDiff, error) {
	d := &TableDiff{}
	d.compareShapes(before.Shape(), after.Shape())
	old, now, err := d.keys(ctx, before, after, key)
	if err != nil {
		return nil, err
	}
	partners, needed := d.match(old, now)
	next, stop := iter.Pull2(before.Batches())
	defer stop()
	earlier, row := window{next: next, needed: needed, columns: d.columns}, 0
	for batch, err := range query.Until(ctx, after.Batches()) {
		if err != nil {
			return nil, err
		}
		is := comparedCells(batch, d.columns)
		for i := range batch.Len() {
			if partner := partners[row+i]; partner >= 0 {
				was, j, err := earlier.take(partner)
				if err != nil {
					return nil, err
				}
				d.compareRow(was, j, is, i, tolerance, func() string { return d.name(now, row+i) })
			}
		}
		row += batch.Len()
	}
	return d, nil
}

func (d *TableDiff) compareShapes(before, after *schemas.Table) {
	for _, is := range after.Columns() {
		was, err := before.Column(is.Name)
		if err != nil {
			d.Schema = append(d.Schema, fmt.Sprintf("%s was added (%s)", is.Name, is.Type()))
			continue
		}
		if was.Type() != is.Type() {
			d.Schema = append(d.Schema, fmt.Sprintf("%s: %s -> %s", is.Name, was.Type(), is.Type()))
		}
		d.columns = append(d.columns, columnDiff{name: is.Name, largest: -1})
	}
	for _, was := range before.Without(after.Names()...).Columns() {
		d.Schema = append(d.Schema, fmt.Sprintf("%s was removed (%s)", was.Name, was.Type()))
	}
}

func comparedCells(batch *schemas.Table, columns []columnDiff) []query.Cells {
	return xslices.Map(columns, func(c columnDiff) query.Cells {
		column, _ := batch.Column(c.name) // both tables have it
		return query.CellsOf(batch, column)
	})
}

func (d *TableDiff) compareRow(was []query.Cells, j int, is []query.Cells, i int, tolerance float64, name func() string) {
	changed := false
	for k := range d.columns {
		changed = d.columns[k].compare(was[k], j, is[k], i, tolerance, name) || changed
	}
	if changed {
		d.Changed++
	} else {
		d.Same++
	}
}

func (c *columnDiff) compare(was query.Cells, j int, is query.Cells, i int, tolerance float64, name func() string) bool {
	whole := func(differs bool) bool {
		if differs {
			c.cells++
			if c.cells == 1 {
				c.where, c.example = name(), cellText(was, j)+" -> "+cellText(is, i)
			}
		}
		return differs
	}
	switch {
	case was.IsNull(j) || is.IsNull(i):
		return whole(was.IsNull(j) != is.IsNull(i))
	case !was.Numeric() || !is.Numeric():
		return whole(was.Canonical(j) != is.Canonical(i))
	case was.Images != nil && is.Images != nil && was.Shape(j) != is.Shape(i):
		return whole(true)
	case was.Images != nil && is.Images != nil && bytes.Equal(was.Images[j].Stored(), is.Images[i].Stored()):
		return whole(was.Images[j].File.Path != is.Images[i].File.Path)
	}
	a, b := was.Numbers(j), is.Numbers(i)
	if len(a) != len(b) {
		return whole(true)
	}
	values, worst := 0, 0
	for k := range a {
		if apart := distance(a[k], b[k]); apart > tolerance {
			values++
			if apart > distance(a[worst], b[worst]) {
				worst = k
			}
		}
	}
	if values == 0 { // whole numbers beyond 2^53 may differ by less than a float64 shows
		integers := is.Scalars != nil && schemas.Holds[int](was.Column) && schemas.Holds[int](is.Column)
		otherFile := is.Images != nil && is.Images[i].Samples == nil && (tolerance == 0 || len(b) == 0)
		return whole(otherFile || tolerance == 0 && integers && was.Text(j) != is.Text(i))
	}
	c.cells++
	c.values += values
	c.inside = is.Scalars == nil
	if apart := distance(a[worst], b[worst]); apart > c.largest {
		c.largest, c.where = apart, name()+is.Place(i, worst, len(b))
		c.example = strings.Join(movement(&a[worst], &b[worst])[:2], " -> ")
	}
	return true
}

func cellText(c query.Cells, row int) string {
	if c.IsNull(row) {
		return "null"
	}
	if c.Images != nil && c.Images[row].Samples == nil {
		file := c.Images[row].File
		return strings.TrimSpace(fmt.Sprintf("%s %s of %d bytes", file.Path, c.Brief(row), len(file.Bytes)))
	}
	return c.Brief(row)
}

// Changes is [TableDiff.Columns] as one sentence a column.
func (d *TableDiff) Changes() (lines []string) {
	for _, c := range d.columns {
		if c.cells == 0 {
			continue
		}
		line := fmt.Sprintf("column %s differs in %d of %d rows", c.name, c.cells, d.Changed+d.Same)
		if c.largest >= 0 {
			line += ", by up to " + query.Significant(c.largest, 4)
		}
		lines = append(lines, fmt.Sprintf("%s (%s: %s)", line, c.where, c.example))
	}
	return lines
}
