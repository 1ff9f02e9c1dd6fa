package head

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// The hairline's height, by degrees around the head: forehead, temple, sideburn, over the ear, nape.
var hairlineAt = curve(0, 66, 20, 67, 34, 65, 45, 52, 56, 34, 66, 20, 74, 2, 81, -10, 88, 2, 94, 12, 104, 10, 116, -20, 135, -50, 180, -62)

// hair is the scalp, lifted and painted in strands.
type hair struct {
	grown, long bool
	seed        uint64
	colour      rgb
	// In millimetres: how far it stands off the scalp, how far the hairline recedes, and where long hair ends.
	volume, recession, ends float64
	// part is the parting, in degrees from the front.
	part float64
	// From 0 to 1: how much it curls, and how much of the scalp it hides.
	curl, density float64
}

func newHair(t *Traits, seed uint64, colour rgb, grown bool) hair {
	length := t[hairLength]
	h := hair{
		grown: grown, long: grown && length > 0.3, seed: seed, colour: colour,
		recession: 4 * t[hairline], ends: -clamp(60+45*(length-0.3), 0, 150), part: clamp(14*t[parting], -28, 28),
		curl: ramp(t[hairCurl], 0, 1.5), density: mix(0.6, 1, ramp(length, -3.2, -2)),
	}
	h.volume = clamp(9+2.4*t[hairVolume]+3*h.curl, 3, 18) * mix(0.1, 1, ramp(length, -3.2, -1))
	return h
}

// within is how far the point p lies inside the hair's edge.
func (h *hair) within(p *skinPoint, fromPart float64) float64 {
	depth := p.Y - p.hairline - h.recession*ramp(p.degrees, 70, 30)*(1+0.5*band(p.degrees, 30, 32))
	sweep := ramp(fromPart, 0, 42) * ramp(p.degrees, 85, 55) // it falls away from the parting
	if !h.long {
		return depth + 0.5*h.volume*sweep
	}
	curtain := 1.3 * (p.degrees - mix(88, 64, ramp(p.Y, -110, 25)))
	return -softMax(-softMax(depth+13*sweep, curtain, 20), h.ends-p.Y, 10)
}

// cover lifts the vertex at where hair grows on the point p, and gives its colour.
func (h *hair) cover(p *skinPoint, side float64, skin rgb, at *r3.Vec) rgb {
	if !h.grown || p.Y < 15 && p.degrees < 50 {
		return skin
	}
	around := side * p.degrees
	fromPart := math.Abs(around - h.part)
	depth := h.within(p, fromPart)
	if depth < -12 {
		return skin
	}
	// Strands run away from the parting, and then down.
	strand := around + (around-h.part)/(fromPart+6)*0.012*sq(max(p.Y-10, 0))*ramp(p.degrees, 170, 40)
	lock := noise(h.seed, strand/13, p.Y/70)
	streak := noise(h.seed+1, strand/4.5, p.Y/45)
	if h.curl > 0 {
		u := side*p.X + 0.8*side*(p.Z-axisZ)*ramp(p.X, 20, 70)
		v := p.Y - 0.8*(p.Z-axisZ)*ramp(p.Y, 50, 105)
		lock = mix(lock, noise(h.seed+2, u/9, v/9), h.curl)
		streak = mix(streak, noise(h.seed+3, u/4, v/4), h.curl)
	}
	depth += 1.2*streak + 1.5*lock
	parted := band(fromPart, 0, 7) * (1 - h.curl)
	lift := h.volume * (1 + 0.14*lock + 0.05*streak - 0.25*parted)
	if h.long {
		// It hangs from the widest part of the skull, clear of the cheeks and neck.
		hang := mix(75, 97, sq(min(p.outward.Z, 0))) - 6*ramp(p.Y, -20, -140) - math.Sqrt(sq(p.X)+sq(p.Z-axisZ))
		lift = 0.8*lift + max(0, hang)*ramp(p.Y, 45, 10)
	} else {
		lift *= mix(0.3, 1.1, ramp(p.Y, 0, 85))
	}
	rise := clamp((depth-1)/20, 0, 1)
	*at = r3.Add(*at, r3.Scale(lift*rise*(2-rise), vec(side*p.outward.X, p.outward.Y, p.outward.Z)))
	colour := h.colour.scaled((1 + 0.14*lock + 0.17*streak - 0.25*parted) * mix(0.7, 1, rise))
	return skin.scaled(mix(1, 0.86, ramp(depth, -9, -1))).towards(colour, h.density*ramp(depth, -4.5, 2))
}
