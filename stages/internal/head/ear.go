package head

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// The ear is a fan of rings about its canal. Angles run from the front, over the top, in degrees.
var (
	earOutline = curve(0, 9, 30, 12, 60, 22, 90, 29.5, 115, 30, 145, 25,
		180, 20.5, 215, 20, 250, 23.5, 275, 24, 305, 17.5, 335, 10.5, 360, 9)
	// Each ring is its share of the outline, and its height: bowl, inner ridge, groove, rim, and the back.
	earRings = [][2]float64{
		{0, -4.5}, {0.2, -4}, {0.36, -3}, {0.46, -0.5}, {0.55, 1.8}, {0.64, 1.6}, {0.73, -0.2}, {0.8, 0.2},
		{0.85, 2.8}, {0.93, 3.6}, {1, 1.8}, {1, -1}, {0.88, -4}, {0.65, -10}, {0.55, -22},
	}
)

func earPoint(ring [2]float64, degrees float64) r3.Vec {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	radius, height := ring[0]*earOutline(degrees), ring[1]
	if ring[0] > 0.5 && height > -0.5 {
		height = mix(height, 1.8, band(degrees, 275, 60)) // the lobe is smooth
	}
	forward, up := radius*cos, radius*sin
	forward -= 0.2 * up
	height -= 5 * ramp(forward, 1, 10) * ramp(ring[0], 0.6, 1) // the front sinks into the cheek
	return vec(71.5+height-0.3*forward+0.11*up, -17+up, -84+0.95*forward+0.2*height)
}

// fitEar sizes the ear about its canal, and swings it out about its front edge.
func fitEar(p r3.Vec, t *Traits) r3.Vec {
	size := 1 + 0.06*t[earSize]
	return vec(p.X+0.075*t[earFlare]*(-76-p.Z)*ramp(p.X, 66, 76), -17+size*(p.Y+17), -84+size*(p.Z+84))
}
