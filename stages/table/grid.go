package table

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var gridKind = stage.Define[grid]("table.grid",
	"Makes a row for every combination of some columns' values. The last column changes fastest.")

const maxGridRows = 100_000_000

type grid struct {
	Table   stage.Out[schemas.Any] `port:"table" doc:"The combinations."`
	Columns []gridColumn           `param:"columns" doc:"Each column, as {name, values}, {name, count} or {name, from, to, step}."`
}

type gridColumn struct {
	Name   string   `param:"name" doc:"The column's name."`
	Values []string `param:"values" default:"[]" doc:"Its values."`
	Count  *int     `param:"count" min:"1" doc:"Instead of values: how many, starting at from."`
	To     *float64 `param:"to" doc:"Instead of values: the last, which is included."`
	From   float64  `param:"from" default:"0" doc:"The first value, with count or to."`
	Step   float64  `param:"step" default:"1" doc:"The distance between values, in decimal arithmetic."`
}

// decimal is the number as it was typed, so that three steps of 0.1 reach 0.3.
func decimal(x float64) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'g', -1, 64))
	return r
}

func (c gridColumn) length() (int, error) {
	switch listed := len(c.Values) > 0; {
	case listed && c.Count == nil && c.To == nil:
		return len(c.Values), nil
	case listed || (c.Count == nil) == (c.To == nil):
		return 0, errors.New("give one of values, count and to")
	case c.Count != nil:
		return *c.Count, nil
	case c.Step == 0 || (*c.To-c.From)/c.Step < 0:
		return 0, fmt.Errorf("steps of %v do not lead from %v to %v", c.Step, c.From, *c.To)
	}
	steps := new(big.Rat).Sub(decimal(*c.To), decimal(c.From))
	n, _ := steps.Quo(steps, decimal(c.Step)).Float64()
	return int(min(n, maxGridRows)) + 1, nil
}

func (c gridColumn) values(ctx context.Context, n int) (schemas.Column, error) {
	if len(c.Values) > 0 {
		return schemas.ParseColumn(c.Name, c.Values, "")
	}
	at, step := decimal(c.From), decimal(c.Step)
	whole := at.IsInt() && step.IsInt()
	ints, floats := make([]int, n), make([]float64, n)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		whole = whole && at.Num().IsInt64()
		ints[i] = int(at.Num().Int64())
		floats[i], _ = at.Float64()
		at.Add(at, step)
	}
	if whole {
		return schemas.NewColumn(c.Name, ints), ctx.Err()
	}
	return schemas.NewColumn(c.Name, floats), ctx.Err()
}

func (g *grid) Check() error {
	if len(g.Columns) == 0 {
		return errors.New("give at least one column")
	}
	var names []string
	rows := 1
	for _, c := range g.Columns {
		n, err := c.length()
		if err != nil {
			return fmt.Errorf("column %q: %w", c.Name, err)
		}
		if n > maxGridRows/rows {
			return fmt.Errorf("a grid may have %d rows, and this has more", maxGridRows)
		}
		names = append(names, c.Name)
		rows = rows * n
	}
	return checkNames(names)
}

func (g *grid) Run(ctx context.Context, job *stage.Job) error {
	var axes []*schemas.Table
	total := 1
	for _, c := range g.Columns {
		n, _ := c.length() // Check has passed
		if err := job.Need(32*float64(n), "the values of "+c.Name); err != nil {
			return err
		}
		values, err := c.values(ctx, n)
		if err != nil {
			return err
		}
		axes = append(axes, schemas.NewTable(values))
		total = total * n
	}
	const batch = 1 << 16
	for first := 0; first < total && ctx.Err() == nil; first += batch {
		var columns []schemas.Column
		rows, stride := make([]int, min(batch, total-first)), total
		for _, axis := range axes {
			stride /= axis.Len()
			for i := range rows {
				rows[i] = (first + i) / stride % axis.Len()
			}
			taken, err := axis.Take(rows)
			if err != nil {
				return err
			}
			columns = append(columns, taken.Columns()...)
		}
		if err := g.Table.WriteTable(schemas.NewTable(columns...)); err != nil {
			return err
		}
		job.Progress(first+len(rows), total)
	}
	return ctx.Err()
}
