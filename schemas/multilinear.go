package schemas

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Multilinear is a row of the contract "multilinear": one class of the model
// x = mean + O G g + noise, where the factors g are standard normal.
type Multilinear struct {
	Class      string    `col:"class" doc:"The class's label."`
	Prior      float64   `col:"prior" doc:"Its share of the rows."`
	Mean       []float64 `col:"mean" doc:"Its mean vector."`
	Loadings   []float64 `col:"loadings" doc:"G, from factors to hidden coordinates: a row for each hidden coordinate."`
	Basis      []float64 `col:"basis" doc:"O, from hidden coordinates to features: a row for each feature. All classes share it."`
	Uniqueness []float64 `col:"uniqueness" doc:"The variance of each feature's noise. All classes share it."`
}

// Validate reports lists whose lengths disagree, and numbers that no model has.
func (m Multilinear) Validate() error {
	d := len(m.Mean)
	if d == 0 || len(m.Uniqueness) != d || len(m.Basis) == 0 || len(m.Basis)%d != 0 ||
		len(m.Loadings) == 0 || len(m.Loadings)%(len(m.Basis)/d) != 0 {
		return fmt.Errorf("a mean of %d numbers, a basis of %d, %d loadings and %d uniquenesses do not fit together",
			d, len(m.Basis), len(m.Loadings), len(m.Uniqueness))
	}
	all := slices.Concat(m.Mean, m.Loadings, m.Basis, m.Uniqueness, []float64{m.Prior})
	if slices.ContainsFunc(all, func(v float64) bool { return math.IsNaN(v - v) }) || min(m.Prior, slices.Min(m.Uniqueness)) < 0 {
		return errors.New("a model's numbers must be finite, and its prior and uniquenesses not negative")
	}
	return nil
}
