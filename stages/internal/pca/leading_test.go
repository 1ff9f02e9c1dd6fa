package pca

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
)

func backwards(n int, work func(i int) error) error {
	return InTurn(n, func(i int) error { return work(n - 1 - i) })
}

// The oracle is gonum's singular value decomposition of the centred rows.
func TestFewComponentsOfManyAreExact(t *testing.T) {
	random := num.NewRand(1)
	for name, entry := range map[string]func(i, j int) float64{
		"falling":      func(_, j int) float64 { return random.Normal() / float64(j+1) },
		"flat":         func(_, _ int) float64 { return random.Normal() },
		"one dominant": func(_, j int) float64 { return random.Normal() * map[bool]float64{true: 2e6, false: 1}[j == 0] },
		"rank 3":       func(i, j int) float64 { return float64((i%4 + 1) * (j%3 + 1) % 5) },
		"all equal":    func(i, j int) float64 { return map[bool]float64{true: 1}[i%260 == j] },
		"tiny":         func(_, j int) float64 { return 1e-80 * random.Normal() / float64(j+1) },
	} {
		for _, shape := range [][2]int{{260, 300}, {520, 260}} {
			rows := xslices.Generate(shape[0], func(i int) []float64 {
				return xslices.Generate(shape[1], func(j int) float64 { return entry(i, j) })
			})
			m, err := Fit(rows, 5)
			if err != nil {
				t.Fatal(name, err)
			}
			if again, _ := FitOn(backwards, rows, 5); !reflect.DeepEqual(m, again) {
				t.Errorf("%s %v depends on the order of work", name, shape)
			}
			centred := mat.NewDense(shape[0], shape[1], nil)
			for i, row := range rows {
				floats.SubTo(centred.RawRowView(i), row, m.Mean)
			}
			var svd mat.SVD
			svd.Factorize(centred, mat.SVDNone)
			singular := svd.Values(nil)
			if want := len(xslices.Filter(singular[:5], func(s float64) bool { return s > 1e-7*singular[0] })); len(m.Axes) != want {
				t.Errorf("%s %v has %d axes, not %d", name, shape, len(m.Axes), want)
			}
			for j, axis := range m.Axes {
				scores := xslices.Map(rows, func(row []float64) float64 { return m.Project(row)[j] })
				want, along := singular[j]*singular[j], floats.Dot(scores, scores)
				// A covariance has the rounding of its greatest eigenvalue.
				got, slack := m.Variances[j]*float64(shape[0]-1), 1e-6+1e-15*singular[0]*singular[0]/want
				if math.Abs(got/want-1) > slack || math.Abs(along/want-1) > slack ||
					j > 0 && math.Abs(floats.Dot(axis, m.Axes[j-1])) > slack {
					t.Errorf("%s %v: component %d has %v, and %v along it, not %v", name, shape, j, got, along, want)
				}
			}
		}
	}
}
