package multilinear

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
)

// ErrSingular means that a covariance has no inverse.
var ErrSingular = errors.New("a covariance is singular")

// apply gives the vector x'A.
func apply(x []float64, a mat.Matrix) []float64 {
	var product mat.Dense
	product.Mul(mat.NewDense(1, len(x), x), a)
	return entries(&product)
}

// entries shares the memory of a matrix, which must not be a slice of a wider one.
func entries(a *mat.Dense) []float64 { return a.RawMatrix().Data }

func height(a *mat.Dense) int { return a.RawMatrix().Rows }
func width(a *mat.Dense) int  { return a.RawMatrix().Cols }

// pick copies some rows.
func pick(a *mat.Dense, rows []int) *mat.Dense {
	picked := mat.NewDense(len(rows), width(a), nil)
	for i, row := range rows {
		copy(picked.RawRowView(i), a.RawRowView(row))
	}
	return picked
}

// scaleRows gives diag(by)·A.
func scaleRows(by []float64, a *mat.Dense) *mat.Dense {
	scaled := mat.NewDense(len(by), width(a), nil)
	for i, factor := range by {
		floats.ScaleTo(scaled.RawRowView(i), factor, a.RawRowView(i))
	}
	return scaled
}

func addDiagonal(a *mat.Dense, value float64) {
	for i := range height(a) {
		a.RawRowView(i)[i] += value
	}
}

func squared(x []float64) float64 { return floats.Dot(x, x) }

// invert replaces a positive definite matrix by its inverse, and returns the logarithm of its determinant.
func invert(a *mat.Dense) (logDet float64, err error) {
	n := height(a)
	root, ok := lapack64.Potrf(blas64.Symmetric{N: n, Stride: n, Uplo: blas.Upper, Data: entries(a)})
	if !ok {
		return 0, ErrSingular
	}
	for i := range n {
		logDet += float64(2 * math.Log(a.At(i, i)))
	}
	_, ok = lapack64.Potri(root)
	if !ok || !num.Finite(entries(a)) {
		return 0, ErrSingular
	}
	for i := range n {
		for j := range i {
			a.Set(i, j, a.At(j, i))
		}
	}
	return logDet, nil
}

// orthonormal returns as many orthonormal columns as A has, spanning A's, by Gram and Schmidt.
// Where those are dependent it goes on with the columns of spare, which are orthonormal.
func orthonormal(a, spare *mat.Dense) *mat.Dense {
	q, found := mat.NewDense(width(a), height(a), nil), 0
	for _, source := range []*mat.Dense{a, spare} {
		for j := 0; j < width(source) && found < width(a); j++ {
			column := mat.Col(q.RawRowView(found), j, source)
			before := squared(column)
			for range 2 { // The second pass removes what rounding left.
				for k := range found {
					floats.AddScaled(column, -floats.Dot(column, q.RawRowView(k)), q.RawRowView(k))
				}
			}
			if after := squared(column); after > 1e-22*before {
				floats.Scale(1/math.Sqrt(after), column)
				found++
			}
		}
	}
	return mat.DenseCopyOf(q.T())
}

func noise(random *num.Rand, rows, columns int, sd float64) *mat.Dense {
	return mat.NewDense(rows, columns, xslices.Generate(rows*columns, func(int) float64 { return sd * random.Normal() }))
}
