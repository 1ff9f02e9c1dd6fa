// Package scale standardises vectors.
package scale

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
)

// A Model maps x to (x - Mean) / Divisor, feature by feature.
type Model struct{ Mean, Divisor []float64 }

// DefaultFloor is the usual floor for [Fit].
const DefaultFloor = 0.001

// Identity changes nothing.
func Identity(features int) Model {
	return Model{make([]float64, features), slices.Repeat([]float64{1}, features)}
}

// Fit centres one or more rows and divides each feature by sd + floor·mean(sd), so that a nearly constant
// feature is not blown up. With unitLength it also divides by the rows' root mean square length.
func Fit(rows [][]float64, floor float64, unitLength bool) (Model, error) {
	mean, sd, err := moments(rows)
	m := Model{mean, make([]float64, len(sd))}
	least := float64(floor * num.Mean(sd))
	for j := range sd {
		m.Divisor[j] = cmp.Or(sd[j]+least, 1)
	}
	if unitLength {
		m.shrink(sd)
	}
	return m, err
}

// FitTogether centres one or more rows and divides all features by the rows' root mean square length, which keeps their shape.
func FitTogether(rows [][]float64) (Model, error) {
	mean, sd, err := moments(rows)
	m := Model{mean, Identity(len(sd)).Divisor}
	m.shrink(sd)
	return m, err
}

// shrink brings the root mean square length of rows with these standard deviations to 1.
func (m Model) shrink(sd []float64) {
	scaled := floats.DivTo(make([]float64, len(sd)), sd, m.Divisor)
	floats.Scale(cmp.Or(math.Sqrt(floats.Dot(scaled, scaled)), 1), m.Divisor)
}

func moments(rows [][]float64) (mean, sd []float64, err error) {
	n := float64(len(rows))
	mean = make([]float64, len(rows[0]))
	sd = make([]float64, len(rows[0]))
	for _, row := range rows {
		// Summing differences from the first row leaves a constant feature exactly constant.
		for j, v := range row {
			mean[j] += (v - rows[0][j]) / n
		}
	}
	floats.Add(mean, rows[0])
	for _, row := range rows {
		for j, v := range row {
			sd[j] += float64((v - mean[j]) * (v - mean[j]))
		}
	}
	for j := range sd {
		sd[j] = math.Sqrt(sd[j] / n)
	}
	if !num.IsFinite(floats.Dot(sd, sd)) {
		err = num.ErrOverflow
	}
	return mean, sd, err
}

// Apply returns the scaled copy of x.
func (m Model) Apply(x []float64) []float64 {
	z := floats.SubTo(make([]float64, len(x)), x, m.Mean)
	floats.Div(z, m.Divisor)
	return z
}

// ApplyAll returns scaled copies of the rows.
func (m Model) ApplyAll(rows [][]float64) [][]float64 {
	return xslices.Map(rows, m.Apply)
}
