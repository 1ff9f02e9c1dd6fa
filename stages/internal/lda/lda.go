// Package lda is Fisher's linear discriminant analysis, with shrinkage.
package lda

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

// Fit returns the projection on at most k axes v that maximise v'Bv / v'Wv, scaled so that v'Wv = 1. B is the covariance of the
// rows' class means, and W = (1 - shrinkage) S + shrinkage tr(S) I / d, where S is that within the classes. Both divide by n.
func Fit(rows [][]float64, classes []int, k int, shrinkage float64) (project func([]float64) []float64, _ error) {
	span, err := pca.Fit(rows, len(rows)) // in which all the axes lie
	if err != nil {
		return nil, err
	}
	scores, size := xslices.Map(rows, span.Project), len(span.Axes)
	means, residuals := make([][]float64, len(rows)), make([][]float64, len(rows))
	for _, members := range xslices.Groups(classes) {
		mean := pca.Mean(xslices.Pick(scores, members))
		for _, i := range members {
			means[i], residuals[i] = mean, floats.SubTo(make([]float64, size), scores[i], mean)
		}
	}
	if size == 0 {
		return nil, errors.New("every row is the same")
	}
	variances, directions, err := pca.Eigen(covariance(residuals))
	if err != nil {
		return nil, err
	}
	floor := shrinkage * num.Sum(variances) / float64(len(rows[0]))
	if !(floor > 0) { // no class varies, as when each has one row, so all directions count alike
		floor = 1
	}
	whiten := func(x []float64) []float64 {
		return xslices.Generate(size, func(j int) float64 {
			return floats.Dot(directions.RawRowView(j), x) / math.Sqrt(float64((1-shrinkage)*max(variances[j], 0))+floor)
		})
	}
	_, axes, err := pca.Eigen(covariance(xslices.Map(means, whiten)))
	k = min(k, size, len(xslices.Groups(classes))-1)
	return func(x []float64) []float64 {
		white := whiten(span.Project(x))
		return xslices.Generate(k, func(j int) float64 { return floats.Dot(axes.RawRowView(j), white) })
	}, err
}

// covariance is of rows whose mean is zero.
func covariance(rows [][]float64) *mat.Dense {
	sum := mat.NewDense(len(rows[0]), len(rows[0]), nil)
	for _, row := range rows {
		for j, x := range row {
			floats.AddScaled(sum.RawRowView(j), x/float64(len(rows)), row)
		}
	}
	return sum
}
