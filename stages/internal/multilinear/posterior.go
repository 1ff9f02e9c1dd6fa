package multilinear

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// A view is the rows that have the same features missing.
type view struct {
	rows   []int
	unseen []int
	x      *mat.Dense
}

func viewsOf(x *mat.Dense) []*view {
	unseen := func(row int) []int { return xslices.Where(x.RawRowView(row), math.IsNaN) }
	patterns := xslices.Generate(height(x), func(row int) string { return fmt.Sprint(unseen(row)) })
	return xslices.Map(xslices.Groups(patterns), func(rows []int) *view { return &view{rows, unseen(rows[0]), pick(x, rows)} })
}

// A posterior is what a view's rows say of their factors, were they of one class.
// It works in the space of the factors, by Woodbury's identity, and so needs U > 0.
type posterior struct {
	*view
	w, v       *mat.Dense // W, and U⁻¹W with zeros in the unseen rows
	covariance *mat.Dense // of the factors: M = (I + W'V)⁻¹
	e, z       *mat.Dense // rows of x - ν, and of the factors' means, M V'e
	uniqueness []float64
	logDensity []float64
}

// posteriors covers all views for class c.
func (m *Model) posteriors(c int, views []*view) ([]*posterior, error) {
	w := m.Weights(c)
	all := make([]*posterior, len(views))
	for k, view := range views {
		precision, constant := reciprocals(m.Uniqueness), 0.0
		for _, d := range view.unseen {
			precision[d] = 0
		}
		for _, p := range precision {
			if p > 0 {
				constant += log2Pi - math.Log(p)
			}
		}
		p := &posterior{view: view, uniqueness: m.Uniqueness, w: w, v: scaleRows(precision, w), e: mat.DenseCopyOf(view.x)}
		p.covariance = mul(w.T(), p.v)
		addDiagonal(p.covariance, 1)
		logDet, err := invert(p.covariance)
		if err != nil {
			return nil, err
		}
		for i := range view.rows {
			e := p.e.RawRowView(i)
			floats.Sub(e, m.Classes[c].Mean)
			for _, d := range view.unseen {
				e[d] = 0
			}
		}
		b := mul(p.e, p.v)
		p.z = mul(b, p.covariance)
		weighted := make([]float64, len(precision))
		for i := range view.rows {
			e := p.e.RawRowView(i)
			distance := floats.Dot(e, floats.MulTo(weighted, e, precision)) - floats.Dot(b.RawRowView(i), p.z.RawRowView(i))
			p.logDensity = append(p.logDensity, -(constant+logDet+distance)/2)
		}
		all[k] = p
	}
	return all, nil
}

func reciprocals(values []float64) []float64 {
	return xslices.Map(values, func(v float64) float64 { return 1 / v })
}

// deviation is row i of e, with its unseen features set to what its factors lead one to expect.
func (p *posterior) deviation(i int) []float64 {
	e := p.e.RawRowView(i)
	for _, d := range p.unseen {
		e[d] = floats.Dot(p.w.RawRowView(d), p.z.RawRowView(i))
	}
	return e
}

// shift brings e and z up to date with a mean that moved.
func (p *posterior) shift(by []float64) {
	inFactors := apply(apply(by, p.v), p.covariance)
	for i := range p.rows {
		floats.Sub(p.e.RawRowView(i), by)
		floats.Sub(p.z.RawRowView(i), inFactors)
	}
}

// moments are one class's expected sums over rows, weighted by responsibility.
// An unseen feature counts as one more hidden variable, so that every feature has the same B.
type moments struct {
	a, b    *mat.Dense // Σ r E[e g'], Σ r E[g g']
	squares []float64  // Σ r E[e²]
}

func momentsOf(posteriors []*posterior, r []float64, count float64) *moments {
	d, factors := posteriors[0].w.Dims()
	s := &moments{mat.NewDense(d, factors, nil), mat.NewDense(factors, factors, nil), make([]float64, d)}
	for _, p := range posteriors {
		var counted []int
		var weights []float64
		total := 0.0
		for i, row := range p.rows {
			// Responsibilities soon harden, and most rows then add less than rounding does.
			if r[row] > 1e-16*count {
				counted = append(counted, i)
				weights = append(weights, r[row])
				total += r[row]
				for j, e := range p.deviation(i) {
					s.squares[j] += float64(r[row] * e * e)
				}
			}
		}
		if counted == nil {
			continue
		}
		z := pick(p.z, counted)
		weighted := scaleRows(weights, z)
		s.a.Add(s.a, mul(pick(p.e, counted).T(), weighted))
		s.b.Add(s.b, mul(z.T(), weighted))
		floats.AddScaled(entries(s.b), total, entries(p.covariance))
		for _, j := range p.unseen {
			wm := apply(p.w.RawRowView(j), p.covariance)
			floats.AddScaled(s.a.RawRowView(j), total, wm)
			s.squares[j] += float64(total * (floats.Dot(wm, p.w.RawRowView(j)) + p.uniqueness[j]))
		}
	}
	return s
}

// residuals adds Σ r E[(e - W g)²] to sums, feature by feature, and returns W B.
func (s *moments) residuals(w *mat.Dense, sums []float64) *mat.Dense {
	wb := mul(w, s.b)
	for d := range sums {
		row := w.RawRowView(d)
		sums[d] += s.squares[d] - float64(2*floats.Dot(row, s.a.RawRowView(d))) + floats.Dot(row, wb.RawRowView(d))
	}
	return wb
}
