package draw

import (
	"cmp"
	"image/color"
	"math"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(opacity * 0xff)
	return c
}

// darkened is an ink made fit for small text.
func darkened(c color.NRGBA) color.NRGBA {
	return color.NRGBA{c.R / 3 * 2, c.G / 3 * 2, c.B / 3 * 2, c.A}
}

var black, charcoal, grey, silver, mist, white = rgb(0x111111), rgb(0x333333), rgb(0x777777), rgb(0xb4b4b4), rgb(0xebebeb), rgb(0xffffff)

// inks are Okabe and Ito's colours, which colour-blind readers can tell apart, less the yellow, which white paper hides.
var inks = []uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x222222}

func ink(level int) color.NRGBA { return rgb(inks[level%len(inks)]) }

// Even samples of viridis (Smith and van der Walt) and of ColorBrewer's RdBu (Brewer and Harrower).
var palettes = map[string][]uint32{
	"grey":     {0x000000, 0xffffff},
	"viridis":  {0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c, 0x22a884, 0x44bf70, 0x7ad151, 0xbddf26, 0xfde725},
	"blue_red": {0x053061, 0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b, 0x67001f},
}

// Shading says how numbers become colours.
type Shading struct {
	// Axis labels the colour bar, and may fix its range or make it logarithmic.
	Axis
	// Palette is grey, viridis or blue_red. Left out, it suits the figure.
	Palette string
	// Signed puts zero in the middle of the palette.
	Signed bool
}

type shader struct {
	Axis
	span
	stops []uint32
}

func (s Shading) over(values span) shader {
	if s.Signed {
		s.Palette = cmp.Or(s.Palette, "blue_red")
		values = span{min(values.lo, -values.hi), max(values.hi, -values.lo)}
	}
	return shader{s.Axis, s.limits(values, 0), palettes[cmp.Or(s.Palette, "viridis")]}
}

// colour is transparent for a value that cannot be shown.
func (s shader) colour(value float64) color.NRGBA {
	value = s.place(value)
	if math.IsNaN(value) {
		return color.NRGBA{}
	}
	return s.blend(s.share(value))
}

func (s shader) blend(share float64) color.NRGBA {
	at := clamp(share, 0, 1) * float64(len(s.stops)-1)
	i := min(int(at), len(s.stops)-2)
	from, to := rgb(s.stops[i]), rgb(s.stops[i+1])
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (at-float64(i))*(float64(b)-float64(a)) + 0.5) }
	return color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}
}

// legibleOn is the colour for text on a background.
func legibleOn(c color.NRGBA) color.NRGBA {
	if 299*int(c.R)+587*int(c.G)+114*int(c.B) < 135_000 {
		return white
	}
	return black
}
