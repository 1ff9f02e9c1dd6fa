// Package pca holds the kinds for principal component analysis.
package pca

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/pca"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{fitKind, applyKind, invertKind, axesKind} }

func readModel(ctx context.Context, in *stage.In[schemas.PCA]) (*pca.Model, error) {
	row, err := samples.ReadModel(ctx, in, "model")
	if err != nil {
		return nil, err
	}
	return samples.DecodePCA(row), nil
}
