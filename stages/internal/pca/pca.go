// Package pca is principal component analysis.
package pca

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
)

// A Model is a mean and orthonormal axes, in order of falling variance.
type Model struct {
	Mean []float64
	// Axes each have their entry of largest magnitude positive.
	Axes [][]float64
	// Variances are along the axes, and divide by n-1.
	Variances []float64
	// Total is the variance summed over all coordinates, kept or not.
	Total float64
}

// Fit finds the first k axes of rows, or fewer if the rows vary in fewer
// directions. The rows must be finite and of one length.
func Fit(rows [][]float64, k int) (*Model, error) { return FitOn(InTurn, rows, k) }

// FitOn is Fit on several cores.
func FitOn(each Each, rows [][]float64, k int) (*Model, error) {
	if len(rows) < 2 {
		return nil, fmt.Errorf("principal components need at least 2 rows, not %d", len(rows))
	}
	n, d := len(rows), len(rows[0])
	if d == 0 {
		return nil, errors.New("the vectors are empty")
	}
	m := &Model{Mean: Mean(rows)}
	product, err := gram(rows, m.Mean, each)
	if err != nil {
		return nil, err
	}
	m.Total = num.Sum(xslices.Generate(product.Rows, func(i int) float64 { return product.Row(i)[i] })) / float64(n-1)
	if !num.IsFinite(m.Total) {
		return nil, num.ErrOverflow
	}
	if m.Total == 0 {
		return m, nil
	}
	values, vectors, err := leading(product, min(k, product.Rows), each)
	if err != nil {
		return nil, err
	}
	// Rounding in the product, and in subtracting the mean, leaves eigenvalues up to this size.
	noise := float64(1e-13*values[0]) + float64(1e-26*float64(n)*floats.Dot(m.Mean, m.Mean))
	for j := 0; j < min(k, n-1, d) && values[j] > noise; j++ {
		m.Axes = append(m.Axes, vectors.RawRowView(j))
		m.Variances = append(m.Variances, values[j]/float64(n-1))
	}
	if d > n {
		m.Axes = combine(m.Axes, rows, m.Mean)
	}
	return m, nil
}

// combine turns eigenvectors of XXᵀ, which weigh the rows, into axes.
func combine(weights, rows [][]float64, mean []float64) [][]float64 {
	axes := xslices.Map(weights, func([]float64) []float64 { return make([]float64, len(mean)) })
	centred := make([]float64, len(mean))
	for i, row := range rows {
		floats.SubTo(centred, row, mean)
		for j, axis := range axes {
			floats.AddScaled(axis, weights[j][i], centred)
		}
	}
	for _, axis := range axes {
		floats.Scale(1/math.Sqrt(floats.Dot(axis, axis)), axis)
		Orient(axis)
	}
	return axes
}

// Mean averages one or more rows.
func Mean(rows [][]float64) []float64 {
	mean := make([]float64, len(rows[0]))
	for _, row := range rows {
		floats.Add(mean, row)
	}
	floats.Scale(1/float64(len(rows)), mean)
	return mean
}

// Eigen decomposes a symmetric matrix. The eigenvalues fall, and the
// eigenvectors are rows, each with its entry of largest magnitude positive.
func Eigen(symmetric *mat.Dense) ([]float64, *mat.Dense, error) {
	n, _ := symmetric.Dims()
	entries := mat.DenseCopyOf(symmetric).RawMatrix().Data
	var eigen mat.EigenSym
	if !num.Finite(entries) || !eigen.Factorize(mat.NewSymDense(n, entries), true) {
		return nil, nil, num.ErrOverflow
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	rising := eigen.Values(nil)
	values, vectors := make([]float64, n), mat.NewDense(n, n, nil)
	for j := range n {
		values[j] = rising[n-1-j]
		Orient(mat.Col(vectors.RawRowView(j), n-1-j, &columns))
	}
	return values, vectors, nil
}

// Orient chooses an axis's sign, so that its entry of largest magnitude is positive.
func Orient(axis []float64) {
	if -floats.Min(axis) > floats.Max(axis) {
		floats.Scale(-1, axis)
	}
}

// Project gives the coordinates of x - Mean along the axes.
func (m *Model) Project(x []float64) []float64 {
	centred := floats.SubTo(make([]float64, len(x)), x, m.Mean)
	return xslices.Map(m.Axes, func(axis []float64) float64 { return floats.Dot(axis, centred) })
}

// Reconstruct gives Mean + Σ score·axis, over as many axes as there are scores.
func (m *Model) Reconstruct(scores []float64) []float64 {
	x := slices.Clone(m.Mean)
	for j, score := range scores {
		floats.AddScaled(x, score, m.Axes[j])
	}
	return x
}
