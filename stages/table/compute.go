package table

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fovea-dag/fovea/internal/expr"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var computeKind = stage.Define[compute]("table.compute", "Adds or replaces columns, each from an expression. "+
	"A name in an expression is the input's column or, if there is none, another of the new ones.")

type compute struct {
	Table    stage.In[schemas.Any]  `port:"table,each" doc:"Any table."`
	Computed stage.Out[schemas.Any] `port:"computed" doc:"The same rows, with the new columns last, sorted by name."`
	Columns  map[string]string      `param:"columns" doc:"Name: expression, such as (row + col // 2) % 2, index() for the row's index from 0, or \"'text'\" for constant text."`
}

func (c *compute) parse() (map[string]*expr.Expr, error) {
	parsed := map[string]*expr.Expr{}
	names := slices.Sorted(maps.Keys(c.Columns))
	for _, name := range names {
		var err error
		parsed[name], err = expr.Parse(c.Columns[name])
		if err != nil {
			return nil, fmt.Errorf("columns.%s: %w", name, err)
		}
	}
	return parsed, checkNames(names)
}

func (c *compute) Check() error {
	_, err := c.parse()
	return err
}

func (c *compute) NeedsWholeTable() bool {
	parsed, _ := c.parse() // which Check has done
	return slices.ContainsFunc(slices.Collect(maps.Values(parsed)), (*expr.Expr).UsesIndex)
}

func (c *compute) Run(ctx context.Context, job *stage.Job) error {
	parsed, err := c.parse()
	if err != nil {
		return err
	}
	return stream(ctx, job, c.Table.Open, &c.Computed, func(batch *schemas.Table, first int) (*schemas.Table, error) {
		run := &computation{parsed, batch, first, map[string]*schemas.Column{}}
		for _, name := range slices.Sorted(maps.Keys(parsed)) {
			column, err := run.column(name)
			if err != nil {
				return nil, err
			}
			batch = batch.With(column)
		}
		return batch, nil
	})
}

// A computation makes one batch's new columns, each when it is first needed.
type computation struct {
	parsed map[string]*expr.Expr
	input  *schemas.Table
	first  int
	made   map[string]*schemas.Column // nil while it is being made
}

func (c *computation) column(name string) (schemas.Column, error) {
	if made, started := c.made[name]; made != nil {
		return *made, nil
	} else if started {
		return schemas.Column{}, fmt.Errorf("the input has no column %q, and a new column cannot depend on itself", name)
	}
	c.made[name] = nil
	column, err := c.parsed[name].Evaluate(name, c.input.Len(), expr.Scope{First: c.first, Column: c.bind})
	if err != nil {
		return column, fmt.Errorf("columns.%s: %w", name, err)
	}
	c.made[name] = &column
	return column, nil
}

func (c *computation) bind(name string) (expr.Bound, error) {
	if c.input.Has(name) || c.parsed[name] == nil {
		return expr.BindColumn(c.input, name)
	}
	column, err := c.column(name)
	if err != nil {
		return expr.Bound{}, err
	}
	return expr.BindColumn(schemas.NewTable(column), name)
}
