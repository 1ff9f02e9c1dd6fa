// Package dense is the arithmetic of small neural networks, with the same bits on every CPU.
// No sum runs along a row, so a vector's lanes never meet, and SIMD of any width repeats the portable order.
package dense

import "github.com/fovea-dag/fovea/internal/xslices"

// lanes is the width of the widest vector, to which rows are padded.
const lanes = 8

// A Matrix is held row by row. Operations may leave anything in the padding at the end of a row.
type Matrix struct {
	Rows, Cols int
	stride     int
	data       []float64
}

// New returns zeros. Neither size may be 0.
func New(rows, cols int) Matrix {
	stride := (cols + lanes - 1) / lanes * lanes
	return Matrix{rows, cols, stride, make([]float64, rows*stride)}
}

// FromRows copies one or more rows of one length.
func FromRows(rows [][]float64) Matrix {
	m := New(len(rows), len(rows[0]))
	for i, row := range rows {
		copy(m.Row(i), row)
	}
	return m
}

// Row shares the matrix's memory.
func (m Matrix) Row(i int) []float64 { return m.data[i*m.stride:][:m.Cols] }

// Column returns a copy.
func (m Matrix) Column(j int) []float64 {
	return xslices.Generate(m.Rows, func(i int) float64 { return m.data[i*m.stride+j] })
}

// Slice shares the rows from up to, but not including, to.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{to - from, m.Cols, m.stride, m.data[from*m.stride : to*m.stride]}
}

// Flat returns a copy of the rows, one after another.
func (m Matrix) Flat() []float64 {
	flat := make([]float64, 0, m.Rows*m.Cols)
	for i := range m.Rows {
		flat = append(flat, m.Row(i)...)
	}
	return flat
}

// Transpose sets m to aᵀ.
func (m Matrix) Transpose(a Matrix) {
	for i := range a.Rows {
		at := i
		for _, v := range a.Row(i) {
			m.data[at] = v
			at += m.stride
		}
	}
}

// Transposed returns a copy of mᵀ.
func (m Matrix) Transposed() Matrix {
	t := New(m.Cols, m.Rows)
	t.Transpose(m)
	return t
}

// Product sets m to ab. Each entry is a chain of fused multiply-adds, from the first term to the last.
func (m Matrix) Product(a, b Matrix) {
	mustFit(m.Rows == a.Rows && a.Cols == b.Rows && m.Cols == b.Cols)
	active.product(m, a.data, a.stride, 1, b)
}

// TransposedProduct sets m to the first m.Rows rows of aᵀb.
func (m Matrix) TransposedProduct(a, b Matrix) {
	mustFit(m.Rows <= a.Cols && a.Rows == b.Rows && m.Cols == b.Cols)
	active.product(m, a.data, 1, a.stride, b)
}

// Tanh replaces each entry by its hyperbolic tangent.
func (m Matrix) Tanh() { active.tanh(m.data) }

// TanhSlope multiplies each entry by 1 - h², the slope of tanh where its value is h.
func (m Matrix) TanhSlope(h Matrix) { active.tanhSlope(m.data, m.alike(h)) }

// Softmax turns each column into probabilities.
func (m Matrix) Softmax() { active.softmax(m.data, m.stride) }

// Residual sets m to weight·(m - targets).
func (m Matrix) Residual(targets Matrix, weight float64) {
	active.residual(m.data, m.alike(targets), weight)
}

// Step is descent with momentum, entry by entry: v = momentum·v - rate·(gradient + decay·m), then m += v.
func (m Matrix) Step(v, gradient, decay Matrix, momentum, rate float64) {
	active.step(m.data, m.alike(v), m.alike(gradient), m.alike(decay), momentum, rate)
}

func (m Matrix) alike(other Matrix) []float64 {
	mustFit(m.Rows == other.Rows && m.Cols == other.Cols)
	return other.data
}

// mustFit stands in for the bounds checks that the assembly does not make.
func mustFit(fits bool) {
	if !fits {
		panic("dense: the matrices' shapes do not fit")
	}
}
