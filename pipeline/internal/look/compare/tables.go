// Package compare says how two tables, sets of files, tables of metrics or runs differ.
package compare

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/fovea-dag/fovea/internal/keyed"
	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

// A TableDiff is how a table differs from an earlier one.
type TableDiff struct {
	// Schema says which columns were added, removed or given another type.
	Schema []string
	// Key is the columns by which rows were matched, or empty if that was by position.
	Key                           []string
	Added, Removed, Changed, Same int
	// FewAdded and FewRemoved name the first of those rows.
	FewAdded, FewRemoved []string
	Reordered            bool
	columns              []columnDiff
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
	return len(d.Schema)+d.Added+d.Removed+d.Changed > 0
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
// are more than tolerance apart. It holds the keys, and of the rest a few batches.
func Tables(ctx context.Context, before, after *schemas.Reader, key []string, tolerance float64) (*TableDiff, error) {
	d := &TableDiff{}
	d.compareShapes(before.Shape(), after.Shape())
	p, err := pair(ctx, before, after, key)
	if err != nil {
		return nil, err
	}
	added, removed := p.added(), p.removed()
	d.Key, d.Added, d.Removed = p.key, len(added), len(removed)
	d.FewAdded, d.FewRemoved = p.few(xslices.Pick(p.numbers, added)), p.few(removed)
	earlier, later := p.rows()
	d.Reordered = !slices.IsSorted(earlier)
	// Paired rows agree in their key, unless its type has changed. The shapes of images are needed to read them.
	d.columns = slices.DeleteFunc(d.columns, func(c columnDiff) bool {
		return d.Schema == nil && slices.Contains(p.key, c.name) && !slices.Contains(query.ImageShape, c.name)
	})
	narrow := func(reader *schemas.Reader, rows []int) *schemas.Reader {
		needed := xslices.Filter(reader.Shape().Names(), func(name string) bool {
			compared := slices.ContainsFunc(d.columns, func(c columnDiff) bool { return nfc.Equal(c.name, name) })
			return compared || slices.Contains(query.ImageShape, name)
		})
		reader, _ = reader.Select(needed...) // which are its own, as the rows are
		if len(rows) < reader.Len() || !slices.IsSorted(rows) {
			reader, _ = reader.Take(rows)
		}
		return reader
	}
	before, after = narrow(before, earlier), narrow(after, later)
	return d, keyed.Zip(before, after, func(first int, before, after *schemas.Table) error {
		was, is := comparedCells(before, d.columns), comparedCells(after, d.columns)
		changed := make([]bool, after.Len())
		name := func(row int) string { return p.name(p.numbers[later[first+row]]) }
		for k := range d.columns {
			d.columns[k].compareAll(&was[k], &is[k], tolerance, changed, name)
		}
		for _, differs := range changed {
			if differs {
				d.Changed++
			} else {
				d.Same++
			}
		}
		return ctx.Err()
	})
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

// compareAll marks the rows of a batch whose cells differ.
func (c *columnDiff) compareAll(was, is *query.Cells, tolerance float64, changed []bool, name func(row int) string) {
	if array.Equal(was.Array, is.Array) && is.Images == nil { // whose shapes are in other columns
		return
	}
	exact := is.Scalars != nil && was.Scalars != nil && query.IsFloat(is.Column)
	for row := range changed {
		if exact && was.Scalars[row] == is.Scalars[row] && was.IsNull(row) == is.IsNull(row) {
			continue
		}
		changed[row] = c.compare(*was, *is, row, tolerance, func() string { return name(row) }) || changed[row]
	}
}

func (c *columnDiff) compare(was, is query.Cells, i int, tolerance float64, name func() string) bool {
	whole := func(differs bool) bool {
		if differs {
			c.cells++
			if c.cells == 1 {
				c.where, c.example = name(), cellText(was, i)+" -> "+cellText(is, i)
			}
		}
		return differs
	}
	switch {
	case was.IsNull(i) || is.IsNull(i):
		return whole(was.IsNull(i) != is.IsNull(i))
	case !was.Numeric() || !is.Numeric():
		return whole(was.Canonical(i) != is.Canonical(i))
	case was.Images != nil && is.Images != nil && was.Shape(i) != is.Shape(i):
		return whole(true)
	case was.Images != nil && is.Images != nil && bytes.Equal(was.Images[i].Stored(), is.Images[i].Stored()):
		return whole(was.Images[i].File.Path != is.Images[i].File.Path)
	}
	a, b := was.Numbers(i), is.Numbers(i)
	if a.Len != b.Len || a.Lines != b.Lines {
		return whole(true)
	}
	var from, to float64
	values, worst := 0, 0
	for y := range a.Lines {
		old, now := a.Line(y), b.Line(y)
		for k := range old {
			if apart := distance(old[k], now[k]); apart > tolerance {
				values++
				if apart > distance(from, to) {
					worst, from, to = y*len(old)+k, old[k], now[k]
				}
			}
		}
	}
	if values == 0 { // whole numbers beyond 2^53 may differ by less than a float64 shows
		integers := is.Scalars != nil && schemas.Holds[int](was.Column) && schemas.Holds[int](is.Column)
		otherFile := is.Images != nil && is.Images[i].Samples == nil && (tolerance == 0 || b.Len == 0)
		return whole(otherFile || tolerance == 0 && integers && was.Text(i) != is.Text(i))
	}
	c.cells++
	c.values += values
	c.inside = is.Scalars == nil
	if apart := distance(from, to); apart > c.largest {
		c.largest, c.where = apart, name()+is.Place(i, worst, b.Len)
		c.example = strings.Join(movement(new(from), new(to))[:2], " -> ")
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
