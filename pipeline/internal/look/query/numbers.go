package query

import (
	"math"
	"slices"
	"strconv"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// Number writes six Significant digits, or all of a whole number.
func Number(x float64) string { return Significant(x, 6) }

// Significant writes so many digits, or all of a whole number.
func Significant(x float64, digits int) string {
	if size := math.Abs(x); size < 1e15 && (x == math.Trunc(x) || size >= math.Pow10(digits-1)) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// Finite is false for NaN and the infinities.
func Finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// decimalsFor gives a column three Significant digits of its largest value, and up to three
// more where that is needed to show its middle one or, unless they are noisy, to tell them apart.
// It is -1 if no fixed point suits.
func decimalsFor(values []float64, noisy bool) int {
	values = xslices.Filter(values, Finite)
	var sizes []float64
	for _, x := range values {
		if x != 0 {
			sizes = append(sizes, math.Abs(x))
		}
	}
	slices.Sort(sizes)
	if !slices.ContainsFunc(sizes, func(x float64) bool { return x != math.Trunc(x) || x > 1e15 }) {
		return 0
	}
	magnitude := func(x float64) int { return int(math.Floor(math.Log10(x))) }
	top := magnitude(sizes[len(sizes)-1] * (1 - 1e-9)) // shares that reach 1 read like those that do not
	if top < -4 || top > 8 {
		return -1
	}
	middle := magnitude(sizes[len(sizes)/2])
	least, wanted := max(2-top, 0), min(2-middle, max(3, 1-middle))
	span := slices.Max(values) - slices.Min(values)
	if span > 0 && !noisy {
		wanted = max(wanted, 1-magnitude(span))
	}
	return min(max(wanted, least), least+3)
}

// fixed writes x with so many decimals, but never rounds it to zero.
func fixed(x float64, decimals int) string {
	if decimals < 0 {
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	if x != 0 && math.Abs(x) < math.Pow10(-decimals)/2 {
		return strconv.FormatFloat(x, 'g', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}
