package multilinear

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
)

// EM fits the mixture by maximum likelihood (section 3 of the paper).
type EM struct {
	Shape
	Classes int
	// Known, unless nil, fixes the class of each row.
	Known      []int
	Iterations int
	// TotalVariance is what the rows are scaled to. The floors are in those units; the results are not.
	TotalVariance float64
	// No uniqueness falls below max(FloorEnd, FloorStart·FloorDecay^t) at iteration t.
	FloorStart, FloorDecay, FloorEnd float64
	// PriorRate is how far the priors move towards the classes' shares in a step.
	PriorRate float64
	// LineSearches of conjugate gradient make an M step; 0 is the closed form.
	LineSearches int
	// Stepped, unless nil, is called after each iteration.
	Stepped func()
}

// A class with less responsibility than this, over all rows, is empty and is left as it is.
const emptyClass = 1e-8

// Fit runs from one random start. It also returns the mean log likelihood of a row, at the start and after each iteration.
func (em EM) Fit(ctx context.Context, rows [][]float64, random *num.Rand) (*Model, []float64, error) {
	x := mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))
	mean, variances, seen, err := columnMoments(x)
	if err != nil {
		return nil, nil, err
	}
	scale := math.Sqrt(em.TotalVariance / num.Sum(variances))
	if !num.Finite([]float64{scale, 1 / scale}) {
		return nil, nil, errors.New("the rows are all the same, or too large to square")
	}
	x.Apply(func(_, d int, v float64) float64 { return (v - mean[d]) * scale }, x)
	floats.Scale(scale*scale, variances)

	views, floor := viewsOf(x), max(em.FloorStart, em.FloorEnd)
	m := em.start(variances, floor, random)
	var trace []float64
	for t := 0; ; t++ {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		expected, err := m.expect(views, len(rows), em.Known)
		if err != nil {
			return nil, nil, err
		}
		trace = append(trace, (expected.logLikelihood+float64(float64(seen)*math.Log(scale)))/float64(len(rows)))
		if t == em.Iterations {
			break
		}
		m.moveMeans(expected, em.PriorRate)
		if em.LineSearches > 0 {
			err = m.gradientStep(views, expected, floor, em.LineSearches)
		} else {
			err = m.closedStep(expected, floor)
		}
		if err != nil {
			return nil, nil, err
		}
		floor = max(floor*em.FloorDecay, em.FloorEnd)
		if em.Stepped != nil {
			em.Stepped()
		}
	}
	floats.Scale(1/(scale*scale), m.Uniqueness)
	for _, class := range m.Classes {
		floats.AddScaledTo(class.Mean, mean, 1/scale, class.Mean)
		floats.Scale(1/scale, entries(class.Loadings))
	}
	return m, trace, nil
}

// columnMoments describes each feature by the rows that have it, and counts all the values seen.
func columnMoments(x *mat.Dense) (mean, variances []float64, seen int, err error) {
	for d := range width(x) {
		values := slices.DeleteFunc(mat.Col(nil, d, x), math.IsNaN)
		if len(values) == 0 {
			return nil, nil, 0, fmt.Errorf("no row has feature %d, counting from 0, so nothing can be learnt of it", d)
		}
		mean = append(mean, num.Mean(values))
		floats.AddConst(-mean[d], values)
		variances = append(variances, squared(values)/float64(len(values)))
		seen += len(values)
	}
	return mean, variances, seen, nil
}

// start makes the classes nearly alike, so that they part along the data's own structure as the floor falls.
func (em EM) start(variances []float64, floor float64, random *num.Rand) *Model {
	d, sd := len(variances), math.Sqrt(num.Mean(variances))
	directions := noise(random, d, em.Hidden, 1)
	m := &Model{Basis: orthonormal(directions, directions)}
	for _, v := range variances {
		m.Uniqueness = append(m.Uniqueness, max(v, floor))
	}
	for range em.Classes {
		m.Classes = append(m.Classes, Class{
			1 / float64(em.Classes),
			entries(noise(random, 1, d, 0.01*sd)),
			noise(random, em.Hidden, em.Factors, 0.1*sd),
		})
	}
	return m
}

// An expectation is the outcome of an E step, by class.
type expectation struct {
	posteriors       [][]*posterior
	responsibilities [][]float64
	counts           []float64
	logLikelihood    float64
}

func (m *Model) expect(views []*view, n int, known []int) (e expectation, err error) {
	joint := mat.NewDense(n, len(m.Classes), nil)
	e.posteriors = make([][]*posterior, len(m.Classes))
	for c, class := range m.Classes {
		e.posteriors[c], err = m.posteriors(c, views)
		if err != nil {
			return e, err
		}
		for _, p := range e.posteriors[c] {
			for i, row := range p.rows {
				joint.Set(row, c, math.Log(class.Prior)+p.logDensity[i])
				if known != nil && known[row] != c {
					joint.Set(row, c, math.Inf(-1))
				}
			}
		}
	}
	for i := range n {
		e.logLikelihood += Normalise(joint.RawRowView(i))
	}
	for c := range m.Classes {
		r := mat.Col(nil, c, joint)
		e.responsibilities = append(e.responsibilities, r)
		e.counts = append(e.counts, num.Sum(r))
	}
	return e, nil
}

// moveMeans updates the priors and the means, and the posteriors to match.
func (m *Model) moveMeans(e expectation, priorRate float64) {
	for c, r := range e.responsibilities {
		class := &m.Classes[c]
		class.Prior += float64(priorRate * (e.counts[c]/float64(len(r)) - class.Prior))
		if e.counts[c] < emptyClass {
			continue
		}
		by := make([]float64, len(class.Mean))
		for _, p := range e.posteriors[c] {
			for i, row := range p.rows {
				floats.AddScaled(by, r[row]/e.counts[c], p.deviation(i))
			}
		}
		floats.Add(class.Mean, by)
		for _, p := range e.posteriors[c] {
			p.shift(by)
		}
	}
}
