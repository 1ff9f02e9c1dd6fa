// Package pca holds the kinds for principal component analysis.
package pca

import (
	"context"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{fitKind, applyKind, invertKind, axesKind} }

func readModel(ctx context.Context, in *stage.In[schemas.PCA]) (*pca.Model, error) {
	models, err := in.Read(ctx)
	if err != nil {
		return nil, err
	}
	if len(models.Rows) != 1 {
		return nil, fmt.Errorf("input model has %d rows, and one model is one row", len(models.Rows))
	}
	row := models.Rows[0]
	return &pca.Model{
		Mean:      row.Mean,
		Axes:      slices.Collect(slices.Chunk(row.Axes, len(row.Mean))),
		Variances: row.Variances,
		Total:     row.Total,
	}, nil
}
