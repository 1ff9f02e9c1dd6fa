package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var foldsKind = stage.Define[folds]("table.folds", "Deals rows into folds for cross-validation, in turn, like cards. "+
	"One row more or less then moves most of the others, unless stable is set.")

type folds struct {
	Table    stage.In[schemas.Any]  `port:"table,through" doc:"Any table."`
	Folded   stage.Out[schemas.Any] `port:"folded" like:"table" doc:"The same rows in the same order, each with its fold, counted from 0."`
	Folds    int                    `param:"folds" default:"5" min:"2" doc:"How many folds."`
	Group    []string               `param:"group" default:"[]" doc:"Rows that agree in these columns, such as a person's, are dealt together."`
	Stratify []string               `param:"stratify" default:"[]" doc:"Columns whose classes are spread evenly over the folds. A group has the class of its first row."`
	Shuffle  bool                   `param:"shuffle" default:"true" doc:"Whether to shuffle first; if not, row or group i goes to fold i mod folds."`
	Stable   bool                   `param:"stable" default:"false" doc:"Deal by a hash of the id or group, so that no row moves when others are added, removed or reordered. The folds are then equal only on average."`
	Seed     int                    `param:"seed" default:"1" doc:"Seeds the shuffle or the hash."`
	Column   string                 `param:"column" default:"fold" doc:"The name of the new column."`
}

func (f *folds) Check() error {
	if f.Stable && (len(f.Stratify) > 0 || !f.Shuffle) {
		return errors.New("with stable, a row's fold depends on no other row; leave out stratify and shuffle")
	}
	return checkNames([]string{f.Column})
}

func (f *folds) Run(ctx context.Context, job *stage.Job) error {
	assign := f.inTurn
	if f.Stable {
		assign = f.byHash
	}
	dealt, err := assign(ctx, job)
	if err != nil {
		return err
	}
	folds := func(from, to int) (*schemas.Table, error) {
		return schemas.NewTable(schemas.NewColumn(f.Column, dealt[from:to])), nil
	}
	return stage.Amend(ctx, job, &f.Table, &f.Folded, folds, func(batch, folds *schemas.Table) (*schemas.Table, error) {
		if batch.Has(f.Column) {
			return nil, fmt.Errorf("the table already has a column %q; set column to another name", f.Column)
		}
		return batch.With(folds.Columns()...), nil
	})
}

func (f *folds) byHash(ctx context.Context, job *stage.Job) ([]int, error) {
	texts, err := stage.Survey(ctx, job, &f.Table, "folds", func(batch stage.Batch[schemas.Any]) ([]string, error) {
		hashes, err := hashRows(batch.Others, f.Group, f.Seed)
		return xslices.Map(hashes, func(hash int) string { return strconv.Itoa(hash % f.Folds) }), err
	})
	if err != nil {
		return nil, err
	}
	return xslices.TryMap(texts, strconv.Atoi)
}

func (f *folds) inTurn(ctx context.Context, job *stage.Job) ([]int, error) {
	// A key is quoted, so it has no NUL.
	labels, err := stage.Survey(ctx, job, &f.Table, "labels", func(batch stage.Batch[schemas.Any]) ([]string, error) {
		groups, groupErr := keys(batch.Others, f.Group)
		classes, classErr := keys(batch.Others, f.Stratify)
		if err := cmp.Or(groupErr, classErr, job.Need(100*float64(batch.First+len(batch.Rows)), "dealing the rows")); err != nil {
			return nil, err
		}
		return xslices.Generate(len(groups), func(row int) string { return groups[row] + "\x00" + classes[row] }), nil
	})
	if err != nil {
		return nil, err
	}
	groups, classes := make([]string, len(labels)), make([]string, len(labels))
	for row, label := range labels {
		groups[row], classes[row], _ = strings.Cut(label, "\x00")
	}
	return f.deal(groups, classes)
}

// deal takes each row's keys.
func (f *folds) deal(groups, classes []string) ([]int, error) {
	units := xslices.Rows(xslices.Indices(len(groups)), 1)
	what := "rows"
	if len(f.Group) > 0 {
		units = xslices.Groups(groups)
		what = "groups"
	}
	if len(units) < f.Folds {
		return nil, fmt.Errorf("%d folds need at least as many %s, and the table has %d; lower folds", f.Folds, what, len(units))
	}
	order := xslices.Indices(len(units))
	if f.Shuffle {
		order = num.NewRand(f.Seed).Perm(len(units))
	}
	class := make([]int, len(groups))
	for i, rows := range xslices.Groups(classes) {
		for _, row := range rows {
			class[row] = i
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return class[units[a][0]] - class[units[b][0]] })
	dealt := make([]int, len(groups))
	for turn, unit := range order {
		for _, row := range units[unit] {
			dealt[row] = turn % f.Folds
		}
	}
	return dealt, nil
}
