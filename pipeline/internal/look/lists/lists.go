// Package lists has the operations on slices that package slices lacks. None changes its argument.
package lists

import (
	"fmt"
	"slices"
)

// Map applies f to each element.
func Map[E, R any](all []E, f func(E) R) []R {
	results := make([]R, len(all))
	for i, each := range all {
		results[i] = f(each)
	}
	return results
}

// Filter returns the elements that keep accepts. It asks about each once, in order.
func Filter[E any](all []E, keep func(E) bool) (kept []E) {
	for _, each := range all {
		if keep(each) {
			kept = append(kept, each)
		}
	}
	return kept
}

// Pick returns the elements at some indices.
func Pick[E any](all []E, indices []int) []E {
	return Map(indices, func(i int) E { return all[i] })
}

// GroupBy keeps the order of first appearance.
func GroupBy[E any](all []E, key func(E) string) (groups [][]E) {
	indices := map[string]int{}
	for _, each := range all {
		i, known := indices[key(each)]
		if !known {
			i = len(groups)
			indices[key(each)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], each)
	}
	return groups
}

// Unique keeps the first of equal texts.
func Unique(texts []string) []string {
	seen := map[string]bool{}
	return Filter(texts, func(text string) bool {
		first := !seen[text]
		seen[text] = true
		return first
	})
}

// Few cuts a list short, and says by how much.
func Few(texts []string, most int) []string {
	if len(texts) <= most {
		return texts
	}
	return append(slices.Clone(texts[:most-1]), fmt.Sprintf("and %d more", len(texts)-most+1))
}

// Indices returns 0, 1, ..., n-1.
func Indices(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}
