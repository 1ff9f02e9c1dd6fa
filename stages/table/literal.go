package table

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var literalKind = stage.Define[literal]("table.literal",
	"Makes a table of rows written in the pipeline file, such as published figures. Columns get their types as a CSV file's do.")

type literal struct {
	Table   stage.Out[schemas.Any] `port:"table" doc:"The rows."`
	Columns []string               `param:"columns" doc:"The columns' names."`
	Rows    [][]*string            `param:"rows" doc:"Each row as a list of values, one a column; null is a missing value."`
	Types   map[string]string      `param:"types" default:"{}" oneof:"string int64 float64 bool date timestamp" doc:"Types to use instead of those that the values suggest, as name: type."`
}

func (l *literal) build() (*schemas.Table, error) {
	if len(l.Columns) == 0 {
		return nil, errors.New("name at least one column")
	}
	for i, row := range l.Rows {
		if len(row) != len(l.Columns) {
			return nil, fmt.Errorf("row %d has %d values, and there are %d columns", i+1, len(row), len(l.Columns))
		}
	}
	columns := make([]schemas.Column, len(l.Columns))
	for j, name := range l.Columns {
		cells := xslices.Map(l.Rows, func(row []*string) string { return orZero(row[j]) })
		var err error
		columns[j], err = schemas.ParseColumn(name, cells, l.Types[name])
		if err != nil {
			return nil, err
		}
	}
	t := schemas.NewTable(columns...)
	if _, err := t.Select(slices.Sorted(maps.Keys(l.Types))...); err != nil {
		return nil, fmt.Errorf("types: %w", err)
	}
	return t, checkNames(l.Columns)
}

func (l *literal) Check() error {
	_, err := l.build()
	return err
}

func (l *literal) Run(ctx context.Context, _ *stage.Job) error {
	t, err := l.build()
	err = errors.Join(err, ctx.Err())
	if err != nil {
		return err
	}
	return l.Table.WriteTable(t)
}
