package schemas

import "fmt"

// PCA is a row of the contract "pca": one fitted principal component analysis.
type PCA struct {
	Mean      []float64 `col:"mean" doc:"The mean vector."`
	Axes      []float64 `col:"axes" doc:"Orthonormal axes, one after another, each as long as the mean."`
	Variances []float64 `col:"variances" doc:"The variance along each axis, dividing by n - 1."`
	Total     float64   `col:"total_variance" doc:"The variance summed over all coordinates."`
}

// Spectrum is a row of the contract "spectrum".
type Spectrum struct {
	Component  int     `col:"component" doc:"The component's rank, from 1."`
	Variance   float64 `col:"variance" doc:"The variance along it."`
	Share      float64 `col:"share" doc:"Its share of the total variance."`
	Cumulative float64 `col:"cumulative_share" doc:"The share of this component and those before it."`
}

// Validate reports lists whose lengths disagree.
func (p PCA) Validate() error {
	if len(p.Variances) == 0 || len(p.Mean) == 0 || len(p.Axes) != len(p.Mean)*len(p.Variances) {
		return fmt.Errorf("a model has a mean, at least one variance and an axis for each; this has %d numbers in its mean, "+
			"%d variances and %d numbers in its axes",
			len(p.Mean), len(p.Variances), len(p.Axes))
	}
	return nil
}
