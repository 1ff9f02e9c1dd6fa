package figure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// columns reads a table as observations. Each row is one, until spread or stack makes several of it.
// The first failure is kept in err, and what is read after it is not to be used.
type columns struct {
	table *schemas.Table
	rows  []int // of each observation
	err   error
}

func newColumns(table *schemas.Table) *columns {
	return &columns{table: table, rows: xslices.Indices(table.Len())}
}

// read loads all but the binary columns, which are large and cannot be plotted.
func (p *plot) read(ctx context.Context, job *stage.Job) (*columns, error) {
	reader, err := p.Table.Open()
	if err != nil {
		return nil, err
	}
	if err := job.Need(400*float64(reader.Len()), fmt.Sprintf("a figure of %d rows", reader.Len())); err != nil {
		return nil, err
	}
	var batches []*schemas.Table
	for batch, err := range p.Table.Batches(ctx) {
		if err != nil {
			return nil, err
		}
		for _, column := range batch.Others.Columns() {
			if strings.Contains(column.Type(), "binary") {
				batch.Others = batch.Others.Without(column.Name)
			}
		}
		batches = append(batches, batch.Others)
	}
	table, err := schemas.Concat(batches...)
	if err != nil {
		return nil, err
	}
	return newColumns(table), nil
}

func (c *columns) fail(err error) { c.err = cmp.Or(c.err, err) }

// labels joins the cells of the named columns.
func (c *columns) labels(names ...string) draw.Labels {
	if len(names) == 0 {
		return draw.Labels{}
	}
	texts := make([]string, c.table.Len())
	for i, name := range names {
		column, err := c.table.Column(name)
		if err != nil {
			c.fail(err)
			return draw.Labels{}
		}
		for row := range texts {
			if i > 0 {
				texts[row] += ", "
			}
			texts[row] += column.Canonical(row)
		}
	}
	return draw.Labels{Name: strings.Join(names, ", "), Values: xslices.Pick(texts, c.rows)}
}

func (c *columns) isNumber(name string) bool {
	_, err := schemas.Values[*float64](c.table.Slice(0, 0), name)
	return err == nil
}

func (c *columns) isVector(name string) bool {
	column, err := c.table.Column(name)
	return err == nil && strings.HasPrefix(column.Type(), "list<")
}

func (c *columns) vectors(name string) [][]float64 {
	vectors, err := schemas.Values[[]float64](c.table, name)
	if err != nil {
		c.fail(err)
		return make([][]float64, c.table.Len())
	}
	return vectors
}

// numbers reads a column, or one entry of a vector as in features[0]. A null is NaN.
func (c *columns) numbers(name string) []float64 {
	values := make([]float64, c.table.Len())
	vector, rest, _ := strings.Cut(name, "[")
	entry, err := strconv.ParseUint(strings.TrimSuffix(rest, "]"), 10, 31)
	switch {
	case c.isVector(name):
		c.fail(fmt.Errorf("column %q holds vectors; choose an entry, as in \"%s[0]\"", name, name))
	case err == nil && !c.table.Has(name):
		for row, v := range c.vectors(vector) {
			if int(entry) >= len(v) {
				c.fail(fmt.Errorf("row %d has no %s: it has %d entries, counted from 0", row+1, name, len(v)))
				break
			}
			values[row] = v[entry]
		}
	default:
		cells, err := schemas.Values[*float64](c.table, name)
		c.fail(err)
		for row, cell := range cells {
			values[row] = or(cell, math.NaN())
		}
	}
	return xslices.Pick(values, c.rows)
}

func (c *columns) optional(name *string) []float64 {
	if name == nil {
		return nil
	}
	return c.numbers(*name)
}

// axis reads numbers, or gives each value of any other column a place of its own.
func (c *columns) axis(name string) ([]float64, draw.Axis) {
	if c.table.Has(name) && !c.isNumber(name) && !c.isVector(name) {
		return c.categories(name)
	}
	return c.numbers(name), draw.Axis{Label: name}
}

func (c *columns) categories(names ...string) ([]float64, draw.Axis) {
	labels := c.labels(names...)
	places, levels := labels.Places()
	return places, draw.Axis{Label: labels.Name, Names: levels}
}

// spread makes an observation of each entry of a column of vectors, and returns their values and positions.
func (c *columns) spread(job *stage.Job, name string) (values, positions []float64) {
	vectors, count := c.vectors(name), 0
	for _, vector := range vectors {
		count += len(vector)
	}
	c.rows = nil
	c.fail(job.Need(200*float64(count), fmt.Sprintf("a figure of %d values", count)))
	if c.err != nil {
		return nil, nil
	}
	for row, vector := range vectors {
		for i, value := range vector {
			c.rows = append(c.rows, row)
			values = append(values, value)
			positions = append(positions, float64(i))
		}
	}
	return values, positions
}

// stack makes an observation of each cell of several columns, and returns their values and the columns they are from.
func (c *columns) stack(names []string) (values []float64, from draw.Labels) {
	var rows []int
	for _, name := range names {
		values = append(values, c.numbers(name)...)
		rows = append(rows, c.rows...)
		from.Values = append(from.Values, slices.Repeat([]string{name}, len(c.rows))...)
	}
	c.rows = rows
	return values, from
}

// rowNumbers counts each observation's row from 1.
func (c *columns) rowNumbers() draw.Labels {
	return draw.Labels{Name: "row", Values: xslices.Map(c.rows, func(row int) string { return strconv.Itoa(row + 1) })}
}
