// Package vector checks feature vectors before a model sees them. A check's error is worded to follow the name of a row.
package vector

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/num"
)

// A Check judges a vector that should have length features.
type Check func(features []float64, length int) error

// Whole requires length finite features.
func Whole(features []float64, length int) error {
	if len(features) == length && !num.Finite(features) {
		return errors.New("a feature is missing, NaN or infinite; fill it in or leave the row out")
	}
	return Partial(features, length)
}

// Partial requires length features, of which any may be NaN, for unseen.
func Partial(features []float64, length int) error {
	if len(features) != length {
		return fmt.Errorf("it has %d features, where %d are expected", len(features), length)
	}
	if slices.ContainsFunc(features, func(v float64) bool { return math.IsInf(v, 0) }) {
		return errors.New("a feature is infinite; make it NaN or leave the row out")
	}
	return nil
}

// Unseen is a vector of NaNs.
func Unseen(length int) []float64 { return slices.Repeat([]float64{math.NaN()}, length) }
