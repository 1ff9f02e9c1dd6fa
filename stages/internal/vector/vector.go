// Package vector checks feature vectors before a model sees them. A check's error is worded to follow the name of a row.
package vector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/num"
)

// A Check judges a vector that should have length features.
type Check func(features []float64, length int) error

// All returns a batch's vectors, or an error that names the first row to fail the check.
func All(batch stage.Batch[schemas.Features], check Check, length int) (vectors [][]float64, _ error) {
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
	check Check, length int, change func([]float64) []float64,
) error {
	return stage.Map(ctx, job, in, out, func(row schemas.Features) (schemas.Features, error) {
		if err := check(row.Vector, length); err != nil {
			return row, err
		}
		return schemas.Features{Vector: change(row.Vector)}, nil
	})
}

// Whole requires length finite features.
func Whole(features []float64, length int) error {
	if len(features) == length && !num.Finite(features) {
		return errors.New("a feature is missing, NaN or infinite; fill it in or leave the row out")
	}
	return Partial(features, length)
}

// Partial requires length features, of which any may be NaN, for unseen.
func Partial(features []float64, length int) error {
	if len(features) != length {
		return fmt.Errorf("it has %d features, where %d are expected", len(features), length)
	}
	if slices.ContainsFunc(features, func(v float64) bool { return math.IsInf(v, 0) }) {
		return errors.New("a feature is infinite; make it NaN or leave the row out")
	}
	return nil
}

// Unseen is a vector of NaNs.
func Unseen(length int) []float64 { return slices.Repeat([]float64{math.NaN()}, length) }
