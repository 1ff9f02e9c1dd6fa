package head

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// The corners of the eye, measured outwards from its pupil.
const innerCorner, outerCorner = -15.0, 14.0

// An eye is the shape of one head's lids.
type eye struct{ open, tilt, crease float64 }

func newEye(t *Traits) eye {
	return eye{open: 1 + 0.11*t[eyeOpening], tilt: 0.065 + 0.035*t[eyeTilt], crease: clamp(3+0.8*t[lidCrease], 1, 5)}
}

// lids gives the heights of the lids' margins at dx from the pupil. They meet at and beyond the corners.
func (e eye) lids(dx float64) (lower, upper float64) {
	line := -1.2 + e.tilt*clamp(dx, innerCorner, outerCorner)
	t := clamp((2*dx-innerCorner-outerCorner)/(outerCorner-innerCorner), -1, 1)
	arch := 1 - t*t
	return line - 4.1*mix(1, e.open, 0.6)*arch*(1+0.3*t), line + 5.2*e.open*arch*(1+0.22*t*t-0.1*t)
}

// eyeball is the depth of the eye's surface, which is flatter than a ball so that it fills the corners.
func eyeball(dx, y float64) float64 { return 1 - dx*dx/42 - y*y/30 - 0.17*dx }

// around parts the skin, which is slit along y = 0, and drapes it over the eyeball.
func (e eye) around(p r3.Vec) r3.Vec {
	dx, away := p.X-eyeX, math.Abs(p.Y)
	lower, upper := e.lids(dx)
	margin, thickness, fold := lower, 0.8, 0.25*band(away, 4.5, 3)
	if p.Y > 0 {
		margin = upper
		thickness = 1.7
		fold = 0.6*band(away, e.crease, 2.2) - 0.7*band(away, e.crease+3, 5)
	}
	beyond := max(innerCorner-dx, dx-outerCorner, 0)
	y := p.Y + margin*ramp(away, 19, 0)*ramp(beyond, 8, 0)
	lid := eyeball(dx, y) + thickness*ramp(away+beyond, 0, 1)
	z := mix(p.Z, lid, ramp(math.Sqrt(sq(away)+sq(1.5*beyond)), 11, 0))
	return vec(p.X, y, z-fold*band(dx, 0, 24))
}

// The eyeball is a fan of rings about the pupil, which are close together where its colour changes.
var eyeRings = []float64{0, 0.9, 1.85, 2.2, 3.1, 4.1, 5.1, 5.7, 6.2, 7.5, 9.5, 12, 14, 16.5}

// ball gives a point of the eyeball, tucked in just behind the lids.
func (e eye) ball(radius, angle float64) r3.Vec {
	sin, cos := math.Sincos(angle)
	dx := clamp(radius*cos, innerCorner-0.5, outerCorner+0.5)
	lower, upper := e.lids(dx)
	y := clamp(radius*sin, lower-0.5, upper+0.5)
	return vec(eyeX+dx, y, eyeball(dx, y)-0.25)
}

// colour paints the point p of a ring. side is -1 for the right eye, so that both catch one light.
func (e eye) colour(p r3.Vec, radius, side, fibre float64, iris rgb) rgb {
	dx := p.X - eyeX
	c := rgb{0.9, 0.87, 0.84}.towards(rgb{0.8, 0.5, 0.47}, ramp(dx, -9, -14.5)+0.4*ramp(dx, 8, 15))
	switch {
	case radius < 2:
		c = rgb{0.02, 0.02, 0.02}
	case radius < 5.5:
		c = iris.scaled(1 + 0.16*fibre - 0.05*p.Y)
	case radius < 6:
		c = iris.scaled(0.45)
	}
	_, upper := e.lids(dx)
	c = c.scaled(mix(0.45, 1, ramp(upper-p.Y, -0.5, 3.5)))
	return c.towards(rgb{1, 1, 1}, clamp(1.5*spot(p, eyeX-1.6*side, 1.6, 1.6, 1.6), 0, 0.9))
}
