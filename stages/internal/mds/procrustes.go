package mds

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/stages/internal/layout"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

// Procrustes moves, turns, mirrors and scales points to lie closest to target, and returns them in the target's
// units. The disparity is the squared error that is left, over the target's sum of squares: 0 for the same
// shape, and at most 1. Whichever has fewer dimensions gains zeros.
func Procrustes(target, points [][]float64) (fitted [][]float64, disparity float64, err error) {
	dimensions := max(len(target[0]), len(points[0]))
	a, origin := centred(target, dimensions)
	b, _ := centred(points, dimensions)
	var cross, u, v, turn, moved mat.Dense
	var svd mat.SVD
	cross.Mul(b.T(), a)
	if math.IsInf(sumOfSquares(a)+sumOfSquares(b), 0) || !num.Finite(cross.RawMatrix().Data) || !svd.Factorize(&cross, mat.SVDThin) {
		return nil, 0, num.ErrOverflow
	}
	svd.UTo(&u)
	svd.VTo(&v)
	turn.Mul(&u, v.T())
	if size := sumOfSquares(b); size > 0 {
		turn.Scale(num.Sum(svd.Values(nil))/size, &turn)
	}
	moved.Mul(b, &turn)
	disparity = layout.SquaredDistance(a.RawMatrix().Data, moved.RawMatrix().Data) / sumOfSquares(a)
	for i := range points {
		floats.Add(moved.RawRowView(i), origin)
		fitted = append(fitted, moved.RawRowView(i))
	}
	return fitted, disparity, nil
}

func centred(points [][]float64, dimensions int) (*mat.Dense, []float64) {
	m := mat.NewDense(len(points), dimensions, nil)
	mean := make([]float64, dimensions)
	copy(mean, pca.Mean(points))
	for i, point := range points {
		copy(m.RawRowView(i), point)
		floats.Sub(m.RawRowView(i), mean)
	}
	return m, mean
}

func sumOfSquares(m *mat.Dense) float64 { return floats.Dot(m.RawMatrix().Data, m.RawMatrix().Data) }
