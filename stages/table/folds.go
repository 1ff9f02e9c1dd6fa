package table

import (
	"context"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/num"
)

var foldsKind = stage.Define[folds]("table.folds", "Deals rows into folds for cross-validation, in turn, like cards.")

type folds struct {
	Table    stage.In[schemas.Any]  `port:"table" doc:"Any table."`
	Folded   stage.Out[schemas.Any] `port:"folded" like:"table" doc:"The same rows in the same order, each with its fold, counted from 0."`
	Folds    int                    `param:"folds" default:"5" min:"2" doc:"How many folds."`
	Group    []string               `param:"group" default:"[]" doc:"Rows that agree in these columns, such as a person's, are dealt together."`
	Stratify []string               `param:"stratify" default:"[]" doc:"Columns whose classes are spread evenly over the folds. A group has the class of its first row."`
	Shuffle  bool                   `param:"shuffle" default:"true" doc:"Whether to shuffle first; if not, row or group i goes to fold i mod folds."`
	Seed     int                    `param:"seed" default:"1" doc:"Seeds the shuffle."`
	Column   string                 `param:"column" default:"fold" doc:"The name of the new column."`
}

func (f *folds) Check() error { return checkNames([]string{f.Column}) }

func (f *folds) Run(ctx context.Context, job *stage.Job) error {
	labels, err := f.labels(ctx, job)
	if err != nil {
		return err
	}
	dealt, err := f.deal(labels)
	if err != nil {
		return err
	}
	return stream(ctx, job, f.Table.Open, &f.Folded, func(batch *schemas.Table, first int) (*schemas.Table, error) {
		if batch.Has(f.Column) {
			return nil, fmt.Errorf("the table already has a column %q; set column to another name", f.Column)
		}
		return batch.With(schemas.NewColumn(f.Column, dealt[first:first+batch.Len()])), nil
	})
}

// labels has the table's length, and only the columns that dealing looks at.
func (f *folds) labels(ctx context.Context, job *stage.Job) (*schemas.Table, error) {
	if names := slices.Concat(f.Group, f.Stratify); len(names) > 0 {
		return load(ctx, job, &f.Table, names...)
	}
	reader, err := f.Table.Open()
	if err != nil {
		return nil, err
	}
	if err := job.Need(100*float64(reader.Len()), "dealing the rows"); err != nil {
		return nil, err
	}
	return schemas.NewTable(schemas.NewColumn("", make([]bool, reader.Len()))), nil
}

func (f *folds) deal(labels *schemas.Table) ([]int, error) {
	units := xslices.Rows(xslices.Indices(labels.Len()), 1)
	what := "rows"
	if len(f.Group) > 0 {
		units, _ = groups(labels, f.Group) // load has found the columns
		what = "groups"
	}
	if len(units) < f.Folds {
		return nil, fmt.Errorf("%d folds need at least as many %s, and the table has %d; lower folds", f.Folds, what, len(units))
	}
	order := xslices.Indices(len(units))
	if f.Shuffle {
		order = num.NewRand(f.Seed).Perm(len(units))
	}
	classes, _ := groups(labels, f.Stratify)
	class := make([]int, labels.Len())
	for i, rows := range classes {
		for _, row := range rows {
			class[row] = i
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return class[units[a][0]] - class[units[b][0]] })
	dealt := make([]int, labels.Len())
	for turn, unit := range order {
		for _, row := range units[unit] {
			dealt[row] = turn % f.Folds
		}
	}
	return dealt, nil
}
