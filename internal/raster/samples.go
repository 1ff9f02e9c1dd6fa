package raster

import (
	"encoding/binary"
	"image"
	"image/color"
	"slices"
)

// samples lays a picture on a background or, if that is nil, drops its alpha. grey says that its three colours are equal.
func samples(from image.Image, grey bool, background *Colour) (_ Image, lostAlpha bool) {
	bounds, depth := from.Bounds(), 1
	switch from := from.(type) {
	case *image.Gray:
		m := blank(bounds.Dy(), bounds.Dx(), 1, 1)
		for y := range m.Height {
			m.Bytes = append(m.Bytes, from.Pix[y*from.Stride:][:m.Width]...)
		}
		return m, false
	case *image.Gray16:
		grey, depth = true, 2
	case *image.RGBA64, *image.NRGBA64:
		depth = 2
	case *image.Paletted:
		grey = !slices.ContainsFunc(from.Palette, func(entry color.Color) bool {
			c := straight(entry)
			return c.R != c.G || c.G != c.B
		})
	}
	transparent := !from.(interface{ Opaque() bool }).Opaque()
	if !transparent {
		background = nil
	}
	channels := 3
	if grey && background.isGrey() {
		channels = 1
	}

	m, at := blank(bounds.Dy(), bounds.Dx(), channels, depth), pixels(from)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := at(x, y)
			for i, sample := range []uint16{c.R, c.G, c.B}[:channels] {
				if background != nil {
					sample = over(sample, background[i], c.A, depth)
				}
				if depth == 1 {
					m.Bytes = append(m.Bytes, byte(sample>>8))
				} else {
					m.Bytes = binary.LittleEndian.AppendUint16(m.Bytes, sample)
				}
			}
		}
	}
	return m, transparent && background == nil
}

// over blends, and rounds to the depth.
func over(sample uint16, background byte, alpha uint16, depth int) uint16 {
	sum, unit := uint64(sample)*uint64(alpha)+0x101*uint64(background)*uint64(^alpha), uint64(1)
	if depth == 1 {
		unit = 0x101
	}
	return uint16((sum + 0xffff*unit/2) / (0xffff * unit) * unit)
}

// pixels reads colours without an allocation each, for the common types.
func pixels(from image.Image) func(x, y int) color.NRGBA64 {
	switch from := from.(type) {
	case *image.NRGBA:
		return func(x, y int) color.NRGBA64 { return widen(from.NRGBAAt(x, y)) }
	case *image.NRGBA64:
		return from.NRGBA64At
	case *image.RGBA, *image.RGBA64, *image.Gray16:
		fast := from.(image.RGBA64Image)
		return func(x, y int) color.NRGBA64 {
			c := fast.RGBA64At(x, y)
			if c.A != 0xffff {
				return straight(c)
			}
			return color.NRGBA64(c)
		}
	case *image.Paletted:
		var palette [256]color.NRGBA64
		for i, c := range from.Palette[:min(len(from.Palette), len(palette))] {
			palette[i] = straight(c)
		}
		return func(x, y int) color.NRGBA64 { return palette[from.ColorIndexAt(x, y)] }
	}
	return func(x, y int) color.NRGBA64 { return straight(from.At(x, y)) }
}

func widen(c color.NRGBA) color.NRGBA64 {
	return color.NRGBA64{R: uint16(c.R) * 0x101, G: uint16(c.G) * 0x101, B: uint16(c.B) * 0x101, A: uint16(c.A) * 0x101}
}

// straight gives a colour without its alpha multiplied in.
func straight(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return widen(c)
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}
