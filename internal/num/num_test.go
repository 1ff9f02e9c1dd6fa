package num

import (
	"math"
	"slices"
	"testing"
)

func TestExpAndTanhAgreeWithTheStandardLibrary(t *testing.T) {
	inputs := []float64{0, 1e-300, -1e-9, 19, -25, 700, -740, 800, -800, math.Inf(1), math.Inf(-1)}
	random := NewRand(1)
	for range 100_000 {
		inputs = append(inputs, random.Normal(), 100*random.Normal())
	}
	near := func(got, want float64) bool { return got == want || math.Abs(got-want) <= 1e-15*math.Abs(want)+5e-324 }
	for _, x := range inputs {
		if !near(Exp(x), math.Exp(x)) || !near(Tanh(x), math.Tanh(x)) {
			t.Fatalf("at %v: Exp %v, want %v; Tanh %v, want %v", x, Exp(x), math.Exp(x), Tanh(x), math.Tanh(x))
		}
	}
	if !math.IsNaN(Exp(math.NaN())) || !math.IsNaN(Tanh(math.NaN())) {
		t.Error("a NaN was lost")
	}
}

func TestRandIsSplitMix64(t *testing.T) {
	if got := NewRand(0).Uint64(); got != 0xE220A8397B1DCDAF {
		t.Errorf("the first value from seed 0 is %#x", got)
	}
}

func TestNormalHasUnitVariance(t *testing.T) {
	random, values, squares := NewRand(2), []float64{}, []float64{}
	for range 100_000 {
		v := random.Normal()
		values, squares = append(values, v), append(squares, v*v)
	}
	if math.Abs(Mean(values)) > 0.02 || math.Abs(Mean(squares)-1) > 0.02 {
		t.Errorf("mean %v, variance %v", Mean(values), Mean(squares))
	}
}

func TestPermHoldsEachIndexOnce(t *testing.T) {
	order := NewRand(3).Perm(6)
	if want := []int{0, 1, 2, 3, 4, 5}; slices.Equal(order, want) || !slices.Equal(slices.Sorted(slices.Values(order)), want) {
		t.Errorf("got %v", order)
	}
}
