package multilinear

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

// Shape is the size of a model: Factors ≤ Hidden ≤ the number of features.
type Shape struct{ Hidden, Factors int }

// LeastSquares minimises equation 2.7 for known classes, each one or more finite rows.
// With hiddenMean a class's mean is O v_c (equation 2.4), and otherwise free (2.6).
//
// It alternates between the best G_c for O, the top eigenvectors of O'S_c O, and a
// step of subspace iteration on O, until a step explains less than tolerance of the scatter.
// G_c is then scaled so that the fitted factors have unit variance.
func LeastSquares(ctx context.Context, classes [][][]float64, shape Shape, hiddenMean bool, tolerance float64) (*Model, error) {
	d, n := len(classes[0][0]), 0
	m := &Model{Uniqueness: make([]float64, d)}
	centred := make([]*mat.Dense, len(classes))
	scatter := make([]*mat.Dense, len(classes))
	pooled := mat.NewDense(d, d, nil)
	between := mat.NewDense(d, d, nil)
	for c, rows := range classes {
		mean := pca.Mean(rows)
		centred[c] = mat.NewDense(len(rows), d, nil)
		for i, row := range rows {
			floats.SubTo(centred[c].RawRowView(i), row, mean)
		}
		scatter[c] = mul(centred[c].T(), centred[c])
		pooled.Add(pooled, scatter[c])
		if hiddenMean {
			between.RankOne(between, float64(len(rows)), mat.NewVecDense(d, mean), mat.NewVecDense(d, mean))
		}
		m.Classes = append(m.Classes, Class{Mean: mean})
		n += len(rows)
	}
	pooled.Add(pooled, between)
	_, axes, err := leading(pooled, shape.Hidden)
	if err != nil {
		return nil, err
	}
	m.Basis = axes

	scatters := make([][]float64, len(classes))
	for before := math.Inf(-1); ; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		pull := mul(between, m.Basis)
		explained := floats.Dot(entries(pull), entries(m.Basis))
		for c := range classes {
			so := mul(scatter[c], m.Basis)
			var g *mat.Dense
			scatters[c], g, err = leading(mul(m.Basis.T(), so), shape.Factors)
			if err != nil {
				return nil, err
			}
			m.Classes[c].Loadings = g
			pull.Add(pull, mul(mul(so, g), g.T()))
			explained += num.Sum(scatters[c])
		}
		// With as many factors as hidden coordinates, or as many of those as features, the start is the best O.
		if explained-before <= tolerance*mat.Trace(pooled) || shape.Factors == shape.Hidden || shape.Hidden == d {
			break
		}
		m.Basis, before = orthonormal(pull, m.Basis), explained
	}

	for c, rows := range classes {
		class, w := &m.Classes[c], m.Weights(c)
		class.Prior = float64(len(rows)) / float64(n)
		rebuilt := mul(mul(centred[c], w), w.T())
		if hiddenMean {
			class.Mean = apply(apply(class.Mean, m.Basis), m.Basis.T())
		}
		for i, row := range rows {
			for j, v := range rebuilt.RawRowView(i) {
				residual := row[j] - class.Mean[j] - v
				m.Uniqueness[j] += residual * residual / float64(n)
			}
		}
		class.Loadings.Apply(func(_, j int, v float64) float64 {
			return v * math.Sqrt(max(scatters[c][j], 0)/float64(len(rows)))
		}, class.Loadings)
	}
	return m, nil
}

// leading gives the k largest eigenvalues of a symmetric matrix, and their eigenvectors as columns.
func leading(symmetric *mat.Dense, k int) ([]float64, *mat.Dense, error) {
	values, vectors, err := pca.Eigen(symmetric)
	if err != nil {
		return nil, nil, err
	}
	return values[:k], mat.DenseCopyOf(vectors.Slice(0, k, 0, len(values)).T()), nil
}
