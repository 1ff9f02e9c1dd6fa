package query

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/fovea-dag/fovea/internal/dataset"
	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/schemas"
)

// ExportDataset writes a table of images as the kind dataset.export does, and returns what it wrote, in words.
func ExportDataset(ctx context.Context, a *artifact.Artifact, q Query, to string, options dataset.Options,
	warnf func(format string, args ...any),
) (what string, _ error) {
	table, err := a.Open(ctx, artifact.VerifyAll, artifact.OpenTable)
	if err != nil {
		return "", err
	}
	table.Reader, q, err = q.Narrow(ctx, a, table.Reader, artifact.VerifyAll)
	if err != nil {
		return "", err
	}
	shape := table.Reader.Shape()
	if !pictures.Has(shape) {
		return "", project.Usagef("--as is for a table of images, and %s has none", a.Name)
	}
	q, err = q.Resolve(table.Reader)
	if err != nil {
		return "", project.Usage(err)
	}
	if len(q.Columns) > 0 {
		q.Columns = xslices.Unique(slices.Concat(q.Columns, xslices.Filter(append([]string{"image"}, ImageShape...), shape.Has)))
		shape, _ = shape.Select(q.Columns...) // the query was checked
	}
	source := sourceOf(Until(ctx, Rows(table.Reader, q)), shape)
	source.Warnf = warnf
	err = SaveFolder(to, func(draft string) (err error) {
		what, err = dataset.Export(draft, source, options)
		return err
	})
	return what, err
}

func sourceOf(rows Batches, shape *schemas.Table) dataset.Source {
	visit := func(_ func(from, to int) bool, use func(first int, batch *schemas.Table) error) error {
		first := 0
		for batch, err := range rows {
			if err == nil {
				err = use(first, batch)
			}
			if inRow, is := errors.AsType[*schemas.RowError](err); is {
				inRow.Row += first
			}
			if err != nil {
				return err
			}
			first += batch.Len()
		}
		return nil
	}
	return dataset.Source{
		Shape: shape, Visit: visit,
		Survey: func(describe func(*schemas.Table) ([]string, error)) (texts []string, _ error) {
			err := visit(nil, func(_ int, batch *schemas.Table) error {
				more, err := describe(batch)
				texts = append(texts, more...)
				return err
			})
			return texts, err
		},
		Parallel: func(n int, work func(int) error) error {
			return parallel.Each(runtime.GOMAXPROCS(0), xslices.Indices(n), work)
		},
		Reuse:    func(string, []byte) bool { return false },
		Progress: func(int, int) {},
	}
}
