package table

import (
	"context"

	"github.com/fovea-dag/fovea/internal/expr"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var filterKind = stage.Define[filter]("table.filter", "Keeps the rows for which a condition holds.")

type filter struct {
	Table    stage.In[schemas.Any]  `port:"table,each" doc:"Any table."`
	Filtered stage.Out[schemas.Any] `port:"filtered" like:"table" doc:"The rows that pass, in order."`
	Where    string                 `param:"where" doc:"An expression, such as fold != 0 and sex in ['f', 'm']. A row where it is null is left out."`
}

func (f *filter) Check() error {
	_, err := expr.Parse(f.Where)
	return err
}

func (f *filter) NeedsWholeTable() bool {
	where, err := expr.Parse(f.Where)
	return err == nil && where.UsesIndex()
}

func (f *filter) Run(ctx context.Context, job *stage.Job) error {
	where, err := expr.Parse(f.Where)
	if err != nil {
		return err
	}
	seen, kept := 0, 0
	err = stream(ctx, job, f.Table.Open, &f.Filtered, func(batch *schemas.Table, first int) (*schemas.Table, error) {
		rows, err := where.Holds(batch, first)
		if err != nil {
			return nil, err
		}
		seen += batch.Len()
		kept += len(rows)
		return batch.Take(rows)
	})
	if err == nil {
		job.Logf("kept %d of %d rows", kept, seen)
	}
	return err
}
