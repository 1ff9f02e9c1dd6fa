package raster

import (
	"bytes"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/resample"
)

// A Frame is a size to bring pictures to.
type Frame struct {
	Height, Width int
	// Fit is cover, contain, stretch or shorter, and Filter one of [resample.Filters].
	Fit, Filter string
}

// A Mapping says where a picture goes in its frame.
type Mapping struct{ x, y placing }

// A placing is one direction of a mapping.
type placing struct {
	resample.Axis
	// The picture starts at margin, in a frame of that length.
	margin, length int
	// Before all that, it was lengthened at its start by lead, and divided by shrink.
	lead, shrink float64
}

// Size is that of the result.
func (m Mapping) Size() (height, width int) { return m.y.length, m.x.length }

// Move returns x0, y0, x1, y1, ... in the result. Pixel centres are whole numbers.
func (m Mapping) Move(xy []float64) []float64 {
	moved := slices.Clone(xy)
	for i, v := range xy {
		if p := [2]placing{m.x, m.y}[i%2]; p.Axis != resample.Whole(p.length, p.length) || p.shrink > 1 {
			moved[i] = ((v+0.5+p.lead)/p.shrink-float64(p.From))/p.Scale() + float64(p.margin) - 0.5
		}
	}
	return moved
}

// MappingOf fits a picture as Pillow's ImageOps does: cover is its fit, contain its pad, and shorter its cover.
func (f Frame) MappingOf(height, width int) Mapping {
	if f.Height == 0 {
		f.Height, f.Width, f.Fit = height, width, "stretch"
	}
	x := placing{Axis: resample.Whole(width, f.Width), length: f.Width, shrink: 1}
	y := placing{Axis: resample.Whole(height, f.Height), length: f.Height, shrink: 1}
	long, short := &x, &y // as against the frame
	if width*f.Height < height*f.Width {
		long, short = &y, &x
	}
	switch f.Fit {
	case "cover":
		kept := float64(float64(long.Out) / float64(short.Out) * float64(short.In))
		start := max(0, float64(long.In)-kept) / 2
		long.From, long.To = float32(start), float32(min(start+kept, float64(long.In)))
	case "contain":
		short.Out = proportional(short, long)
		short.margin = int(math.RoundToEven(float64(short.length-short.Out) / 2))
	case "shorter":
		long.Out = proportional(long, short)
		long.length = long.Out
	}
	return Mapping{x, y}
}

// proportional is the length of one side when it is scaled as the other is.
func proportional(side, other *placing) int {
	return max(1, int(math.RoundToEven(float64(side.In)/float64(other.In)*float64(other.Out))))
}

// Adjust gives a picture the channels and the frame of the options.
func (m Image) Adjust(o Options) Image {
	if o.Channels == 1 {
		m = m.WithChannels(1)
	}
	to := o.Frame.MappingOf(m.Height, m.Width)
	m = m.resize(to.y.Axis, to.x.Axis, resample.Filters[o.Filter]).WithChannels(o.Channels)
	if m.Height == to.y.length && m.Width == to.x.length {
		return m
	}

	framed := Image{Height: to.y.length, Width: to.x.length, Channels: m.Channels, Depth: m.Depth}
	framed.add(o.Background.samples(m.Channels, m.White())...)
	pixel := len(framed.Bytes)
	framed.Bytes = bytes.Repeat(framed.Bytes, framed.Height*framed.Width)
	for y := range m.Height {
		copy(framed.Bytes[((to.y.margin+y)*framed.Width+to.x.margin)*pixel:], m.Bytes[y*m.Width*pixel:][:m.Width*pixel])
	}
	return framed
}

func (m Image) resize(down, across resample.Axis, filter resample.Filter) Image {
	switch {
	case down == resample.Whole(m.Height, m.Height) && across == resample.Whole(m.Width, m.Width):
		return m
	case m.Depth == 1:
		return Image{resample.Bytes(m.Bytes, m.Channels, down, across, filter), down.Out, across.Out, m.Channels, 1}
	}
	out, buffer := blank(down.Out, across.Out, m.Channels, m.Depth), make([]float64, m.Width*m.Channels)
	out.add(resample.Floats(func(y int) []float64 { return m.Row(y, buffer) }, m.Channels, down, across, filter)...)
	return out
}
