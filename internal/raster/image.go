package raster

import (
	"encoding/binary"
	"math"
)

// An Image is rows of pixels from the top, each of Channels little-endian samples of Depth bytes.
// Those of 1 or 2 bytes are whole numbers, and those of 4 or 8 floats.
type Image struct {
	Bytes                          []byte
	Height, Width, Channels, Depth int
}

// Dtypes names the samples of each depth, as NumPy does.
var Dtypes = [...]string{1: "uint8", 2: "uint16", 4: "float32", 8: "float64"}

// White is the largest whole sample, or 1 for floats.
func (m Image) White() float64 { return [...]float64{1: 0xff, 2: 0xffff, 4: 1, 8: 1}[m.Depth] }

// Row reads the samples of one row into a buffer, which may be nil.
func (m Image) Row(y int, into []float64) []float64 {
	into, size := into[:0], m.Width*m.Channels*m.Depth
	for rest := m.Bytes[y*size:][:size]; len(rest) > 0; rest = rest[m.Depth:] {
		switch m.Depth {
		case 1:
			into = append(into, float64(rest[0]))
		case 2:
			into = append(into, float64(binary.LittleEndian.Uint16(rest)))
		case 4:
			into = append(into, float64(math.Float32frombits(binary.LittleEndian.Uint32(rest))))
		default:
			into = append(into, math.Float64frombits(binary.LittleEndian.Uint64(rest)))
		}
	}
	return into
}

// add appends samples, rounded and clipped if they are to be whole.
func (m *Image) add(samples ...float64) {
	for _, v := range samples {
		switch m.Depth {
		case 1:
			m.Bytes = append(m.Bytes, byte(min(max(v, 0), 0xff)+0.5))
		case 2:
			m.Bytes = binary.LittleEndian.AppendUint16(m.Bytes, uint16(min(max(v, 0), 0xffff)+0.5))
		case 4:
			m.Bytes = binary.LittleEndian.AppendUint32(m.Bytes, math.Float32bits(float32(v)))
		default:
			m.Bytes = binary.LittleEndian.AppendUint64(m.Bytes, math.Float64bits(v))
		}
	}
}

// blank has room for the samples, and none yet.
func blank(height, width, channels, depth int) Image {
	return Image{make([]byte, 0, height*width*channels*depth), height, width, channels, depth}
}

func brightness(r, g, b float64) float64 {
	return (float64(299*r) + float64(587*g) + float64(114*b)) / 1000
}

// WithChannels repeats grey, or keeps 0.299 R + 0.587 G + 0.114 B. 0 changes nothing.
func (m Image) WithChannels(channels int) Image {
	if channels == 0 || channels == m.Channels {
		return m
	}
	out := blank(m.Height, m.Width, channels, m.Depth)
	var row []float64
	for y := range m.Height {
		row = m.Row(y, row)
		for x := range m.Width {
			if channels == 3 {
				out.add(row[x], row[x], row[x])
			} else {
				out.add(brightness(row[3*x], row[3*x+1], row[3*x+2]))
			}
		}
	}
	return out
}
