package table

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var concatKind = stage.Define[concat]("table.concat",
	"Stacks tables, or the points of a sweep, into one. Columns are matched by name, and one that a table lacks is null there.")

type concat struct {
	Tables stage.In[schemas.Any]  `port:"tables,each" doc:"A list of tables, or a gather."`
	Table  stage.Out[schemas.Any] `port:"table" like:"tables" doc:"Their rows, in order."`
	Labels map[string]string      `param:"labels" default:"{}" doc:"Constant columns to put in front, as name: value."`
}

func (c *concat) Run(ctx context.Context, job *stage.Job) error {
	columns, err := xslices.TryMap(slices.Sorted(maps.Keys(c.Labels)), func(name string) (schemas.Column, error) {
		return schemas.ParseColumn(name, []string{c.Labels[name]}, "")
	})
	if err != nil {
		return err
	}
	labels := schemas.NewTable(columns...)
	return stream(ctx, job, c.Tables.Open, &c.Table, func(batch *schemas.Table, _ int) (*schemas.Table, error) {
		if i := slices.IndexFunc(labels.Names(), batch.Has); i >= 0 {
			return nil, fmt.Errorf(
				"the tables already have a column %q; give the label another name, or replace the column with table.compute",
				columns[i].Name)
		}
		front, err := labels.Take(make([]int, batch.Len()))
		if err != nil {
			return nil, err
		}
		return front.With(batch.Columns()...), nil
	})
}
