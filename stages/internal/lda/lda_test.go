package lda

import (
	"math"
	"testing"
)

// The expected values are from SciPy's eigh(B, W).
func TestFitAgreesWithSciPy(t *testing.T) {
	rows := [][]float64{{1, 2, 0, 1}, {2, 1, 1, 0}, {0, 1, 3, 2}, {4, 4, 1, 1}, {5, 3, 0, 2}, {3, 5, 2, 2}, {1, 6, 4, 0}, {0, 7, 6, 1}}
	project, err := Fit(rows, []int{0, 0, 0, 1, 1, 1, 2, 2}, 5, 0.1)
	if err != nil {
		t.Fatal(err)
	}
	got := project([]float64{2, 2, 2, 2})
	if len(got) != 2 || math.Abs(math.Abs(got[0])-2.4093204674) > 1e-9 || math.Abs(math.Abs(got[1])-1.8897074276) > 1e-9 {
		t.Error(got)
	}
}
