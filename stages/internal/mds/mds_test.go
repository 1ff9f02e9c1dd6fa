package mds

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/stages/internal/layout"
)

func TestIsotonicMatchesScikitLearn(t *testing.T) {
	for _, c := range testenv.Golden[struct {
		Cases []struct{ Y, Weights, Fitted []float64 }
	}](t, "isotonic").Cases {
		// A whole-number weight is that many copies of the value.
		var values, want []float64
		for i, weight := range c.Weights {
			for range int(weight) {
				values, want = append(values, c.Y[i]), append(want, c.Fitted[i])
			}
		}
		got := make([]float64, len(values))
		isotonic(got, values, make([]block, len(values)))
		if !floats.EqualApprox(got, want, 1e-13) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestClassicalMatchesScikitLearn(t *testing.T) {
	for _, c := range testenv.Golden[struct {
		Cases []struct {
			Name                 string
			Distances, Embedding [][]float64
		}
	}](t, "classical_mds").Cases {
		points, err := Classical(c.Distances, 2)
		if err != nil {
			t.Fatal(err)
		}
		for k, want := range transpose(c.Embedding) {
			got := transpose(points)[k]
			floats.Scale(math.Copysign(1, got[0]*want[0]), got)
			if !floats.EqualApprox(got, want, 1e-10) {
				t.Errorf("%s: got %v, want %v", c.Name, got, want)
			}
		}
	}
}

func TestNonmetricMatchesScikitLearn(t *testing.T) {
	for _, c := range testenv.Golden[struct {
		Cases []struct {
			Name                           string
			Dissimilarities, Configuration [][]float64
			Stress1                        float64
			Reached                        float64 `json:"sklearn_stress1"`
		}
	}](t, "nonmetric_mds").Cases {
		ranking := Rank(c.Dissimilarities)
		if _, stress, _ := ranking.Improve(t.Context(), c.Configuration, 0); math.Abs(stress-c.Stress1) > 1e-12 {
			t.Errorf("%s: the stress at the start is %v, not %v", c.Name, stress, c.Stress1)
		}
		if _, stress, _ := ranking.Improve(t.Context(), c.Configuration, 300); stress > c.Reached+0.005 {
			t.Errorf("%s: the stress ends at %v, not %v", c.Name, stress, c.Reached)
		}
	}
}

func TestTiedPairsMayTakeAnyOrder(t *testing.T) {
	// Ratings on a coarse scale agree with the points that they were rounded from.
	points := randomPoints(15, 2)
	ratings := layout.Distances(points)
	for _, row := range ratings {
		for j := range row {
			row[j] = math.Ceil(row[j])
		}
	}
	if _, stress, _ := Rank(ratings).Improve(t.Context(), points, 0); stress != 0 {
		t.Errorf("the stress is %v", stress)
	}
}

func TestProcrustesMatchesSciPy(t *testing.T) {
	for _, c := range testenv.Golden[struct {
		Cases []struct {
			Name         string
			A, B         [][]float64
			Standardized [][]float64 `json:"a_standardized"`
			Fitted       [][]float64 `json:"b_fitted"`
			Disparity    float64
		}
	}](t, "procrustes").Cases {
		if _, disparity, err := Procrustes(c.A, c.B); err != nil || math.Abs(disparity-c.Disparity) > 1e-12 {
			t.Errorf("%s: the disparity is %v, not %v (%v)", c.Name, disparity, c.Disparity, err)
		}
		fitted, _, _ := Procrustes(c.Standardized, c.B)
		if !floats.EqualApprox(slices.Concat(fitted...), slices.Concat(c.Fitted...), 1e-12) {
			t.Errorf("%s: the fitted points differ", c.Name)
		}
	}
}

func randomPoints(n, dimensions int) [][]float64 {
	r, points := num.NewRand(dimensions), make([][]float64, n)
	for i := range points {
		for range dimensions {
			points[i] = append(points[i], r.Normal())
		}
	}
	return points
}

func BenchmarkImprove(b *testing.B) {
	ranking, start := Rank(layout.Distances(randomPoints(54, 5))), randomPoints(54, 2)
	for b.Loop() {
		if _, _, err := ranking.Improve(b.Context(), start, 50); err != nil {
			b.Fatal(err)
		}
	}
}

func transpose(rows [][]float64) [][]float64 {
	columns := make([][]float64, len(rows[0]))
	for _, row := range rows {
		for j, v := range row {
			columns[j] = append(columns[j], v)
		}
	}
	return columns
}
