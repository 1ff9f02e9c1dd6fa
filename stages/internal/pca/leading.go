package pca

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/stages/internal/dense"
)

// leading gives at least the first k eigenpairs of a positive semi-definite matrix, as [Eigen] does.
// It iterates on a subspace of about 2k directions with Chebyshev filters (Zhou & Saad, 2007), until each
// residual is under 1e-9 of its eigenvalue or is only rounding. It finds them all instead
// if that is slow, if k is not small, or if the last is tiny beside the first.
func leading(g dense.Matrix, k int, each Each) ([]float64, *mat.Dense, error) {
	width := (2*k + 15) / 8 * 8
	it := &iteration{g: g, each: each, random: num.NewRand(1)}
	if 4*width <= g.Rows && g.Rows >= 256 {
		v := dense.New(g.Rows, width)
		for round := 0; it.err == nil && round < 30; round++ {
			values, ritz, image := it.rayleighRitz(it.orthonormal(v))
			if it.err == nil && converged(values[:k], ritz, image) {
				if values[k-1] < 1e-7*values[0] { // so that rounding's share of the tolerance could hide a wrong one
					break
				}
				vectors := mat.NewDense(width, g.Rows, ritz.Transposed().Flat())
				for j := range k {
					Orient(vectors.RawRowView(j))
				}
				return values[:k], vectors, nil
			}
			if it.err == nil {
				v = it.filter(values, ritz, image)
			}
		}
	}
	if it.err != nil {
		return nil, nil, it.err
	}
	return Eigen(mat.NewDense(g.Rows, g.Cols, g.Flat()))
}

// An iteration holds its vectors as the columns of a matrix. It keeps its first error.
type iteration struct {
	g      dense.Matrix
	each   Each
	random *num.Rand
	err    error
}

func (it *iteration) product(a, b dense.Matrix) dense.Matrix {
	const atOnce = 64
	out := dense.New(a.Rows, b.Cols)
	if it.err == nil {
		it.err = it.each((a.Rows+atOnce-1)/atOnce, func(i int) error {
			from, to := i*atOnce, min(a.Rows, (i+1)*atOnce)
			out.Slice(from, to).Product(a.Slice(from, to), b)
			return nil
		})
	}
	return out
}

// orthonormal gives rows. It is Gram-Schmidt, repeated until a pass takes little away; a vector that adds nothing is drawn afresh.
func (it *iteration) orthonormal(columns dense.Matrix) dense.Matrix {
	rows := columns.Transposed()
	for i := range rows.Rows {
		v := rows.Row(i)
		for left := 0.0; left < 0.5; {
			length := math.Sqrt(floats.Dot(v, v))
			if !(length > 1e-100 && length < 1e100) {
				for j := range v {
					v[j] = it.random.Normal()
				}
				continue
			}
			floats.Scale(1/length, v)
			for j := range i {
				floats.AddScaled(v, -floats.Dot(v, rows.Row(j)), rows.Row(j))
			}
			left = math.Sqrt(floats.Dot(v, v))
			if left < 1e-14 {
				clear(v)
			} else if left >= 0.5 {
				floats.Scale(1/left, v)
			}
		}
	}
	return rows
}

// rayleighRitz gives the best eigenpairs within the span of some orthonormal rows, and g times those vectors.
func (it *iteration) rayleighRitz(basis dense.Matrix) (values []float64, ritz, image dense.Matrix) {
	columns := basis.Transposed()
	image = it.product(it.g, columns)
	small := it.product(basis, image)
	values, vectors, err := Eigen(mat.NewDense(small.Rows, small.Cols, small.Flat()))
	if err != nil {
		it.err = err
		return nil, ritz, image
	}
	for j := range small.Rows {
		mat.Col(small.Row(j), j, vectors)
	}
	return values, it.product(columns, small), it.product(image, small)
}

func converged(values []float64, ritz, image dense.Matrix) bool {
	for j, value := range values {
		residual := image.Column(j)
		floats.AddScaled(residual, -value, ritz.Column(j))
		floats.Scale(1/values[0], residual)
		if !(math.Sqrt(floats.Dot(residual, residual)) <= float64(1e-9*value)/values[0]+1e-13) {
			return false
		}
	}
	return true
}

// filter applies the Chebyshev polynomial that stays within ±1 up to the last Ritz value. Its degree
// stops where the first vector would have grown 1e8 times, since the others must survive its rounding.
func (it *iteration) filter(values []float64, ritz, image dense.Matrix) dense.Matrix {
	cut := max(values[len(values)-1], float64(1e-14*values[0]))
	// next is weight·(2g/cut − 1)·v − before, given g·v.
	next := func(weight float64, gv, v, before dense.Matrix) dense.Matrix {
		for i := range v.Rows {
			floats.Scale(2*weight/cut, gv.Row(i))
			floats.AddScaled(gv.Row(i), -weight, v.Row(i))
			floats.Sub(gv.Row(i), before.Row(i))
		}
		return gv
	}
	before, v := ritz, next(1, image, ritz, dense.New(ritz.Rows, ritz.Cols))
	step := 4 * values[0] / cut
	for degree, growth := 1, step; degree < 12 && growth*step < 1e8; degree, growth = degree+1, growth*step {
		before, v = v, next(2, it.product(it.g, v), v, before)
	}
	return v
}
