package samples

import (
	"context"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

// ReadModel loads the input model, which must have one row. noun is what a message calls that row.
func ReadModel[R any](ctx context.Context, in *stage.In[R], noun string) (none R, _ error) {
	all, err := in.Read(ctx)
	if err != nil {
		return none, err
	}
	if len(all.Rows) != 1 {
		return none, fmt.Errorf("input model has %d rows, and one %s is one row", len(all.Rows), noun)
	}
	return all.Rows[0], nil
}

// EncodePCA gives the row that stores a model.
func EncodePCA(m *pca.Model) schemas.PCA {
	return schemas.PCA{Mean: m.Mean, Axes: slices.Concat(m.Axes...), Variances: m.Variances, Total: m.Total}
}

// DecodePCA gives the model that a row stores.
func DecodePCA(row schemas.PCA) *pca.Model {
	return &pca.Model{Mean: row.Mean, Axes: xslices.Rows(row.Axes, len(row.Mean)), Variances: row.Variances, Total: row.Total}
}

// Spectrum lists each component's variance, and its share of the total.
func Spectrum(m *pca.Model) (rows []schemas.Spectrum) {
	kept := 0.0
	for j, variance := range m.Variances {
		kept += variance
		rows = append(rows, schemas.Spectrum{Component: j + 1, Variance: variance, Share: variance / m.Total, Cumulative: kept / m.Total})
	}
	return rows
}
