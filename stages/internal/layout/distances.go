// Package layout measures how points lie relative to one another.
package layout

import (
	"math"

	"github.com/fovea-dag/fovea/internal/num"
)

// SquaredDistance is Euclidean.
func SquaredDistance(a, b []float64) (sum float64) {
	for i, v := range b[:len(a)] {
		sum += float64((a[i] - v) * (a[i] - v))
	}
	return sum
}

// Distances returns the square table of Euclidean distances.
func Distances(points [][]float64) [][]float64 {
	table := num.Zeros(len(points), len(points))
	for i, point := range points {
		for j := range i {
			table[i][j] = math.Sqrt(SquaredDistance(point, points[j]))
			table[j][i] = table[i][j]
		}
	}
	return table
}

// Mean averages a table of distances over the pairs of different points that pass. It is NaN if none does.
func Mean(table [][]float64, pass func(i, j int) bool) float64 {
	sum, pairs := 0.0, 0.0
	for i, row := range table {
		for j, distance := range row[:i] {
			if pass(i, j) {
				sum += distance
				pairs++
			}
		}
	}
	return sum / pairs
}

// All passes every pair.
func All(_, _ int) bool { return true }
