package multilinear

import (
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/multilinear"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

// observe calls each for every row of a batch, with the observer of the features that the row has.
func observe(ctx context.Context, job *stage.Job, all *multilinear.Observers,
	batch stage.Batch[schemas.Features], each func(i int, x []float64, o *multilinear.Observer)) error {
	d := len(all.Model.Uniqueness)
	bytes := 16 * float64(d) * float64(d) * float64(len(all.Model.Classes)+1)
	if err := job.Need(bytes, fmt.Sprintf("the covariances of %d features", d)); err != nil {
		return err
	}
	for i, row := range batch.Rows {
		o, err := observerFor(all, row.Vector)
		if err != nil {
			return fmt.Errorf("%s: %w", batch.Describe(i), err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		each(i, row.Vector, o)
	}
	return nil
}

func observerFor(all *multilinear.Observers, x []float64) (*multilinear.Observer, error) {
	if err := vector.Partial(x, len(all.Model.Uniqueness)); err != nil {
		return nil, err
	}
	if len(multilinear.Seen(x)) == 0 {
		return nil, errors.New("every feature is missing or NaN, so there is nothing to go on; leave the row out")
	}
	o, err := all.For(x)
	if err != nil {
		return nil, fmt.Errorf("%w; raise ridge", err)
	}
	return o, nil
}
