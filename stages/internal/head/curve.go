package head

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/spatial/r3"
)

func vec(x, y, z float64) r3.Vec { return r3.Vec{X: x, Y: y, Z: z} }

// curve passes smoothly through x0, y0, x1, y1, ... without overshooting, and is level beyond its ends.
func curve(points ...float64) func(float64) float64 {
	var xs, ys []float64
	for point := range slices.Chunk(points, 2) {
		xs = append(xs, point[0])
		ys = append(ys, point[1])
	}
	var spline interp.FritschButland
	_ = spline.Fit(xs, ys) // never fails
	return spline.Predict
}

func clamp(v, low, high float64) float64 {
	if v < low {
		return low
	}
	if v > high {
		return high
	}
	return v
}

func mix(a, b, t float64) float64 { return a + (b-a)*t }

// ramp eases from 0 at from to 1 at to.
func ramp(v, from, to float64) float64 {
	t := clamp((v-from)/(to-from), 0, 1)
	return t * t * (3 - 2*t)
}

// bell is 1 at 0, about a half at 0.45, and 0 from 1 on. It takes the square of the distance.
func bell(square float64) float64 {
	if square >= 1 {
		return 0
	}
	return (1 - square) * (1 - square) * (1 - square)
}

// band is a bell that ends radius away from centre.
func band(v, centre, radius float64) float64 { return bell(sq((v - centre) / radius)) }

// spot is an elliptical bell in x and y.
func spot(p r3.Vec, x, y, rx, ry float64) float64 { return bell(sq((p.X-x)/rx) + sq((p.Y-y)/ry)) }

func sq(v float64) float64 { return v * v }

// softMax rounds the corner where a and b are within width of each other.
func softMax(a, b, width float64) float64 {
	return max(a, b) + sq(max(width-math.Abs(a-b), 0))/(4*width)
}

// speckle is a repeatable number between -1 and 1.
func speckle(seed uint64, i, j int) float64 {
	h := (seed ^ uint64(i)*0x9E3779B97F4A7C15 ^ uint64(j)*0xC2B2AE3D27D4EB4F) * 0xBF58476D1CE4E5B9
	return float64(int64((h^h>>31)*0x94D049BB133111EB)) / (1 << 63)
}

// noise eases between speckles at whole x and y, which are above -1000.
func noise(seed uint64, x, y float64) float64 {
	x += 1000
	y += 1000
	i, j := int(x), int(y)
	u, v := ramp(x-float64(i), 0, 1), ramp(y-float64(j), 0, 1)
	return mix(mix(speckle(seed, i, j), speckle(seed, i+1, j), u), mix(speckle(seed, i, j+1), speckle(seed, i+1, j+1), u), v)
}

// An rgb has channels from 0 to 1.
type rgb struct{ r, g, b float64 }

func (c rgb) towards(d rgb, t float64) rgb {
	return rgb{mix(c.r, d.r, t), mix(c.g, d.g, t), mix(c.b, d.b, t)}
}

// tinted multiplies by d, to the extent t.
func (c rgb) tinted(d rgb, t float64) rgb { return c.towards(rgb{c.r * d.r, c.g * d.g, c.b * d.b}, t) }

func (c rgb) scaled(k float64) rgb { return rgb{c.r * k, c.g * k, c.b * k} }

// palette spreads colours evenly over the standard scores -2 to 2, and picks one.
func palette(score float64, colours ...rgb) rgb {
	at := clamp((score+2)/4, 0, 0.999999) * float64(len(colours)-1)
	return colours[int(at)].towards(colours[int(at)+1], at-math.Floor(at))
}
