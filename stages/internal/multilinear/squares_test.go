package multilinear

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

func byClass(n, classes int) [][][]float64 {
	_, rows, labels := synthetic(3, n, 12, classes, Shape{10, 6})
	grouped := make([][][]float64, classes)
	for i, row := range rows {
		grouped[labels[i]] = append(grouped[labels[i]], row)
	}
	return grouped
}

// missed is the squared error of the best k-dimensional fit to rows as they are, by SVD.
func missed(rows *mat.Dense, k int) float64 {
	var svd mat.SVD
	svd.Factorize(rows, mat.SVDNone)
	return squared(svd.Values(nil)[k:])
}

func centred(classes ...[][]float64) *mat.Dense {
	var all [][]float64
	for _, rows := range classes {
		x, mean := matrix(rows), pca.Mean(rows)
		x.Apply(func(_, d int, v float64) float64 { return v - mean[d] }, x)
		all = slices.AppendSeq(all, slices.Chunk(entries(x), len(mean)))
	}
	return matrix(all)
}

func squaredError(m *Model, classes [][][]float64) (sum float64) {
	for c, rows := range classes {
		factors := must(m.Factors(c))
		for _, x := range rows {
			sum += SquaredDistance(x, factors.Nearest(m.Classes[c].Mean, x))
		}
	}
	return sum
}

func TestLeastSquaresInItsExactCases(t *testing.T) {
	classes := byClass(60, 2)
	for name, c := range map[string]struct {
		Shape
		hiddenMean bool
		want       float64
	}{
		"ψ = φ is PCA of the pooled residuals":    {Shape{4, 4}, false, missed(centred(classes...), 4)},
		"φ = Kψ is a PCA for each class":          {Shape{6, 3}, false, missed(centred(classes[0]), 3) + missed(centred(classes[1]), 3)},
		"φ > Kψ is too":                           {Shape{9, 3}, false, missed(centred(classes[0]), 3) + missed(centred(classes[1]), 3)},
		"hidden means with ψ = φ are an SVD":      {Shape{4, 4}, true, missed(matrix(slices.Concat(classes...)), 4)},
		"hidden means cost nothing at φ = K(ψ+1)": {Shape{8, 3}, true, missed(centred(classes[0]), 3) + missed(centred(classes[1]), 3)},
	} {
		m := must(LeastSquares(t.Context(), classes, c.Shape, c.hiddenMean, 1e-13))
		near(t, name, []float64{squaredError(m, classes), 60 * num.Sum(m.Uniqueness)}, []float64{c.want, c.want}, 1e-7)
	}
}

func TestNoNearbyModelFitsBetter(t *testing.T) {
	classes, random := byClass(90, 3), num.NewRand(1)
	m := must(LeastSquares(t.Context(), classes, Shape{5, 3}, false, 1e-13))
	best := squaredError(m, classes)
	for range 50 {
		moved := *m
		moved.Basis = noise(random, 12, 5, 1e-4)
		moved.Basis.Add(moved.Basis, m.Basis)
		if other := squaredError(&moved, classes); other < best {
			t.Fatalf("a nearby O has the error %v, below %v", other, best)
		}
	}
}

func TestAllFactorsGiveTheFullCovariance(t *testing.T) {
	for _, n := range []int{60, 9} {
		classes := byClass(n, 2)
		m := must(LeastSquares(t.Context(), classes, Shape{12, 12}, false, 1e-6))
		for c, rows := range classes {
			want := mul(centred(rows).T(), centred(rows))
			want.Scale(1/float64(len(rows)), want)
			near(t, "the covariance", covariance(m, c), entries(want), 1e-9)
			if got := len(must(m.Factors(c))); got != min(12, len(rows)-1) {
				t.Errorf("%d rows have %d factors", len(rows), got)
			}
		}
	}
}
