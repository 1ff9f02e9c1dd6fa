package multilinear

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

// hideSome takes the first third of the features from every third row, and the last third from the next.
func hideSome(rows [][]float64) [][]float64 {
	third := len(rows[0]) / 3
	for i, row := range rows {
		if i%3 < 2 {
			copy(row[i%3*2*third:], vector.Unseen(third))
		}
	}
	return rows
}

func fit(t testing.TB, em EM, rows [][]float64) (*Model, []float64) {
	m, trace, err := em.Fit(t.Context(), rows, num.NewRand(1))
	if err != nil {
		t.Fatal(err)
	}
	return m, trace
}

func TestOneClassIsFactorAnalysis(t *testing.T) {
	golden := testenv.Golden[struct {
		Tolerance  float64
		X          [][]float64
		Likelihood float64     `json:"expected_mean_loglik"`
		Uniqueness []float64   `json:"expected_uniqueness"`
		Covariance [][]float64 `json:"expected_cov"`
	}](t, "factor_analysis_loglik")
	for _, em := range []EM{{Iterations: 3000}, {Iterations: 30, LineSearches: 30}} {
		em.Shape, em.Classes, em.TotalVariance, em.FloorEnd, em.FloorDecay = Shape{4, 2}, 1, 8, 1e-5, 1
		m, trace := fit(t, em, golden.X)
		if got := trace[em.Iterations]; !(math.Abs(got-golden.Likelihood) < golden.Tolerance) {
			t.Errorf("with %d line searches the likelihood is %v, want %v", em.LineSearches, got, golden.Likelihood)
		}
		near(t, "the uniquenesses", m.Uniqueness, golden.Uniqueness, 1e-3)
		near(t, "the covariance", covariance(m, 0), slices.Concat(golden.Covariance...), 1e-3)
	}
}

func TestLikelihoodNeverFallsAtAFixedFloor(t *testing.T) {
	for seed := range 24 {
		_, rows, labels := synthetic(seed, 12+10*(seed%5), 9, 3, Shape{4, 2})
		em := EM{
			Shape:         Shape{4 + seed%5, 1 + seed%4},
			Classes:       3,
			Iterations:    60,
			TotalVariance: 370,
			FloorEnd:      0.5,
			FloorDecay:    1,
			PriorRate:     []float64{0.05, 1}[seed%2],
		}
		if seed%3 > 0 {
			hideSome(rows)
		}
		if seed%7 == 0 {
			em.Known = labels
		}
		if seed >= 20 {
			em.LineSearches = 3
		}
		_, trace := fit(t, em, rows)
		for i := range em.Iterations {
			if !(trace[i+1] >= trace[i]-1e-9) {
				t.Fatalf("seed %d: the likelihood fell from %v to %v at iteration %d", seed, trace[i], trace[i+1], i+1)
			}
		}
		if trace[em.Iterations] < trace[0]+1 {
			t.Errorf("seed %d: the likelihood rose only from %v to %v", seed, trace[0], trace[em.Iterations])
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	_, rows, _ := synthetic(1, 30, 6, 2, Shape{4, 2})
	m, _, _ := synthetic(2, 0, 6, 2, Shape{4, 2})
	floats.AddConst(2, m.Uniqueness)
	views := viewsOf(matrix(hideSome(rows)))
	o := objective{m, views, must(m.expect(views, len(rows), nil)), 0.5}
	_, gradient := o.evaluate(o.pack())
	numeric := fd.Gradient(nil, func(point []float64) float64 {
		value, _ := o.evaluate(point)
		return value
	}, o.pack(), &fd.Settings{Formula: fd.Central})
	near(t, "the gradient", gradient, numeric, 1e-7)
}

// The two steps share no formula for O, G or U, and the observer none for the likelihood.
func TestBothStepsAgreeOnPartlySeenRows(t *testing.T) {
	_, rows, labels := synthetic(4, 300, 9, 2, Shape{3, 2})
	hideSome(rows)
	em := EM{Shape: Shape{3, 2}, Classes: 2, Known: labels, Iterations: 1500, TotalVariance: 9, FloorEnd: 1e-3, FloorDecay: 1, PriorRate: 1}
	m, closed := fit(t, em, rows)
	em.Iterations, em.LineSearches = 100, 10
	_, gradient := fit(t, em, rows)
	observers, observed := Observers{Model: m}, 0.0
	for i, x := range rows {
		_, logJoint := must(observers.For(x)).Expect(labels[i], x)
		observed += logJoint / float64(len(rows))
	}
	near(t, "the likelihoods", []float64{closed[1500], gradient[100]}, []float64{observed, observed}, 1e-4)
}

func TestAClassMayEmpty(t *testing.T) {
	for _, lineSearches := range []int{0, 3} {
		m, rows, _ := synthetic(1, 40, 6, 2, Shape{4, 2})
		floats.AddConst(1e3, m.Classes[1].Mean)
		mean, weights := slices.Clone(m.Classes[1].Mean), m.Weights(1)
		views := viewsOf(matrix(rows))
		for range 5 {
			e := must(m.expect(views, len(rows), nil))
			m.moveMeans(e, 1)
			step := func() error { return m.closedStep(e, 0.01) }
			if lineSearches > 0 {
				step = func() error { return m.gradientStep(views, e, 0.01, lineSearches) }
			}
			if err := step(); err != nil || !num.Finite([]float64{e.logLikelihood}) {
				t.Fatalf("the likelihood is %v, and the error %v", e.logLikelihood, err)
			}
		}
		if empty := m.Classes[1]; empty.Prior != 0 || !slices.Equal(empty.Mean, mean) || !num.Finite(entries(m.Weights(1))) {
			t.Errorf("the empty class, of weights %v, became %+v", weights, empty)
		}
	}
}

func BenchmarkIteration(b *testing.B) {
	_, rows, _ := synthetic(1, 190, 140, 4, Shape{30, 5})
	for _, shape := range []Shape{{30, 5}, {70, 70}} {
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			fit(b, EM{
				Shape:         shape,
				Classes:       4,
				Iterations:    b.N,
				TotalVariance: 370,
				FloorStart:    20,
				FloorDecay:    0.97,
				FloorEnd:      0.1,
				PriorRate:     0.05,
			}, rows)
		})
	}
}
