package table

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var selectKind = stage.Define[selection]("table.select",
	"Keeps, drops, reorders and renames columns. Every parameter uses the input's names.")

type selection struct {
	Table    stage.In[schemas.Any]  `port:"table,each" doc:"Any table."`
	Selected stage.Out[schemas.Any] `port:"selected" doc:"The same rows."`
	Keep     []string               `param:"keep" default:"[]" doc:"The columns to keep, in this order; all of them if empty."`
	Drop     []string               `param:"drop" default:"[]" doc:"The columns to leave out."`
	Rename   map[string]string      `param:"rename" default:"{}" doc:"New names, as old: new."`
	Absent   string                 `param:"absent" default:"error" oneof:"error skip" doc:"What to do about a column in keep or drop that the table lacks."`
}

func (s *selection) Check() error {
	if len(s.Keep) > 0 && len(s.Drop) > 0 {
		return errors.New("give keep or drop, not both")
	}
	return checkNames(s.Keep)
}

func (s *selection) Run(ctx context.Context, job *stage.Job) error {
	return stream(ctx, job, s.Table.Open, &s.Selected, func(batch *schemas.Table, _ int) (*schemas.Table, error) {
		renamed := slices.Sorted(maps.Keys(s.Rename))
		listed := slices.DeleteFunc(slices.Concat(s.Keep, s.Drop), func(name string) bool { return s.Absent == "skip" && !batch.Has(name) })
		if _, err := batch.Select(slices.Concat(listed, renamed)...); err != nil {
			return nil, err
		}
		kept := batch.Without(s.Drop...)
		if len(s.Keep) > 0 {
			kept, _ = batch.Select(listed...)
		}
		for _, name := range renamed {
			if !kept.Has(name) {
				return nil, fmt.Errorf("column %q is renamed but not kept; list it in keep under that name", name)
			}
		}
		columns, names := kept.Columns(), kept.Names()
		for i, name := range names {
			if at := nfc.Index(renamed, name); at >= 0 {
				to := s.Rename[renamed[at]]
				columns[i].Name, names[i] = to, to
			}
		}
		return schemas.NewTable(columns...), checkNames(names)
	})
}
