package resample

import (
	"bytes"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Package raster compares the results with Pillow's.
func TestAllVersionsAgree(t *testing.T) {
	random, names := rand.New(rand.NewPCG(1, 2)), slices.Sorted(maps.Keys(Filters))
	axis := func() Axis {
		a := Whole(1+random.IntN(1+random.IntN(120)), 1+random.IntN(1+random.IntN(120)))
		a.From = a.To * 0.49 * random.Float32() * float32(random.IntN(2))
		a.To -= a.From
		return a
	}
	for range 1000 {
		down, across, channels, name := axis(), axis(), 1+2*random.IntN(2), names[random.IntN(len(names))]
		in, floats := make([]byte, down.In*across.In*channels), []float64(nil)
		for i := range in {
			in[i] = byte(64 + random.IntN(128)) // so that no overshoot is clipped
			floats = append(floats, float64(in[i]))
		}
		want := portable.resize(in, channels, down, across, Filters[name])
		if !bytes.Equal(Bytes(in, channels, down, across, Filters[name]), want) {
			t.Fatalf("%s, %v by %v by %d: the assembly differs", name, down, across, channels)
		}
		row := func(y int) []float64 { return floats[y*across.In*channels:] }
		for i, v := range Floats(row, channels, down, across, Filters[name]) {
			if math.Abs(v-float64(want[i])) > 1.5 {
				t.Fatalf("%s, %v by %v by %d: %g in floats, and %d in bytes", name, down, across, channels, v, want[i])
			}
		}
	}
}
