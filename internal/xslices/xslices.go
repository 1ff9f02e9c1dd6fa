// Package xslices holds the operations on slices that the standard library lacks. None changes its argument.
package xslices

import (
	"fmt"
	"slices"
)

// Generate returns at(0) to at(n-1), called in that order.
func Generate[V any](n int, at func(i int) V) []V {
	values := make([]V, n)
	for i := range values {
		values[i] = at(i)
	}
	return values
}

// Indices returns 0 to n-1.
func Indices(n int) []int { return Generate(n, func(i int) int { return i }) }

// Map returns f of each item.
func Map[A, B any](items []A, f func(A) B) []B {
	return Generate(len(items), func(i int) B { return f(items[i]) })
}

// TryMap is [Map] that stops at the first error.
func TryMap[A, B any](items []A, f func(A) (B, error)) (results []B, _ error) {
	for _, item := range items {
		result, err := f(item)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// Pick copies the values at some indices.
func Pick[V any](values []V, indices []int) []V {
	return Map(indices, func(i int) V { return values[i] })
}

// Where returns the indices of the items that pass, or nil.
func Where[V any](items []V, pass func(V) bool) (indices []int) {
	for i, item := range items {
		if pass(item) {
			indices = append(indices, i)
		}
	}
	return indices
}

// Filter returns the items that pass, or nil. It asks about each once, in order.
func Filter[V any](items []V, pass func(V) bool) (kept []V) {
	for _, item := range items {
		if pass(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Rows cuts values into rows of a length, which share its memory.
func Rows[V any](values []V, length int) [][]V { return slices.Collect(slices.Chunk(values, length)) }

// Groups lists the indices of equal keys, in order of first appearance.
func Groups[K comparable](keys []K) (groups [][]int) {
	places := map[K]int{}
	for i, key := range keys {
		place, seen := places[key]
		if !seen {
			place = len(groups)
			places[key] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], i)
	}
	return groups
}

// GroupBy gathers the items with equal keys, in order of first appearance.
func GroupBy[V any](items []V, key func(V) string) [][]V {
	return Map(Groups(Map(items, key)), func(group []int) []V { return Pick(items, group) })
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
