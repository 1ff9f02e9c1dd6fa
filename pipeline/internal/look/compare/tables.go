// Package compare says how two tables, sets of files, tables of metrics or runs differ.
package compare

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"sort"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/lists"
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
	v := query.TextTable{Heads: []query.Head{
		{Name: "column", Role: query.Label}, {Name: "cells", Role: query.Numeric}, {Name: "values", Role: query.Numeric},
		{Name: "largest", Role: query.Numeric}, {Name: "at", Role: query.Textual}, {Name: "change", Role: query.Textual},
	}}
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
		} else if was.Type() != is.Type() {
			d.Schema = append(d.Schema, fmt.Sprintf("%s: %s -> %s", is.Name, was.Type(), is.Type()))
		}
		d.columns = append(d.columns, columnDiff{name: is.Name, largest: -1})
	}
	for _, was := range before.Without(after.Names()...).Columns() {
		d.Schema = append(d.Schema, fmt.Sprintf("%s was removed (%s)", was.Name, was.Type()))
	}
}

func comparedCells(batch *schemas.Table, columns []columnDiff) []query.Cells {
	all := make([]query.Cells, len(columns))
	for i, c := range columns {
		column, _ := batch.Column(c.name) // both tables have it
		all[i] = query.CellsOf(batch, column)
	}
	return all
}

// keys gives each row of both tables a text that no other row of its table has.
func (d *TableDiff) keys(ctx context.Context, before, after *schemas.Reader, asked []string) (old, now []string, err error) {
	candidates := asked
	if len(asked) == 0 {
		candidates = keyCandidates(before.Shape(), after.Shape())
	}
	var tables [2]*schemas.Table
	var texts [2][]string
	for i, reader := range []*schemas.Reader{before, after} {
		texts[i] = make([]string, reader.Len())
		if err := (query.Query{Columns: candidates}).Check(reader.Shape()); err != nil {
			return nil, nil, project.Usage(fmt.Errorf("--key: %w", err))
		} else if len(candidates) > 0 && ctx.Err() == nil {
			if tables[i], err = query.Collect(reader, query.Query{Columns: candidates, Limit: -1}); err != nil {
				return nil, nil, err
			}
		}
	}
	for n := 1; n <= len(candidates) && ctx.Err() == nil; n++ {
		for i, table := range tables {
			column := table.Columns()[n-1]
			for row := range texts[i] {
				texts[i][row] += column.Canonical(row) + "\x00"
			}
		}
		if d.Key = candidates[:n]; n >= len(asked) && len(lists.Unique(texts[0])) == before.Len() && len(lists.Unique(texts[1])) == after.Len() {
			return texts[0], texts[1], nil
		}
	}
	if len(asked) > 0 && ctx.Err() == nil {
		return nil, nil, project.Usage(fmt.Errorf("several rows have the same %s; add a column to --key", strings.Join(asked, ", ")))
	}
	d.Key = nil
	for _, side := range texts {
		for row := range side {
			side[row] = strconv.Itoa(row + 1)
		}
	}
	return texts[0], texts[1], ctx.Err()
}

// keyCandidates are the labels that both tables have. Before the last label, as on the axes of a sweep, a fraction is one too.
func keyCandidates(before, after *schemas.Table) (names []string) {
	var fractions []string
	for _, column := range after.Columns() {
		switch {
		case !before.Has(column.Name) || query.IsMetrics(after) && column.Name == "value":
		case query.IsLabel(after, column):
			names, fractions = append(append(names, fractions...), column.Name), nil
		case query.IsFloat(column):
			fractions = append(fractions, column.Name)
		}
	}
	return names
}

func (d *TableDiff) name(keys []string, row int) string {
	if len(d.Key) == 0 {
		return "row " + keys[row]
	}
	parts := strings.SplitN(strings.TrimSuffix(keys[row], "\x00"), "\x00", len(d.Key))
	for i := range parts {
		parts[i] = d.Key[i] + "=" + parts[i]
	}
	return strings.Join(parts, " ")
}

// match gives each row its earlier self, or -1, and says which earlier rows are so needed.
func (d *TableDiff) match(old, now []string) (partners []int, needed []bool) {
	places := make(map[string]int, len(old))
	for i, key := range old {
		places[key] = i
	}
	partners, needed = make([]int, len(now)), make([]bool, len(old))
	last := -1
	for i, key := range now {
		if j, known := places[key]; known {
			partners[i], needed[j], d.Reordered, last = j, true, d.Reordered || j < last, j
		} else {
			partners[i], d.Added = -1, append(d.Added, d.name(now, i))
		}
	}
	for j := range old {
		if !needed[j] {
			d.Removed = append(d.Removed, d.name(old, j))
		}
	}
	return partners, needed
}

// A window reads a table as its rows are asked for, and lets go of each batch with its last needed row.
type window struct {
	next    func() (*schemas.Table, error, bool)
	needed  []bool
	columns []columnDiff
	held    []heldBatch
	read    int
}

type heldBatch struct {
	cells         []query.Cells
	first, wanted int
}

func (w *window) take(row int) ([]query.Cells, int, error) {
	for w.read <= row {
		batch, err, _ := w.next() // the reader yields an error if the rows run out
		if err != nil {
			return nil, 0, err
		}
		held := heldBatch{first: w.read}
		w.read += batch.Len()
		for _, needed := range w.needed[held.first:w.read] {
			if needed {
				held.wanted++
			}
		}
		if held.wanted > 0 {
			held.cells = comparedCells(batch, w.columns)
		}
		w.held = append(w.held, held)
	}
	held := &w.held[sort.Search(len(w.held), func(i int) bool { return w.held[i].first > row })-1]
	found := held.cells
	if held.wanted--; held.wanted == 0 {
		held.cells = nil
	}
	return found, row - held.first, nil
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
			if c.cells++; c.cells == 1 {
				c.where, c.example = name(), spelled(was, j)+" -> "+spelled(is, i)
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
	case was.Images != nil && is.Images != nil && bytes.Equal(was.Images[j].Bytes, is.Images[i].Bytes):
		return false
	}
	a, b := was.Numbers(j), is.Numbers(i)
	if len(a) != len(b) {
		return whole(true)
	}
	values, worst := 0, 0
	for k := range a {
		if apart := distance(a[k], b[k]); apart > tolerance {
			if values++; apart > distance(a[worst], b[worst]) {
				worst = k
			}
		}
	}
	if values == 0 { // whole numbers beyond 2^53 may differ by less than a float64 shows
		return whole(tolerance == 0 && is.Scalars != nil && schemas.Holds[int](was.Column) && schemas.Holds[int](is.Column) && was.Text(j) != is.Text(i))
	}
	c.cells, c.values, c.inside = c.cells+1, c.values+values, is.Scalars == nil
	if apart := distance(a[worst], b[worst]); apart > c.largest {
		c.largest, c.where, c.example = apart, name()+is.Place(i, worst), strings.Join(movement(&a[worst], &b[worst])[:2], " -> ")
	}
	return true
}

func spelled(c query.Cells, row int) string {
	if c.IsNull(row) {
		return "null"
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
