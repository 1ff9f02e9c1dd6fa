package multilinear

import (
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/stages/internal/dense"
)

// mul gives A B, where each is a *mat.Dense or its transpose. Even with the
// copying, package dense is several times faster than gonum at these sizes.
func mul(a, b mat.Matrix) *mat.Dense {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	rows, _ := a.Dims()
	depth, columns := b.Dims()
	right := s.matrix(onRight, depth, columns)
	product := s.matrix(forResult, rows, columns)
	if t, ok := b.(mat.Transpose); ok {
		right.Transpose(s.copyOf(onLeft, t.Matrix))
	} else {
		fill(right, b)
	}
	if t, ok := a.(mat.Transpose); ok {
		product.TransposedProduct(s.copyOf(onLeft, t.Matrix), right)
	} else {
		product.Product(s.copyOf(onLeft, a), right)
	}
	return mat.NewDense(rows, columns, product.Flat())
}

// A scratch keeps matrices by role and shape, as allocating them costs more than multiplying them.
type scratch struct{ kept map[[3]int]dense.Matrix }

const (
	onLeft = iota
	onRight
	forResult
)

var scratches = sync.Pool{New: func() any { return &scratch{map[[3]int]dense.Matrix{}} }}

func (s *scratch) matrix(role, rows, columns int) dense.Matrix {
	key := [3]int{role, rows, columns}
	if _, ok := s.kept[key]; !ok {
		if len(s.kept) >= 64 {
			clear(s.kept)
		}
		s.kept[key] = dense.New(rows, columns)
	}
	return s.kept[key]
}

func (s *scratch) copyOf(role int, a mat.Matrix) dense.Matrix {
	rows, columns := a.Dims()
	return fill(s.matrix(role, rows, columns), a)
}

func fill(into dense.Matrix, a mat.Matrix) dense.Matrix {
	for i := range into.Rows {
		copy(into.Row(i), a.(*mat.Dense).RawRowView(i))
	}
	return into
}
