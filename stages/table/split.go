package table

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/expr"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var splitKind = stage.Define[split]("table.split", "Assigns rows to splits, such as train and test, by a hash of their id or group. "+
	"No row moves when others are added, removed or reordered, so the shares are met only on average.")

type split struct {
	Table    stage.In[schemas.Any]  `port:"table,each" doc:"Any table."`
	Assigned stage.Out[schemas.Any] `port:"split" like:"table" doc:"The same rows in the same order, each with the name of its split."`
	Shares   map[string]float64     `param:"shares" default:"{train: 0.8, val: 0.1, test: 0.1}" min:"0" max:"1000000000" doc:"Each split's share: fractions that add up to 1, or whole numbers as a ratio."`
	Group    []string               `param:"group" default:"[]" doc:"Rows that agree in these columns, such as a person's, stay together. Left out, each id goes by itself."`
	Seed     int                    `param:"seed" default:"1" doc:"Another seed gives another assignment."`
	Column   string                 `param:"column" default:"split" doc:"The name of the new column."`
}

// bounds lays the shares end to end from 0 to 1, in the order of their names.
func (s *split) bounds() (names []string, ends []float64, sum float64) {
	names = xslices.Filter(slices.Sorted(maps.Keys(s.Shares)), func(name string) bool { return s.Shares[name] > 0 })
	for _, name := range names {
		sum += s.Shares[name]
		ends = append(ends, sum)
	}
	return names, xslices.Map(ends, func(end float64) float64 { return end / sum }), sum
}

func (s *split) Check() error {
	names, _, sum := s.bounds()
	isRatio := !slices.ContainsFunc(names, func(name string) bool { return s.Shares[name] != math.Trunc(s.Shares[name]) })
	switch {
	case len(names) == 0 || names[0] == "":
		return errors.New("shares needs named splits, as in {train: 0.8, test: 0.2}")
	case !isRatio && math.Abs(sum-1) > 0.011: // three thirds may be written 0.33
		return fmt.Errorf("the shares add up to %.4g; make that 1", sum)
	}
	return checkNames([]string{s.Column})
}

func (s *split) Run(ctx context.Context, job *stage.Job) error {
	names, ends, _ := s.bounds()
	return stream(ctx, job, s.Table.Open, &s.Assigned, func(batch *schemas.Table, first int) (*schemas.Table, error) {
		if batch.Has(s.Column) {
			return nil, fmt.Errorf("the table already has a column %q; set column to another name", s.Column)
		}
		hashes, err := hashRows(batch, s.Group, s.Seed)
		assigned := xslices.Map(hashes, func(hash int) string {
			i, _ := slices.BinarySearch(ends, float64(hash)/(1<<63))
			return names[i]
		})
		if err != nil {
			return nil, stage.Batch[schemas.Any]{Others: batch, First: first}.Locate(err)
		}
		return batch.With(schemas.NewColumn(s.Column, assigned)), nil
	})
}

// hashRows hashes the text of each row's group, or else of its id.
func hashRows(t *schemas.Table, group []string, seed int) ([]int, error) {
	if len(group) == 0 && !t.Has("id") {
		return nil, errors.New("the table has no column id; set group to the columns that name a row, or the rows that stay together")
	}
	if len(group) == 0 {
		group = []string{"id"}
	}
	selected, err := t.Select(group...)
	if err != nil {
		return nil, fmt.Errorf("group: %w", err)
	}
	hashes, columns := make([]int, t.Len()), selected.Columns()
	for row := range hashes {
		texts := xslices.Map(columns, func(c schemas.Column) string { return c.Canonical(row) })
		if i := slices.Index(texts, ""); i >= 0 {
			return nil, &schemas.RowError{Row: row, Err: fmt.Errorf(
				"its %s is empty; fill it in, or group by coalesce(text(%[1]s), text(id)) from a table.compute", columns[i].Name)}
		}
		hashes[row] = expr.Hash(strings.Join(texts, "\x00"), seed)
	}
	return hashes, nil
}
