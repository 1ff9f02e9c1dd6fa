// Package multilinear is the model of Dayan (2006): a mixture of factor
// analysers that share a hidden space. A vector of class c is
//
//	x = ν_c + O G_c g + η,  g ~ N(0, I),  η ~ N(0, diag U).
//
// O and G_c are not identifiable; W_c W_c', with W_c = O G_c, is. A NaN in a vector is a feature that was not seen.
package multilinear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

// A Model has D features, φ hidden coordinates and ψ factors.
type Model struct {
	Basis      *mat.Dense // O, D x φ
	Uniqueness []float64  // U
	Classes    []Class
}

// A Class is one component of the mixture.
type Class struct {
	Prior    float64
	Mean     []float64  // ν
	Loadings *mat.Dense // G, φ x ψ
}

// Weights is W_c, D x ψ.
func (m *Model) Weights(c int) *mat.Dense { return mul(m.Basis, m.Classes[c].Loadings) }

// Mean is that of the whole mixture.
func (m *Model) Mean() []float64 {
	mean := make([]float64, len(m.Uniqueness))
	for _, class := range m.Classes {
		floats.AddScaled(mean, class.Prior, class.Mean)
	}
	return mean
}

// Variance is the mean variance of a feature under the whole mixture.
func (m *Model) Variance() float64 {
	mean, total := m.Mean(), num.Sum(m.Uniqueness)
	for c, class := range m.Classes {
		total += float64(class.Prior * (squared(entries(m.Weights(c))) + SquaredDistance(class.Mean, mean)))
	}
	return total / float64(len(mean))
}

// SquaredDistance is |a - b|².
func SquaredDistance(a, b []float64) float64 {
	return squared(floats.SubTo(make([]float64, len(a)), a, b))
}

// Factors gives what one standard deviation of each factor adds to a vector of class c.
// They are rotated to be orthogonal, which makes them unique; the strongest
// comes first, and those that do nothing are left out.
func (m *Model) Factors(c int) (Factors, error) {
	w := m.Weights(c)
	values, rotation, err := pca.Eigen(mul(w.T(), w))
	if err != nil {
		return nil, err
	}
	var factors Factors
	for j, effect := range xslices.Rows(entries(mul(rotation, w.T())), height(w)) {
		if values[j] > 1e-12*values[0] {
			pca.Orient(effect)
			factors = append(factors, effect)
		}
	}
	return factors, nil
}

// Factors are orthogonal vectors.
type Factors [][]float64

// Nearest is the least-squares reconstruction of x from mean and the factors (equation 2.8).
func (f Factors) Nearest(mean, x []float64) []float64 {
	centred := floats.SubTo(make([]float64, len(x)), x, mean)
	nearest := slices.Clone(mean)
	for _, factor := range f {
		floats.AddScaled(nearest, floats.Dot(factor, centred)/squared(factor), factor)
	}
	return nearest
}

// DrawClass picks a class by the priors.
func (m *Model) DrawClass(random *num.Rand) int {
	left := random.Float()
	for c, class := range m.Classes {
		left -= class.Prior
		if left < 0 {
			return c
		}
	}
	return len(m.Classes) - 1
}

// Draw samples a vector of class c, with its factors and its noise multiplied by spread and noisiness.
func (m *Model) Draw(random *num.Rand, c int, spread, noisiness float64) []float64 {
	class := m.Classes[c]
	g := entries(noise(random, 1, width(class.Loadings), spread))
	x := apply(apply(g, class.Loadings.T()), m.Basis.T())
	for d, u := range m.Uniqueness {
		x[d] += class.Mean[d] + float64(noisiness*math.Sqrt(u)*random.Normal())
	}
	return x
}

// Normalise turns log joint probabilities into responsibilities, in place, and returns the logarithm of their sum.
func Normalise(logJoint []float64) float64 {
	top := slices.Max(logJoint)
	for c, v := range logJoint {
		logJoint[c] = num.Exp(v - top)
	}
	sum := num.Sum(logJoint)
	floats.Scale(1/sum, logJoint)
	return top + math.Log(sum)
}
