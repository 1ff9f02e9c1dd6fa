package head

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/num"
)

// marks say how much of each feature lies at a point of the face, from 0 to 1.
type marks struct {
	lip, gap, flush, lines, whiskers, sunned float64
	// offBrow is the distance from the brow's middle, in units of its average half-height.
	offBrow         float64
	nearEye, onFace bool
}

var browHalfHeight = curve(8, 2.2, 15, 3.5, 25, 3.4, 42, 2.9, 52, 2.1, 60, 1.6)

func marksAt(p r3.Vec) marks {
	above, border := p.Y-mouthY, upperLip(p.X)
	if above < 0 {
		border = lowerLip(p.X)
	}
	m := marks{onFace: true, nearEye: math.Abs(p.Y) < 19 && p.X > eyeX+innerCorner-9 && p.X < eyeX+outerCorner+9, offBrow: 9}
	m.lip = ramp(math.Abs(above)-border, 0.8, -0.9) * ramp(p.X, mouthHalf+0.5, mouthHalf-3)
	m.gap = max(band(above, 0, 1.5)*ramp(p.X, mouthHalf+2.5, mouthHalf-1),
		ramp(nostril(p), 0.08, 0.6), 0.2*band(offWing(p), 1, 0.6)*ramp(p.X, 9, 16))
	m.flush = spot(p, 42, -33, 30, 28) + 0.7*spot(p, 0, -33, 22, 20) + 0.3*spot(p, 0, -100, 24, 18)
	m.lines = 0.8*smileLine(p, 4) + 0.8*band(p.Y, -11+sq(p.X-31)/45, 4)*band(p.X, 28, 22) +
		0.25*(band(p.Y, 39-sq(p.X)/700, 3.5)+band(p.Y, 49-sq(p.X)/700, 3.5))*ramp(p.X, 50, 20)
	m.sunned = spot(p, 22, -24, 54, 32)
	if p.X > 4 && p.X < 62 {
		m.offBrow = math.Abs(p.Y-browLine(p.X))/browHalfHeight(p.X) + 1.9*(ramp(p.X, 18, 4)+ramp(p.X, 47, 62))
	}
	return m
}

var beardLine = curve(0, -47, 14, -47.5, 26, -55, 36, -57, 50, -47, 62, -28, 69, -8)

func whiskersAt(p r3.Vec) float64 {
	bare := spot(p, 14, mouthY-12, 15, 14)
	throat := -112 - 0.16*p.Z*ramp(p.Z, -30, -80)
	return ramp(p.Y-beardLine(p.X), 2+p.X/6, -4-p.X/4) * ramp(p.Y, throat-18, throat+4) * ramp(p.Z, -80, -62) * (1 - 0.7*bare)
}

// A look is what one head's traits and seed make of its surface.
type look struct {
	seed                                  uint64
	eye                                   eye
	hair                                  hair
	skin, lips, iris, brows               rgb
	flush, lines, freckles, stubble, brow float64
	moles                                 []r3.Vec // x and y, and the radius as z
	lean                                  r3.Vec
}

var blush = rgb{1.02, 0.86, 0.86}

