// Package samples reads tables of labelled vectors for the kinds that learn from them or measure them.
package samples

import (
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

// A Set is finite vectors of one length, beside their table's other columns.
type Set struct {
	Vectors [][]float64
	Others  *schemas.Table
}

// Read loads a whole table of features.
func Read(ctx context.Context, in *stage.In[schemas.Features]) (Set, error) {
	return setOf(in.Read(ctx))
}

// ReadToLearn is Read for a kind that passes no rows on, and so has no use for their pictures.
func ReadToLearn(ctx context.Context, in *stage.In[schemas.Features]) (Set, error) {
	return setOf(WithoutImages(ctx, in))
}

// WithoutImages is [stage.In.Read], less a column image, which it never decodes.
func WithoutImages(ctx context.Context, in *stage.In[schemas.Features]) (all stage.Batch[schemas.Features], _ error) {
	reader, err := in.Open()
	if err != nil || !reader.Shape().Has("image") {
		return in.Read(ctx)
	}
	reader, _ = reader.Select(reader.Shape().Without("image").Names()...) // which it has
	table, err := reader.ReadAll()
	if err != nil {
		return all, err
	}
	all.Others = table.Without("features")
	all.Rows, err = schemas.Decode[schemas.Features](table)
	return all, all.Locate(err)
}

func setOf(all stage.Batch[schemas.Features], err error) (Set, error) {
	if err != nil {
		return Set{}, err
	}
	if len(all.Rows) == 0 {
		return Set{Others: all.Others}, nil
	}
	return FromBatch(all, len(all.Rows[0].Vector))
}

// FromBatch checks that each vector has that many features.
func FromBatch(batch stage.Batch[schemas.Features], features int) (Set, error) {
	vectors, err := Vectors(batch, Check, features)
	return Set{vectors, batch.Others}, err
}

// Vectors returns a batch's vectors, or an error that names the first row to fail the check.
func Vectors(batch stage.Batch[schemas.Features], check vector.Check, length int) (vectors [][]float64, _ error) {
	for i, row := range batch.Rows {
		if err := check(row.Vector, length); err != nil {
			return nil, fmt.Errorf("%s: %w", batch.Describe(i), err)
		}
		vectors = append(vectors, row.Vector)
	}
	return vectors, nil
}

// Map is [stage.Map] for a kind that turns each vector, once it has passed the check, into another.
func Map(ctx context.Context, job *stage.Job, in *stage.In[schemas.Features], out *stage.Out[schemas.Features],
	check vector.Check, length int, change func([]float64) []float64,
) error {
	return stage.Map(ctx, job, in, out, func(row schemas.Features) (schemas.Features, error) {
		if err := check(row.Vector, length); err != nil {
			return row, err
		}
		return schemas.Features{Vector: change(row.Vector)}, nil
	})
}

// Check reports a vector that is empty, of another length or not finite.
func Check(x []float64, features int) error {
	if len(x) == 0 && features == 0 {
		return errors.New("it has no features")
	}
	return vector.Whole(x, features)
}

// Len is the number of rows.
func (s Set) Len() int { return len(s.Vectors) }

// Take returns the given rows.
func (s Set) Take(rows []int) (Set, error) {
	others, err := s.Others.Take(rows)
	return Set{xslices.Pick(s.Vectors, rows), others}, err
}

// Write appends the set to a port.
func (s Set) Write(out *stage.Out[schemas.Features]) error {
	rows := xslices.Map(s.Vectors, func(x []float64) schemas.Features { return schemas.Features{Vector: x} })
	return out.Write(rows, s.Others)
}

// Metric is null where the measure is undefined.
func Metric(name string, value float64) schemas.Metric {
	if !num.IsFinite(value) {
		return schemas.Metric{Name: name}
	}
	return schemas.Metric{Name: name, Value: &value}
}
