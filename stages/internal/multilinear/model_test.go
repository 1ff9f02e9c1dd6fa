package multilinear

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

func matrix(rows [][]float64) *mat.Dense {
	return mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))
}

func root(t *testing.T, covariance [][]float64) *mat.Dense {
	var cholesky mat.Cholesky
	if !cholesky.Factorize(mat.NewSymDense(len(covariance), slices.Concat(covariance...))) {
		t.Fatal("not a covariance")
	}
	var lower mat.TriDense
	cholesky.LTo(&lower)
	return mat.DenseCopyOf(&lower)
}

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func partly(length int, seen []int, values []float64) []float64 {
	x := vector.Unseen(length)
	for i, d := range seen {
		x[d] = values[i]
	}
	return x
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// synthetic draws n rows from a random model.
func synthetic(seed, n, d, classes int, shape Shape) (m *Model, rows [][]float64, labels []int) {
	random := num.NewRand(seed)
	directions := noise(random, d, shape.Hidden, 1)
	m = &Model{Basis: orthonormal(directions, directions)}
	for range d {
		m.Uniqueness = append(m.Uniqueness, 0.05+0.15*random.Float())
	}
	for range classes {
		mean := apply(entries(noise(random, 1, shape.Hidden, 1)), m.Basis.T())
		m.Classes = append(m.Classes, Class{1 / float64(classes), mean, noise(random, shape.Hidden, shape.Factors, 1)})
	}
	for range n {
		c := m.DrawClass(random)
		rows, labels = append(rows, m.Draw(random, c, 1, 1)), append(labels, c)
	}
	return m, rows, labels
}

func covariance(m *Model, c int) []float64 {
	sigma := mul(m.Weights(c), m.Weights(c).T())
	for d, u := range m.Uniqueness {
		sigma.RawRowView(d)[d] += u
	}
	return entries(sigma)
}

func TestFactorPredictionMatchesSciPyAndNotThePrintedFormula(t *testing.T) {
	golden := testenv.Golden[struct {
		Tolerance   float64
		O, G, Gamma [][]float64
		Nu, U       []float64
		Observed    []int
		Values      [][]float64 `json:"x_observed"`
		Factors     [][]float64 `json:"expected_g"`
		Expected    [][]float64 `json:"expected_x"`
		Printed     [][]float64 `json:"wrong_printed_g"`
	}](t, "factor_posterior_mean")
	scale := root(t, golden.Gamma)
	m := &Model{matrix(golden.O), golden.U, []Class{{1, golden.Nu, mul(matrix(golden.G), scale)}}}
	o := must(m.Observe(golden.Observed, 0))
	for i, values := range golden.Values {
		x := partly(len(golden.Nu), golden.Observed, values)
		expected, _ := o.Expect(0, x)
		near(t, "x", expected, golden.Expected[i], golden.Tolerance)
		g := apply(entries(must(m.posteriors(0, viewsOf(matrix([][]float64{x}))))[0].z), scale.T())
		near(t, "g", g, golden.Factors[i], golden.Tolerance)
		if floats.EqualApprox(g, golden.Printed[i], 0.01) {
			t.Errorf("g is %v, as by the printed formula", g)
		}
	}
}

func TestFullCovariancePredictionMatchesSciPy(t *testing.T) {
	golden := testenv.Golden[struct {
		Tolerance        float64
		Mean             []float64
		Cov              [][]float64
		Observed, Hidden []int
		Values           [][]float64 `json:"x_observed"`
		Cases            []struct {
			Ridge    float64
			Expected [][]float64 `json:"expected_mean"`
		}
	}](t, "gaussian_conditional_mean")
	d := len(golden.Mean)
	identity := mat.NewDense(d, d, nil)
	addDiagonal(identity, 1)
	m := &Model{identity, make([]float64, d), []Class{{1, golden.Mean, root(t, golden.Cov)}}}
	for _, c := range golden.Cases {
		o := must(m.Observe(golden.Observed, c.Ridge))
		for i, values := range golden.Values {
			expected, _ := o.Expect(0, partly(d, golden.Observed, values))
			near(t, "the hidden features", entries(pick(mat.NewDense(d, 1, expected), golden.Hidden)), c.Expected[i], golden.Tolerance)
		}
	}
}

func TestMixtureLikelihoodMatchesSciPy(t *testing.T) {
	golden := testenv.Golden[struct {
		Tolerance        float64
		O, Nu, X         [][]float64
		G                [][][]float64
		U, Pi            []float64
		Each             []float64   `json:"expected_loglik"`
		Total            float64     `json:"expected_total"`
		Responsibilities [][]float64 `json:"expected_responsibilities"`
	}](t, "mixture_loglik")
	m := &Model{Basis: matrix(golden.O), Uniqueness: golden.U}
	for c, prior := range golden.Pi {
		m.Classes = append(m.Classes, Class{prior, golden.Nu[c], matrix(golden.G[c])})
	}
	step := must(m.expect(viewsOf(matrix(golden.X)), len(golden.X), nil))
	near(t, "the E step's likelihood", []float64{step.logLikelihood}, []float64{golden.Total}, golden.Tolerance)
	observers := Observers{Model: m}
	for i, x := range golden.X {
		in := must(observers.For(x)).Infer(x)
		near(t, "a row's likelihood", []float64{in.LogLikelihood}, golden.Each[i:i+1], golden.Tolerance)
		near(t, "responsibilities", in.Responsibilities, golden.Responsibilities[i], golden.Tolerance)
		near(t, "the E step's responsibilities", mat.Col(nil, i, matrix(step.responsibilities)),
			golden.Responsibilities[i], golden.Tolerance)
	}
}

func TestSamplesHaveTheModelsCovariance(t *testing.T) {
	m, rows, _ := synthetic(1, 40000, 5, 1, Shape{3, 2})
	x := matrix(rows)
	x.Apply(func(_, d int, v float64) float64 { return (v - m.Classes[0].Mean[d]) / math.Sqrt(float64(len(rows))) }, x)
	near(t, "the covariance", entries(mul(x.T(), x)), covariance(m, 0), 0.04)
}

func TestASingularCovarianceIsAnError(t *testing.T) {
	for seed := range 20 {
		m, _, _ := synthetic(seed, 0, 5, 1, Shape{3, 2})
		clear(m.Uniqueness)
		if _, err := m.Observe([]int{0, 1, 2}, 0); !errors.Is(err, ErrSingular) {
			t.Errorf("three features of two factors and no noise gave %v", err)
		}
	}
}
