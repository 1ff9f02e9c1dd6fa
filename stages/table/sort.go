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
	Table  stage.In[schemas.Any]  `port:"table,through" doc:"Any table. Only the columns of by must fit in memory."`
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
	reader, err := s.Table.Open()
	if err != nil {
		return err
	}
	names := xslices.Map(s.By, func(name string) string {
		if reader.Shape().Has(name) {
			return name
		}
		return strings.TrimPrefix(name, "-")
	})
	t, err := load(ctx, job, &s.Table, names...)
	if err != nil {
		return err
	}
	orders := xslices.Generate(len(names), func(i int) func(int, int) int {
		c, _ := t.Column(names[i]) // load has found it
		return c.Order(names[i] != s.By[i])
	})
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
	sorted := func() (*schemas.Reader, error) { return reader.Take(rows) }
	return stream(ctx, job, sorted, &s.Sorted, func(batch *schemas.Table, _ int) (*schemas.Table, error) { return batch, nil })
}
