package raster

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"io"

	"github.com/fovea-dag/fovea/internal/bytepool"
	"github.com/fovea-dag/fovea/internal/jpeg"
)

// Options say what to make of a picture. Those that are left zero keep it as it is.
type Options struct {
	Frame
	Channels int
	// Background is what shows through transparency, which is otherwise dropped, and around a contained picture.
	Background *Colour
	// Indices keeps the numbers of a palette's colours, and never blends them.
	Indices bool
	// Draft lets a JPEG be shrunk as it is decoded, to no less than the frame.
	Draft bool
}

// A Picture is an upright image, and what was done to get it.
type Picture struct {
	Image
	Mapping
	// LostAlpha reports transparency that was dropped, and Expanded a palette that was looked up.
	LostAlpha, Expanded bool
}

// MostPixels keeps the samples of a 16-bit colour picture within the 2 GiB that a cell of a table can hold.
const MostPixels = 350_000_000

// Read decodes a file.
func Read(file []byte, o Options) (p Picture, _ error) {
	h, err := inspectSize(file)
	if err != nil {
		return p, err
	}
	if h.Format == "jpeg" {
		m, err := jpeg.Decode(file, o.shrink(h), o.Channels == 1)
		if err != nil {
			return p, unreadable(h.Format, err)
		}
		p.Image = Image{m.Bytes, m.Height, m.Width, m.Channels, 1}
	} else {
		decoded, err := decode(file, h)
		if err != nil {
			return p, err
		}
		indexed, hasPalette := decoded.(*image.Paletted)
		if hasPalette && o.Indices {
			decoded, o.Filter, o.Background = &image.Gray{Pix: indexed.Pix, Stride: indexed.Stride, Rect: indexed.Rect}, "nearest", nil
		}
		p.Expanded = hasPalette && !o.Indices
		p.Image, p.LostAlpha = samples(decoded, h.Format == "png" && isGreyPNG(file), o.Background)
	}
	stored := p.Bytes
	p.Image, p.Mapping = p.Upright(h.Orientation).Adjust(o), o.MappingOf(h)
	if &stored[0] != &p.Bytes[0] {
		bytepool.Put(stored)
	}
	return p, nil
}

func inspectSize(file []byte) (Header, error) {
	h, err := Inspect(bytes.NewReader(file))
	if err == nil && float64(h.Height)*float64(h.Width) > MostPixels {
		err = fmt.Errorf("it is %d pixels wide and %d high, and the limit is %d million in all", h.Width, h.Height, MostPixels/1_000_000)
	}
	return h, err
}

// Check finds what [Read] would refuse, with less work, and a JPEG without its end, which Pillow refuses.
func Check(file []byte) error {
	h, err := inspectSize(file)
	switch {
	case err != nil:
	case h.Format != "jpeg":
		_, err = decode(file, h)
	default:
		const smallestThatReadsAll = 4
		m, err := jpeg.Decode(file, smallestThatReadsAll, false)
		if err == nil && m.Unended {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return unreadable(h.Format, err)
		}
	}
	return err
}

// decode is for the formats that libraries read. One that panics on a damaged file fails only that file.
func decode(file []byte, h Header) (_ image.Image, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = unreadable(h.Format, fmt.Errorf("%v", p))
		}
	}()
	if h.Format == "tiff" {
		return decodeTIFF(bytes.NewReader(file))
	}
	decoded, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, unreadable(h.Format, err)
	}
	switch m := decoded.(type) {
	case *image.YCbCr:
		return fromWebP(m, nil), nil
	case *image.NYCbCrA:
		return fromWebP(&m.YCbCr, m), nil
	case *image.Paletted:
		if area := image.Rect(0, 0, h.Width, h.Height); m.Rect != area { // the first frame of a GIF may cover only a part
			canvas := image.NewNRGBA(area)
			draw.Draw(canvas, m.Rect, m, m.Rect.Min, draw.Src)
			return canvas, nil
		}
	}
	return decoded, nil
}

// isGreyPNG reads the colour type, since Go widens grey with any transparency to colour.
func isGreyPNG(file []byte) bool {
	const colourTypeAt, hasColour = 25, 2
	return file[colourTypeAt]&hasColour == 0
}

// shrink is what the sides of a file are divided by as it is decoded.
func (o Options) shrink(h Header) int {
	height, width := h.UprightSize()
	shrink := 1
	for o.Draft && h.Format == "jpeg" && o.Height > 0 && shrink < 8 && height >= 2*shrink*o.Height && width >= 2*shrink*o.Width {
		shrink *= 2
	}
	return shrink
}

// MappingOf says where the points of a file's upright picture go.
func (o Options) MappingOf(h Header) Mapping {
	// A draft's last row and column stand partly for pixels beyond the edge, which a turn may bring to the top or the left.
	shrink := o.shrink(h)
	padded := h
	padded.Height, padded.Width = (h.Height+shrink-1)/shrink*shrink, (h.Width+shrink-1)/shrink*shrink
	x, y := h.UprightPoint(0, 0)
	paddedX, paddedY := padded.UprightPoint(0, 0)
	height, width := padded.UprightSize()
	m := o.Frame.MappingOf(height/shrink, width/shrink)
	m.x.shrink, m.x.lead = float64(shrink), paddedX-x
	m.y.shrink, m.y.lead = float64(shrink), paddedY-y
	return m
}
