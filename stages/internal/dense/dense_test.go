package dense

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
)

func random(r *num.Rand, rows, cols int, draw func(*num.Rand) float64) Matrix {
	m := New(rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = draw(r)
		}
	}
	return m
}

// awkward spans the magnitudes, and now and then is a value at which a formula changes.
func awkward(r *num.Rand) float64 {
	special := []float64{
		0, math.Copysign(0, -1), 20, -20, 300, -745, math.Ln2 / 4,
		-math.Ln2 / 2, 5e-324, 1e308, math.Inf(1), math.Inf(-1), math.NaN(),
	}
	if i := int(r.Float() * 1000); i < len(special) {
		return special[i]
	}
	return math.Ldexp(r.Normal(), int(r.Float()*30)-20)
}

func using(t testing.TB, k kernels) {
	before := active
	t.Cleanup(func() { active = before })
	active = k
}

// everything runs each operation on shapes that reach every tile and remainder.
func everything() map[string][]float64 {
	results, r := map[string][]float64{}, num.NewRand(1)
	for range 300 {
		rows, depth, cols := 1+int(r.Float()*11), 1+int(r.Float()*20), 1+int(r.Float()*70)
		fresh := func() Matrix { return random(r, rows, cols, awkward) }
		try := func(name string, operation func(m Matrix)) {
			m := fresh()
			operation(m)
			results[name] = append(results[name], m.Flat()...)
		}
		try("Product", func(m Matrix) { m.Product(random(r, rows, depth, awkward), random(r, depth, cols, awkward)) })
		try("TransposedProduct", func(m Matrix) {
			m.TransposedProduct(random(r, depth, rows+1, awkward), random(r, depth, cols, awkward))
		})
		try("Tanh", Matrix.Tanh)
		try("Softmax", Matrix.Softmax)
		try("TanhSlope", func(m Matrix) { m.TanhSlope(fresh()) })
		try("Residual", func(m Matrix) { m.Residual(fresh(), 0.3) })
		try("Step", func(m Matrix) {
			velocity, gradient, decay := fresh(), fresh(), fresh()
			m.Step(velocity, gradient, decay, 0.9, 0.1)
			m.Step(velocity, gradient, decay, 0.9, 0.1)
		})
	}
	return results
}

func TestAssemblyGivesThePortableBits(t *testing.T) {
	if len(supported) == 1 {
		t.Skip("this CPU runs only the portable kernels")
	}
	using(t, supported[0])
	want := everything()
	for _, k := range supported[1:] {
		t.Run(k.name, func(t *testing.T) {
			using(t, k)
			for name, got := range everything() {
				if !slices.EqualFunc(got, want[name], func(a, b float64) bool {
					return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
				}) {
					t.Errorf("%s differs", name)
				}
			}
		})
	}
}

func TestProductsMatchGonum(t *testing.T) {
	r := num.NewRand(2)
	a, b, got := random(r, 7, 13, (*num.Rand).Normal), random(r, 13, 29, (*num.Rand).Normal), New(7, 29)
	var want mat.Dense
	want.Mul(mat.NewDense(7, 13, a.Flat()), mat.NewDense(13, 29, b.Flat()))
	got.Product(a, b)
	if !floats.EqualApprox(got.Flat(), want.RawMatrix().Data, 1e-13) {
		t.Error("Product differs")
	}
	got = New(7, 29)
	got.TransposedProduct(a.Transposed(), b)
	if !floats.EqualApprox(got.Flat(), want.RawMatrix().Data, 1e-13) {
		t.Error("TransposedProduct differs")
	}
}

func BenchmarkProduct(b *testing.B) {
	r := num.NewRand(3)
	left, right, out := random(r, 32, 72, (*num.Rand).Normal), random(r, 72, 72, (*num.Rand).Normal), New(32, 72)
	for _, k := range supported {
		b.Run(k.name, func(b *testing.B) {
			using(b, k)
			for b.Loop() {
				out.Product(left, right)
			}
			b.ReportMetric(2*32*72*72*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
