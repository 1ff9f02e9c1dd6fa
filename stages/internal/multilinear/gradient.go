package multilinear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/fovea-dag/fovea/internal/num"
)

// gradientStep is the paper's partial M step: a few line searches of conjugate gradient on O, G and U.
func (m *Model) gradientStep(views []*view, e expectation, floor float64, lineSearches int) error {
	o := objective{m, views, e, floor}
	var at, gradient []float64
	var value float64
	evaluate := func(point []float64) {
		if !slices.Equal(point, at) {
			at = slices.Clone(point)
			value, gradient = o.evaluate(at)
		}
	}
	problem := optimize.Problem{
		Func: func(point []float64) float64 { evaluate(point); return value },
		Grad: func(into, point []float64) { evaluate(point); copy(into, gradient) },
	}
	// gonum counts the starting point as an iteration, and at an optimum its line search may never end.
	limits := &optimize.Settings{MajorIterations: lineSearches + 1, FuncEvaluations: 20 * (lineSearches + 1)}
	// A line search that fails is no fault in a partial step: the result is still the best point so far.
	result, err := optimize.Minimize(problem, o.pack(), limits, &optimize.CG{})
	if result == nil {
		return err
	}
	if result.MajorIterations == 0 {
		return nil
	}
	best := o.unpack(result.X)
	m.Classes, m.Uniqueness = best.Classes, best.Uniqueness
	m.rebase(best.Basis)
	return nil
}

// objective is -Σ r log N(x; ν_c, W_c W_c' + U) / n, with r and ν fixed,
// at a point that holds O, each G_c and θ, where U = floor + exp θ.
type objective struct {
	model *Model
	views []*view
	expectation
	floor float64
}

func (o objective) pack() []float64 {
	point := slices.Clone(entries(o.model.Basis))
	for _, class := range o.model.Classes {
		point = append(point, entries(class.Loadings)...)
	}
	for _, u := range o.model.Uniqueness {
		point = append(point, math.Log(max(u-o.floor, 1e-9*o.floor)))
	}
	return point
}

func (o objective) unpack(point []float64) *Model {
	next := func(like *mat.Dense) *mat.Dense {
		n := len(entries(like))
		a := mat.NewDense(height(like), width(like), point[:n])
		point = point[n:]
		return a
	}
	m := &Model{Basis: next(o.model.Basis)}
	for _, class := range o.model.Classes {
		m.Classes = append(m.Classes, Class{class.Prior, class.Mean, next(class.Loadings)})
	}
	for _, theta := range point {
		m.Uniqueness = append(m.Uniqueness, o.floor+num.Exp(theta))
	}
	return m
}

// evaluate takes the gradient from the expected moments, by Fisher's identity:
// ∂/∂W_c = U⁻¹(W_c B_c - A_c) / n, and ∂/∂U = (U - mean squared residual) / 2U².
func (o objective) evaluate(point []float64) (value float64, gradient []float64) {
	m, n := o.unpack(point), num.Sum(o.counts)
	gradient = make([]float64, len(point))
	slopes := o.unpack(gradient) // only to find O and each G_c within the gradient
	perRow := reciprocals(m.Uniqueness)
	floats.Scale(1/n, perRow)
	residuals := make([]float64, len(perRow))
	for c, r := range o.responsibilities {
		if o.counts[c] < emptyClass {
			continue
		}
		posteriors, err := m.posteriors(c, o.views)
		if err != nil {
			return math.Inf(1), gradient
		}
		for _, p := range posteriors {
			for i, row := range p.rows {
				value -= r[row] * p.logDensity[i] / n
			}
		}
		s := momentsOf(posteriors, r, o.counts[c])
		byW := s.residuals(posteriors[0].w, residuals)
		byW.Sub(byW, s.a)
		byW = scaleRows(perRow, byW)
		slopes.Basis.Add(slopes.Basis, mul(byW, m.Classes[c].Loadings.T()))
		slopes.Classes[c].Loadings.Mul(m.Basis.T(), byW)
	}
	byTheta := gradient[len(point)-len(residuals):]
	for d, u := range m.Uniqueness {
		byTheta[d] = (u - o.floor) * (u - residuals[d]/n) / (2 * u * u)
	}
	return value, gradient
}
