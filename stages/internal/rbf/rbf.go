// Package rbf fits networks of Gaussian radial basis functions by least squares.
package rbf

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/stages/internal/layout"
)

// A Network has a unit exp(-d²/2σ²) at each centre, and one more that is always 1.
type Network struct {
	Centres [][]float64
	Sigma   float64
	// Weights has a row for each unit, and a column for each output.
	Weights [][]float64
}

// Fit trains one output for each of count classes, to be 1 for its rows and 0 for the rest. σ is width times
// the mean distance between the rows. With no ridge the weights are the pseudoinverse's; a ridge weighs on the bias too.
func Fit(rows [][]float64, classes []int, count int, centres [][]float64, width, ridge float64) (*Network, error) {
	n := &Network{Centres: centres, Sigma: width * layout.Mean(layout.Distances(rows), layout.All)}
	if math.IsNaN(n.Sigma) || n.Sigma*n.Sigma == 0 {
		n.Sigma = 1 // the rows coincide, so any width gives the same fit
	}
	design := mat.NewDense(len(rows), len(centres)+1, nil)
	targets := mat.NewDense(len(rows), count, nil)
	for i, row := range rows {
		design.SetRow(i, n.units(row))
		targets.Set(i, classes[i], 1)
	}
	if math.IsInf(n.Sigma*n.Sigma, 0) || !num.Finite(design.RawMatrix().Data) {
		return nil, num.ErrOverflow
	}
	weights, err := solve(design, targets, ridge)
	if err != nil {
		return nil, err
	}
	n.Weights = xslices.Generate(len(centres)+1, weights.RawRowView)
	return n, nil
}

func solve(design, targets *mat.Dense, ridge float64) (*mat.Dense, error) {
	var weights mat.Dense
	if ridge == 0 {
		var svd mat.SVD
		if !svd.Factorize(design, mat.SVDThin) {
			return nil, errors.New("the pseudoinverse did not converge; give a ridge")
		}
		svd.SolveTo(&weights, targets, svd.Rank(1e-10))
		return &weights, nil
	}
	var normal mat.SymDense
	normal.SymOuterK(1, design.T())
	for i := range normal.SymmetricDim() {
		normal.SetSym(i, i, normal.At(i, i)+ridge)
	}
	var cholesky mat.Cholesky
	weights.Mul(design.T(), targets)
	if !cholesky.Factorize(&normal) || cholesky.SolveTo(&weights, &weights) != nil {
		return nil, errors.New("the ridge is too small to keep the fit stable; raise it, or set it to 0 for the pseudoinverse")
	}
	return &weights, nil
}

func (n *Network) units(x []float64) []float64 {
	units := make([]float64, 0, len(n.Centres)+1)
	for _, centre := range n.Centres {
		units = append(units, num.Exp(-layout.SquaredDistance(x, centre)/(2*n.Sigma*n.Sigma)))
	}
	return append(units, 1)
}

// Outputs has one value for each class.
func (n *Network) Outputs(x []float64) []float64 {
	outputs := make([]float64, len(n.Weights[0]))
	for unit, activity := range n.units(x) {
		floats.AddScaled(outputs, activity, n.Weights[unit])
	}
	return outputs
}

// Memory bounds the bytes that [Fit] takes: the distances between rows, and a few copies of the units' responses and of their products.
func Memory(rows, centres int) float64 {
	n, k := float64(rows), float64(centres)
	return 8 * (n*n + 4*n*k + 4*k*k)
}
