// Package similar finds pictures that are resized or recompressed copies of each other, by their thumbnails.
package similar

import (
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/raster"
)

const side, cells = 16, 4

// A Thumbnail is the brightness of 16 x 16 pixels, and then two colour differences for each of 4 x 4 cells.
type Thumbnail [side*side + 2*cells*cells]byte

// Of stretches samples of more than 8 bits over their own range, which may be far from that of their type.
func Of(m raster.Image) (t Thumbnail) {
	small := m.Adjust(raster.Options{Frame: raster.Frame{Height: side, Width: side, Fit: "stretch", Filter: "bilinear"}, Channels: 3})
	var samples []float64
	for y := range side {
		samples = append(samples, small.Row(y, nil)...)
	}
	for i, v := range samples {
		if math.IsNaN(v - v) {
			samples[i] = 0
		}
	}
	low, high := slices.Min(samples), slices.Max(samples)
	if m.Depth == 1 || low == high {
		low, high = 0, m.White()
	}
	level := func(i int) int { return int(min(max(float64((samples[i]-low)/(high-low)*255)+0.5, 0), 255)) }

	var colours [2 * cells * cells]int
	for i := range side * side {
		r, g, b := level(3*i), level(3*i+1), level(3*i+2)
		y := (299*r + 587*g + 114*b + 500) / 1000
		t[i] = byte(y)
		colours[2*cellOf(i)] += r - y
		colours[2*cellOf(i)+1] += b - y
	}
	for i, sum := range colours {
		const pixelsInCell = side * side / (cells * cells)
		t[side*side+i] = byte(128 + sum/(2*pixelsInCell))
	}
	return t
}

func cellOf(pixel int) int { return pixel/side/(side/cells)*cells + pixel%side/(side/cells) }

// contrast is the standard deviation of the brightness, plus what keeps a flat picture's noise from counting as content.
func (t *Thumbnail) contrast() float64 {
	const floor, n = 16, side * side
	sum, squares := 0, 0
	for _, v := range t[:n] {
		sum, squares = sum+int(v), squares+int(v)*int(v)
	}
	return math.Sqrt(float64(n*squares-sum*sum))/n + floor
}

// Distance is the root mean square difference, as a share of the lesser contrast. A quarter of the largest
// difference counts instead if that is more, so that one small object tells two views of a scene apart.
func Distance(a, b *Thumbnail) float64 {
	squares, largest := 0, 0
	for i := range a {
		d := int(a[i]) - int(b[i])
		squares, largest = squares+d*d, max(largest, d, -d)
	}
	return max(math.Sqrt(float64(squares)/float64(len(a))), float64(largest)/4) / min(a.contrast(), b.contrast())
}
