package table

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var sortKind = stage.Define[sorting]("table.sort",
	"Orders the rows. Ties keep their order, and NaN and null come last in either direction.")

type sorting struct {
	Table  stage.In[schemas.Any]  `port:"table,through" doc:"A table that fits in memory."`
	Sorted stage.Out[schemas.Any] `port:"sorted" like:"table" doc:"The rows in their new order."`
	By     []string               `param:"by" doc:"The columns to compare, in turn; -name puts the largest first."`
	Limit  *int                   `param:"limit" min:"0" doc:"Keep only this many rows from the top."`
}

func (s *sorting) Check() error {
	if len(s.By) == 0 {
		return errors.New("by needs at least one column")
	}
	return nil
}

func (s *sorting) Run(ctx context.Context, job *stage.Job) error {
	t, err := load(ctx, job, &s.Table)
	if err != nil {
		return err
	}
	var orders []func(i, j int) int
	for _, name := range s.By {
		descending := false
		if !t.Has(name) {
			name, descending = strings.CutPrefix(name, "-")
		}
		c, err := t.Column(name)
		if err != nil {
			return err
		}
		orders = append(orders, c.Order(descending))
	}
	rows := xslices.Indices(t.Len())
	slices.SortFunc(rows, func(i, j int) int {
		for _, order := range orders {
			if o := order(i, j); o != 0 {
				return o
			}
		}
		return i - j
	})
	if s.Limit != nil {
		rows = rows[:min(*s.Limit, len(rows))]
	}
	t, err = t.Take(rows)
	if err != nil {
		return err
	}
	return errors.Join(ctx.Err(), s.Sorted.WriteTable(t))
}
