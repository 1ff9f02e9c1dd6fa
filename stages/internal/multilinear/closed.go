package multilinear

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
)

// closedStep maximises the expected log likelihood over G, then O, then U, so the likelihood cannot fall:
//
//	G_c = (O'U⁻¹O)⁻¹ O'U⁻¹ A_c B_c⁻¹
//	O   = (Σ A_c G_c') (Σ G_c B_c G_c')⁻¹
//	U   = max(floor, mean squared residual)
func (m *Model) closedStep(e expectation, floor float64) error {
	weighted := scaleRows(reciprocals(m.Uniqueness), m.Basis)
	metric := mul(m.Basis.T(), weighted)
	if _, err := invert(metric); err != nil {
		return err
	}
	toHidden := mul(metric, weighted.T())

	d, hidden := m.Basis.Dims()
	cross := mat.NewDense(d, hidden, nil)
	gram := mat.NewDense(hidden, hidden, nil)
	sums := make([]*moments, len(m.Classes))
	for c, count := range e.counts {
		if count < emptyClass {
			continue
		}
		s := momentsOf(e.posteriors[c], e.responsibilities[c], count)
		inverse := mat.DenseCopyOf(s.b)
		if _, err := invert(inverse); err != nil {
			return err
		}
		gb := mul(toHidden, s.a)
		g := mul(gb, inverse)
		cross.Add(cross, mul(s.a, g.T()))
		gram.Add(gram, mul(gb, g.T()))
		m.Classes[c].Loadings, sums[c] = g, s
	}
	// Hidden directions that no class uses make gram singular; a slight pull to the old O keeps them as they are.
	pull := float64(1e-8*mat.Trace(gram)/float64(hidden)) + 1e-100
	addDiagonal(gram, pull)
	floats.AddScaled(entries(cross), pull, entries(m.Basis))
	if _, err := invert(gram); err != nil {
		return err
	}
	m.rebase(mul(cross, gram))

	residuals := make([]float64, d)
	for c, s := range sums {
		if s != nil {
			s.residuals(m.Weights(c), residuals)
		}
	}
	n := num.Sum(e.counts)
	for j, sum := range residuals {
		m.Uniqueness[j] = max(floor, sum/n)
	}
	return nil
}

// rebase makes basis the model's O, and then makes that orthonormal without changing any O G_c.
func (m *Model) rebase(basis *mat.Dense) {
	m.Basis = orthonormal(basis, m.Basis)
	change := mul(m.Basis.T(), basis)
	for c, class := range m.Classes {
		m.Classes[c].Loadings = mul(change, class.Loadings)
	}
}
