package warp

import (
	"math"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
)

// A Plane is a grey image, row by row.
type Plane struct {
	Height, Width int
	Values        []float64
}

// At interpolates bilinearly. Beyond the image, its edge goes on; at a point that is not finite it is NaN.
func (m Plane) At(p Point) float64 {
	if !num.IsFinite(p.X + p.Y) {
		return math.NaN()
	}
	x := min(max(p.X, 0), float64(m.Width-1))
	y := min(max(p.Y, 0), float64(m.Height-1))
	left, top := int(x), int(y)
	right, bottom := min(left+1, m.Width-1), min(top+1, m.Height-1)
	along := func(row int) float64 {
		return mix(m.Values[row*m.Width+left], m.Values[row*m.Width+right], x-float64(left))
	}
	return mix(along(top), along(bottom), y-float64(top))
}

func mix(a, b, t float64) float64 { return a + float64(t*(b-a)) }

// Between is a at t = 0 and b at t = 1.
func Between(a, b Point, t float64) Point { return Point{mix(a.X, b.X, t), mix(a.Y, b.Y, t)} }

// A Region is the pixels of a reference image that lie in some triangles, row by row.
type Region []Pixel

// A Pixel is a place in the reference image, as a weighted mean of three landmarks.
type Pixel struct {
	Index   int
	Corners Triangle
	Weights [3]float64
}

// NewRegion finds the pixels of a height x width image in triangles of the reference points.
func NewRegion(reference []Point, triangles []Triangle, height, width int) (region Region) {
	low := Point{float64(width), float64(height)}
	high := Point{-1, -1}
	for _, t := range triangles {
		for _, i := range t {
			low = Point{min(low.X, reference[i].X), min(low.Y, reference[i].Y)}
			high = Point{max(high.X, reference[i].X), max(high.Y, reference[i].Y)}
		}
	}
	for y := int(max(low.Y, 0)); y < height && float64(y) < high.Y+1; y++ {
		for x := int(max(low.X, 0)); x < width && float64(x) < high.X+1; x++ {
			p := Point{float64(x), float64(y)}
			for _, t := range triangles {
				a, b, c := reference[t[0]], reference[t[1]], reference[t[2]]
				whole := area(a, b, c)
				w := [3]float64{area(p, b, c) / whole, area(a, p, c) / whole, area(a, b, p) / whole}
				if whole > 1e-9 && min(w[0], w[1], w[2]) >= -1e-9 {
					region = append(region, Pixel{y*width + x, t, w})
					break
				}
			}
		}
	}
	return region
}

// Sample reads the region from an image whose landmarks are at points.
func (r Region) Sample(image Plane, points []Point) []float64 {
	return xslices.Map(r, func(pixel Pixel) float64 {
		var p Point
		for k, corner := range pixel.Corners {
			p.X += float64(pixel.Weights[k] * points[corner].X)
			p.Y += float64(pixel.Weights[k] * points[corner].Y)
		}
		return image.At(p)
	})
}
