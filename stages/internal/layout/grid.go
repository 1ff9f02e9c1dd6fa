package layout

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
)

// Separation is the mean distance between classes over the mean distance within them.
func Separation(table [][]float64, classes []int) float64 {
	return Mean(table, func(i, j int) bool { return classes[i] != classes[j] }) /
		Mean(table, func(i, j int) bool { return classes[i] == classes[j] })
}

// GridSpearman is the rank correlation, over pairs of points in different classes,
// of their distance with that of their classes' places.
func GridSpearman(table [][]float64, classes []int, places [][]float64) float64 {
	return spearman(table, classes, places, func(a, b int) bool { return a != b })
}

// AxisSpearman is the same over the pairs whose places, of two coordinates, differ only in one of them.
func AxisSpearman(table [][]float64, classes []int, places [][]float64, axis int) float64 {
	return spearman(table, classes, places, func(a, b int) bool { return a != b && places[a][1-axis] == places[b][1-axis] })
}

func spearman(table [][]float64, classes []int, places [][]float64, counts func(a, b int) bool) float64 {
	apart := Distances(places)
	var got, want []float64
	for i, row := range table {
		for j, distance := range row[:i] {
			if counts(classes[i], classes[j]) {
				// Narrowing keeps equal steps tied, where a grid such as 0.1, 0.2, 0.3 differs in the last bits.
				got = append(got, distance)
				want = append(want, float64(float32(apart[classes[i]][classes[j]])))
			}
		}
	}
	a, b := centredRanks(got), centredRanks(want)
	return floats.Dot(a, b) / math.Sqrt(floats.Dot(a, a)*floats.Dot(b, b))
}

// centredRanks gives equal values the mean of their ranks.
func centredRanks(values []float64) []float64 {
	order, ranks := argsort(values), make([]float64, len(values))
	for from, to := 0, 0; from < len(order); from = to {
		for to++; to < len(order) && values[order[to]] == values[order[from]]; {
			to++
		}
		for _, i := range order[from:to] {
			ranks[i] = float64(from+to-len(order)) / 2
		}
	}
	return ranks
}

func argsort(values []float64) []int {
	order := xslices.Indices(len(values))
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(values[i], values[j]), i-j) })
	return order
}

// Steps numbers each value by its place among the distinct values, from 0.
func Steps(values []float64) []int {
	levels := slices.Compact(slices.Sorted(slices.Values(values)))
	steps := make([]int, len(values))
	for i, v := range values {
		steps[i], _ = slices.BinarySearch(levels, v)
	}
	return steps
}

// NeighbourRecall is the share of the classes' grid neighbours, one step away along one axis, that are
// among a class's k nearest by mean distance, where k is its number of neighbours.
func NeighbourRecall(table [][]float64, classes []int, places [][]float64) float64 {
	steps := make([][]float64, len(places))
	for axis := range places[0] {
		along := xslices.Map(places, func(place []float64) float64 { return place[axis] })
		for c, step := range Steps(along) {
			steps[c] = append(steps[c], float64(step))
		}
	}
	found, total := 0.0, 0.0
	for c, distances := range betweenClasses(table, classes, len(places)) {
		distances[c] = math.Inf(1)
		nearest, k := argsort(distances), 0
		adjacent := func(other int) bool { return SquaredDistance(steps[c], steps[other]) == 1 }
		for other := range places {
			if adjacent(other) {
				k++
				if adjacent(nearest[k-1]) {
					found++
				}
			}
		}
		total += float64(k)
	}
	return found / total
}

func betweenClasses(table [][]float64, classes []int, count int) [][]float64 {
	sizes, means := make([]float64, count), num.Zeros(count, count)
	for _, c := range classes {
		sizes[c]++
	}
	for i, row := range table {
		for j, distance := range row {
			means[classes[i]][classes[j]] += distance / (sizes[classes[i]] * sizes[classes[j]])
		}
	}
	return means
}
