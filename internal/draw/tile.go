package draw

import (
	"image"
	"image/color"
	"math"
)

// A Tile is one image of a [Sheet], shrunk so that many can be held.
type Tile struct {
	// Landmarks are x0, y0, x1, ... in the pixels of the full image, whose top left pixel has its centre at 0, 0.
	Landmarks []float64

	full, size image.Point
	channels   int
	samples    []float32
	white      float64
	values     span
}

// NewTile takes rows of pixels from the top, each of one or three samples, and averages them down to at
// most side pixels a side. white is the sample that stands for white, such as 255, or 0 if there is none.
func NewTile(height, width int, line func(y int) []float64, white float64, side int) Tile {
	t := Tile{full: image.Pt(width, height), channels: len(line(0)) / width, white: white, values: emptySpan}
	longest := max(height, width, side)
	t.size = image.Pt(max(width*side/longest, 1), max(height*side/longest, 1))
	row := t.size.X * t.channels
	t.samples = make([]float32, 0, t.size.Y*row)
	into := make([]int, width*t.channels) // where each sample of a row goes
	for i := range into {
		into[i] = i/t.channels*t.size.X/width*t.channels + i%t.channels
	}
	sums, counts := make([]float64, row), make([]float64, row)
	for y := range height {
		for i, sample := range line(y) {
			if math.Abs(sample) <= math.MaxFloat32 {
				sums[into[i]] += sample
				counts[into[i]]++
			}
		}
		if (y+1)*t.size.Y/height == y*t.size.Y/height {
			continue
		}
		for i, sum := range sums {
			mean := sum / counts[i]
			t.samples = append(t.samples, float32(mean))
			if mean < t.values.lo || mean > t.values.hi {
				t.values = t.values.with(mean)
			}
		}
		clear(sums)
		clear(counts)
	}
	return t
}

// TileSide is a side for [NewTile] that is sharp on a sheet of n images, at its usual size and 200 pixels to the inch.
func TileSide(n int) int { return clamp(int(1500/math.Sqrt(float64(max(n, 1)))), 128, 512) }

// shaded leaves a pixel transparent where it has no value.
func (t Tile) shaded(s shader) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rectangle{Max: t.size})
	level := func(sample float32) uint8 {
		switch share := s.share(float64(sample)); {
		case share >= 1:
			return 0xff
		case share > 0:
			return uint8(0xff*share + 0.5)
		}
		return 0
	}
	var palette [256]color.NRGBA
	for i := range palette {
		palette[i] = s.blend(float64(i) / 0xff)
	}
	for i := range t.size.X * t.size.Y {
		pixel := t.samples[i*t.channels:][:t.channels]
		if math.IsNaN(float64(pixel[0] + pixel[t.channels/2] + pixel[t.channels-1])) {
			continue
		}
		c := palette[level(pixel[0])]
		if t.channels == 3 {
			c = color.NRGBA{level(pixel[0]), level(pixel[1]), level(pixel[2]), 0xff}
		}
		*(*[4]uint8)(pixels.Pix[4*i:]) = [4]uint8{c.R, c.G, c.B, c.A}
	}
	return pixels
}

// landmarkInk shows on skin, on grey and, with a dark ring, on white.
var landmarkInk = rgb(0x4df0ff)

// paint centres the tile in a cell, with its landmarks.
func (t Tile) paint(p *Picture, cell box, s shader) {
	zoom := min(cell.width()/float64(t.full.X), cell.height()/float64(t.full.Y))
	in := cell.centre().around(zoom*float64(t.full.X)/2, zoom*float64(t.full.Y)/2)
	p.image(in, t.shaded(s))
	p.stroke(pen{ink: silver, width: 0.25}, in.path())
	radius := clamp(in.width()/(14*math.Sqrt(float64(len(t.Landmarks)))), 0.3, 1.6)
	for i := 0; i+1 < len(t.Landmarks); i += 2 {
		at := point{in.left + (t.Landmarks[i]+0.5)*zoom, in.top - (t.Landmarks[i+1]+0.5)*zoom}
		if in.holds(at) {
			p.marker(0, faded(black, 0.7), at, 1.45*radius)
			p.marker(0, landmarkInk, at, radius)
		}
	}
}