func newLook(t *Traits, seed int, withHair bool) *look {
	random := num.NewRand(seed)
	l := &look{
		seed: random.Uint64(), eye: newEye(t),
		flush: clamp(0.55+0.25*t[ruddiness], 0, 1.2), lines: clamp(0.2+0.2*t[age], 0, 1), brow: clamp(1+0.15*t[browThickness], 0.65, 1.6),
		freckles: ramp(t[freckles], 0.3, 2), stubble: 0.85 * ramp(t[beard], 0.9, 3.8),
		lean: vec(random.Normal(), random.Normal(), random.Normal()),
	}
	l.skin = palette(t[skinTone], rgb{0.96, 0.81, 0.73}, rgb{0.93, 0.75, 0.64},
		rgb{0.84, 0.64, 0.5}, rgb{0.64, 0.44, 0.32}, rgb{0.42, 0.28, 0.21})
	l.lips = l.skin.tinted(rgb{0.87, 0.63, 0.68}, clamp(0.85+0.18*t[lipColour], 0.35, 1.5))
	// Darker skin goes with darker eyes and hair.
	l.iris = palette(0.8*t[eyeColour]+0.8*t[skinTone]+0.3, rgb{0.4, 0.54, 0.66},
		rgb{0.38, 0.46, 0.38}, rgb{0.42, 0.3, 0.15}, rgb{0.27, 0.16, 0.09}, rgb{0.17, 0.1, 0.07})
	colour := palette(0.8*t[hairColour]+0.85*t[skinTone]+0.35, rgb{0.78, 0.66, 0.45},
		rgb{0.5, 0.34, 0.21}, rgb{0.32, 0.21, 0.14}, rgb{0.19, 0.14, 0.11}, rgb{0.12, 0.11, 0.11})
	colour = colour.towards(rgb{0.66, 0.65, 0.64}, 0.85*ramp(t[age], 1, 2.6))
	l.brows = colour.tinted(rgb{0.72, 0.66, 0.66}, 1)
	l.hair = newHair(t, l.seed, colour, withHair)
	for range int(4 * random.Float()) {
		l.moles = append(l.moles, vec(110*random.Float()-55, -15-85*random.Float(), 2+1.2*random.Float()))
	}
	return l
}

// paint gives the colour of the skin at p, which is vertex v.
func (l *look) paint(p *skinPoint, side float64, v int) rgb {
	grain := speckle(l.seed, v, 1)
	c := l.skin.scaled(1 + 0.012*grain)
	if p.whiskers > 0 {
		c = c.towards(l.brows, clamp(l.stubble*p.whiskers*(1+0.22*grain), 0, 1))
	}
	if !p.onFace {
		return c
	}
	x := side * p.X
	c = c.tinted(blush, l.flush*p.flush+0.14*noise(l.seed, x/13, p.Y/13))
	c = c.tinted(rgb{0.8, 0.74, 0.72}, l.lines*p.lines)
	if l.freckles*p.sunned > 0 {
		c = c.tinted(rgb{0.84, 0.75, 0.66}, l.freckles*p.sunned*(0.2+ramp(noise(l.seed+1, (x+0.5*p.Y)/1.7, (p.Y-0.5*x)/1.7), 0.15, 0.8)))
	}
	for _, mole := range l.moles {
		if math.Abs(p.Y-mole.Y) < mole.Z {
			c = c.tinted(rgb{0.55, 0.45, 0.4}, band(x, mole.X, mole.Z)*band(p.Y, mole.Y, mole.Z))
		}
	}
	if p.offBrow < 3 {
		c = c.towards(l.brows, ramp(p.offBrow/l.brow+0.12*grain, 1.5, 0.3)*0.86)
	}
	if p.nearEye {
		c = l.paintLids(p, c)
	}
	return c.towards(l.lips.scaled(1+0.03*grain), p.lip).tinted(rgb{0.33, 0.2, 0.2}, p.gap)
}

func (l *look) paintLids(p *skinPoint, c rgb) rgb {
	dx, away := p.X-eyeX, math.Abs(p.Y)
	c = c.tinted(rgb{0.9, 0.85, 0.86}, spot(p.Vec, eyeX-3, 0, 24, 13))
	lashes := ramp(dx, innerCorner-1, innerCorner+7) * ramp(dx, outerCorner+2.5, outerCorner-1)
	if p.Y < 0 {
		return c.tinted(rgb{0.62, 0.5, 0.5}, 0.8*lashes*band(away, 0.5, 2))
	}
	c = c.tinted(rgb{0.72, 0.64, 0.62}, band(away, l.eye.crease, 1.8)*band(dx, 0, 25))
	return c.towards(rgb{0.07, 0.05, 0.05}, 0.92*lashes*ramp(away, 2, 0.6))
}

// skew bends the head a little, since no face is symmetric.
func (l *look) skew(p *r3.Vec) {
	p.X += l.lean.X*sq(p.Y/100) + 0.035*l.lean.Y*clamp(p.Z-8, 0, 30)
	p.Y += 0.008 * l.lean.Z * p.X * band(p.Y, mouthY, 90)
}

// shadowed darkens a colour, and reddens it as light that has passed through skin does.
func shadowed(c rgb, exposure float64) rgb { return c.tinted(rgb{0.5, 0.38, 0.35}, 1-exposure) }
