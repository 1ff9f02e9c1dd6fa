package view

import (
	"slices"
	"testing"
)

func TestOnlyDarkImagesAreBrightened(t *testing.T) {
	many := func(n int, value float64) []float64 { return slices.Repeat([]float64{value}, n) }
	for name, c := range map[string]struct {
		samples, want []float64
		white         float64
	}{
		"small counts with a few large": {slices.Concat(many(50, 1), many(90, 3), many(9, 12), many(1, 150)), []float64{1, 12}, 0xff},
		"a mask":                        {slices.Concat(many(90, 0), many(10, 1)), []float64{0, 1}, 0xff},
		"twelve bits in sixteen":        {slices.Concat(many(50, 100), many(50, 4000)), []float64{100, 4000}, 0xffff},
		"a bright thing on black":       {slices.Concat(many(95, 0), many(5, 180)), nil, 0xff},
		"one value":                     {many(9, 3), nil, 0xff},
		"floats":                        {[]float64{-1, 0.5}, nil, 0},
	} {
		var e exposure
		e.add(c.samples, c.white, 1)
		if !slices.Equal(e.brightened(), c.want) {
			t.Errorf("%s: the range is %v, want %v", name, e.brightened(), c.want)
		}
	}
}
