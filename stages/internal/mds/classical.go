// Package mds places points so that their distances follow a table, and aligns the configurations that result.
package mds

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

// Classical is Torgerson's scaling: the leading eigenvectors of -½ J D² J, where J centres, each times the root of its eigenvalue.
func Classical(table [][]float64, dimensions int) ([][]float64, error) {
	n := len(table)
	products, means := mat.NewDense(n, n, nil), make([]float64, n)
	for i, row := range table {
		for j, distance := range row {
			products.Set(i, j, -distance*distance/2)
		}
		means[i] = num.Mean(products.RawRowView(i))
	}
	mean := num.Mean(means)
	products.Apply(func(i, j int, v float64) float64 { return v - (means[i] + means[j]) + mean }, products)
	values, vectors, err := pca.Eigen(products)
	if err != nil {
		return nil, err
	}
	points := num.Zeros(n, dimensions)
	for i := range points {
		for k := range min(dimensions, n) {
			points[i][k] = vectors.At(k, i) * math.Sqrt(max(values[k], 0))
		}
	}
	return points, nil
}
