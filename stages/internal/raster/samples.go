package raster

import (
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
)

func samples(from image.Image, grey bool) Image {
	bounds := from.Bounds()
	m := Image{Height: bounds.Dy(), Width: bounds.Dx(), Channels: 3, Depth: 1}
	switch from := from.(type) {
	case *image.Gray:
		return m.plane(from.Pix, from.Stride)
	case *image.YCbCr:
		if grey { // JPEG's Y has the same weights
			return m.plane(from.Y, from.YStride)
		}
		return m.fromYCbCr(from)
	case *image.Gray16:
		grey, m.Depth = true, 2
	case *image.RGBA64, *image.NRGBA64:
		m.Depth = 2
	case *image.Paletted:
		grey = grey || !slices.ContainsFunc(from.Palette, func(c color.Color) bool {
			r, g, b := straight(c)
			return r != g || g != b
		})
	}
	if grey {
		m.Channels = 1
	}
	m.Bytes = make([]byte, 0, m.Height*m.Width*m.Channels*m.Depth)
	at := pixels(from)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			r, g, b := at(x, y)
			if m.Depth == 1 {
				r, g, b = r>>8, g>>8, b>>8
			}
			pixel := [3]uint32{r, g, b}
			if grey {
				pixel[0] = (299*r + 587*g + 114*b + 500) / 1000
			}
			for _, sample := range pixel[:m.Channels] {
				if m.Depth == 1 {
					m.Bytes = append(m.Bytes, byte(sample))
				} else {
					m.Bytes = binary.LittleEndian.AppendUint16(m.Bytes, uint16(sample))
				}
			}
		}
	}
	return m
}

// pixels reads 16-bit colours, without an allocation a pixel for the common types.
func pixels(from image.Image) func(x, y int) (r, g, b uint32) {
	switch from := from.(type) {
	case *image.NRGBA:
		return func(x, y int) (r, g, b uint32) { return widen(from.NRGBAAt(x, y)) }
	case *image.NRGBA64:
		return func(x, y int) (r, g, b uint32) {
			c := from.NRGBA64At(x, y)
			return uint32(c.R), uint32(c.G), uint32(c.B)
		}
	case *image.RGBA, *image.RGBA64, *image.Gray16:
		fast := from.(image.RGBA64Image)
		return func(x, y int) (r, g, b uint32) {
			c := fast.RGBA64At(x, y)
			if c.A != 0xffff {
				return straight(c)
			}
			return uint32(c.R), uint32(c.G), uint32(c.B)
		}
	}
	return func(x, y int) (r, g, b uint32) { return straight(from.At(x, y)) }
}

func widen(c color.NRGBA) (r, g, b uint32) {
	return uint32(c.R) * 0x101, uint32(c.G) * 0x101, uint32(c.B) * 0x101
}

// straight gives a colour without its alpha multiplied in.
func straight(c color.Color) (r, g, b uint32) {
	if c, ok := c.(color.NRGBA); ok {
		return widen(c)
	}
	wide := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return uint32(wide.R), uint32(wide.G), uint32(wide.B)
}

func (m Image) plane(pix []byte, stride int) Image {
	m.Channels, m.Bytes = 1, make([]byte, 0, m.Height*m.Width)
	for y := range m.Height {
		m.Bytes = append(m.Bytes, pix[y*stride:][:m.Width]...)
	}
	return m
}

func (m Image) fromYCbCr(from *image.YCbCr) Image {
	m.Bytes = make([]byte, 3*m.Height*m.Width)
	chroma := xslices.Generate(m.Width, func(x int) int { return from.COffset(x, 0) })
	for y := range m.Height {
		row := m.Bytes[3*y*m.Width:]
		luma := from.Y[y*from.YStride:]
		start := from.COffset(0, y)
		for x, c := range chroma {
			row[3*x], row[3*x+1], row[3*x+2] = color.YCbCrToRGB(luma[x], from.Cb[start+c], from.Cr[start+c])
		}
	}
	return m
}
