package mds

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/xslices"
)

type pair struct{ i, j int32 }

// A Ranking is all that non-metric scaling uses of a table: its pairs, from the nearest to the farthest.
type Ranking struct {
	pairs []pair
	ties  [][2]int // the runs of pairs that are equally far
}

// Rank needs a table of two or more points.
func Rank(table [][]float64) *Ranking {
	r := &Ranking{}
	for i := range int32(len(table)) {
		for j := range i {
			r.pairs = append(r.pairs, pair{j, i})
		}
	}
	distance := func(p pair) float64 { return table[p.i][p.j] }
	slices.SortStableFunc(r.pairs, func(a, b pair) int { return cmp.Compare(distance(a), distance(b)) })
	for from, to := 0, 0; from < len(r.pairs); from = to {
		for to++; to < len(r.pairs) && distance(r.pairs[to]) == distance(r.pairs[from]); {
			to++
		}
		if to-from > 1 {
			r.ties = append(r.ties, [2]int{from, to})
		}
	}
	return r
}

// Improve runs SMACOF from start until Kruskal's stress-1 falls by less than 1e-7, and returns the points and their stress:
// √(Σ(d - d̂)² / Σd²), where d̂ is the isotonic fit to their distances d. Tied pairs may take any order. It fails only if ctx ends.
func (r *Ranking) Improve(ctx context.Context, start [][]float64, iterations int) ([][]float64, float64, error) {
	pairs, dimensions := slices.Clone(r.pairs), len(start[0])
	points := slices.Concat(start...)
	next := make([]float64, len(start)*dimensions)
	distances := make([]float64, len(pairs))
	fitted := make([]float64, len(pairs))
	blocks := make([]block, len(pairs))
	for iteration, last := 0, math.Inf(1); ctx.Err() == nil; iteration++ {
		measure(distances, pairs, points, dimensions)
		if len(r.ties) > 0 {
			r.breakTies(pairs, distances)
		}
		isotonic(fitted, distances, blocks)
		misfit := 0.0
		for p, d := range distances {
			misfit += float64((d - fitted[p]) * (d - fitted[p]))
		}
		stress := math.Sqrt(misfit / floats.Dot(distances, distances))
		if last-stress < 1e-7 || math.IsNaN(stress) || iteration == iterations {
			return xslices.Rows(points, dimensions), stress, nil
		}
		last = stress
		// The Guttman transform, towards d̂ scaled to a mean square of 1 so that the points cannot shrink away.
		scale := math.Sqrt(float64(len(pairs))/floats.Dot(fitted, fitted)) / float64(len(start))
		clear(next)
		for p, ends := range pairs {
			weight := fitted[p] * scale / (distances[p] + 1e-12)
			i := int(ends.i) * dimensions
			j := int(ends.j) * dimensions
			for k := range dimensions {
				push := float64(weight * (points[i+k] - points[j+k]))
				next[i+k] += push
				next[j+k] -= push
			}
		}
		points, next = next, points
	}
	return nil, 0, ctx.Err()
}

func measure(distances []float64, pairs []pair, points []float64, dimensions int) {
	for p, ends := range pairs {
		squared := 0.0
		i := int(ends.i) * dimensions
		j := int(ends.j) * dimensions
		for k := range dimensions {
			d := points[i+k] - points[j+k]
			squared += float64(d * d)
		}
		distances[p] = math.Sqrt(squared)
	}
}

// breakTies puts each run of tied pairs in the order of their present distances: Kruskal's primary approach.
func (r *Ranking) breakTies(pairs []pair, distances []float64) {
	type measured struct {
		pair
		distance float64
	}
	var run []measured
	for _, tie := range r.ties {
		run = run[:0]
		for p := tie[0]; p < tie[1]; p++ {
			run = append(run, measured{pairs[p], distances[p]})
		}
		slices.SortFunc(run, func(a, b measured) int { return cmp.Compare(a.distance, b.distance) })
		for k, m := range run {
			pairs[tie[0]+k], distances[tie[0]+k] = m.pair, m.distance
		}
	}
}
