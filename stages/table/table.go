// Package table holds the kinds that import, reshape and combine any table.
package table

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// Kinds lists the family.
func Kinds() []stage.Kind {
	return []stage.Kind{
		importKind, literalKind, gridKind, concatKind, selectKind, filterKind, computeKind,
		joinKind, sortKind, summariseKind, foldsKind, splitKind, featuresKind,
	}
}

// stream writes what change makes of each batch, whose row 0 is row first of the table.
func stream[R any](ctx context.Context, job *stage.Job, open func() (*schemas.Reader, error), out *stage.Out[R],
	change func(batch *schemas.Table, first int) (*schemas.Table, error),
) error {
	reader, err := open()
	if err != nil {
		return err
	}
	done := 0
	for batch, err := range reader.Batches() {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		changed, err := change(batch, done)
		if err != nil {
			return err
		}
		if err := out.WriteTable(changed); err != nil {
			return err
		}
		done += batch.Len()
		job.Progress(done, reader.Len())
	}
	return nil
}

// load reads some columns whole, or all of them if none is named.
func load(ctx context.Context, job *stage.Job, in *stage.In[schemas.Any], columns ...string) (*schemas.Table, error) {
	reader, err := in.Open()
	if err == nil && len(columns) > 0 {
		reader, err = reader.Select(xslices.Unique(columns)...)
	}
	if err != nil {
		return nil, err
	}
	return hold(ctx, job, reader)
}

func hold(ctx context.Context, job *stage.Job, reader *schemas.Reader) (*schemas.Table, error) {
	var batches []*schemas.Table
	bytes := 0
	for t, err := range reader.Batches() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		batches = append(batches, t)
		bytes += t.Size()
		if err := job.Need(3*float64(bytes), "holding the whole table"); err != nil {
			return nil, err
		}
	}
	return schemas.Concat(batches...)
}

// keys spells each row's values in the columns as text, so that 7, 7.0 and "7" are one key.
func keys(t *schemas.Table, names []string) ([]string, error) {
	selected, err := t.Select(names...)
	if err != nil {
		return nil, err
	}
	columns := selected.Columns()
	all := make([]string, t.Len())
	parts := make([]string, len(columns))
	for row := range all {
		for i, c := range columns {
			parts[i] = c.Name + "=null"
			if !c.IsNull(row) {
				parts[i] = c.Name + "=" + strconv.Quote(c.Canonical(row))
			}
		}
		all[row] = strings.Join(parts, " ")
	}
	return all, nil
}

// groups lists the rows that agree in the columns, in order of first appearance.
func groups(t *schemas.Table, by []string) ([][]int, error) {
	all, err := keys(t, by)
	return xslices.Groups(all), err
}

func checkNames(names []string) error {
	seen := map[string]bool{}
	for i, name := range names {
		if name == "" {
			return fmt.Errorf("column %d has no name", i+1)
		}
		if seen[nfc.Of(name)] {
			return fmt.Errorf("there would be two columns %q", name)
		}
		seen[nfc.Of(name)] = true
	}
	return nil
}
