package rbf

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/testenv"
)

func TestFitMatchesOctave(t *testing.T) {
	golden := testenv.Golden[struct {
		X, Y  [][]float64
		New   [][]float64 `json:"x_new"`
		Cases []struct {
			Name                          string
			Sigma, Ridge                  float64
			Centres, Weights, Predictions [][]float64
			RidgeWeights                  [][]float64 `json:"ridge_weights"`
			RidgePredictions              [][]float64 `json:"ridge_predictions"`
		}
	}](t, "rbf")
	var classes []int
	for _, y := range golden.Y {
		classes = append(classes, floats.MaxIdx(y))
	}
	for _, c := range golden.Cases {
		for ridge, want := range map[float64][2][][]float64{0: {c.Weights, c.Predictions}, c.Ridge: {c.RidgeWeights, c.RidgePredictions}} {
			network, err := Fit(golden.X, classes, len(golden.Y[0]), c.Centres, 0.5, ridge)
			if err != nil {
				t.Fatal(err)
			}
			if math.Abs(network.Sigma-c.Sigma) > 1e-14 ||
				!floats.EqualApprox(slices.Concat(network.Weights...), slices.Concat(want[0]...), 1e-9) {
				t.Errorf("%s, ridge %v: the network differs", c.Name, ridge)
			}
			for i, x := range golden.New {
				if got := network.Outputs(x); !floats.EqualApprox(got, want[1][i], 1e-9) {
					t.Errorf("%s, ridge %v: got %v, want %v", c.Name, ridge, got, want[1][i])
				}
			}
		}
	}
}
