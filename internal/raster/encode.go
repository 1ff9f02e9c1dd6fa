package raster

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"sync"
)

// PNG keeps whole samples exactly. Floats from 0 to 1 become 16 bits.
func (m Image) PNG() ([]byte, error) {
	m, err := m.withDepth(min(m.Depth, 2))
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	// Photographs come out about a tenth larger than at the default level, in a third of the time.
	encoder := png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &pngBuffers}
	err = encoder.Encode(&file, m.standard())
	return file.Bytes(), err
}

// JPEG has 8 bits, and chroma at half the resolution.
func (m Image) JPEG(quality int) ([]byte, error) {
	m, err := m.withDepth(1)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = jpeg.Encode(&file, m.standard(), &jpeg.Options{Quality: quality})
	return file.Bytes(), err
}

type bufferPool struct{ pool sync.Pool }

var pngBuffers bufferPool

func (p *bufferPool) Put(b *png.EncoderBuffer) { p.pool.Put(b) }

func (p *bufferPool) Get() *png.EncoderBuffer {
	b, _ := p.pool.Get().(*png.EncoderBuffer)
	return b
}

func (m Image) withDepth(depth int) (Image, error) {
	if depth == m.Depth {
		return m, nil
	}
	out := blank(m.Height, m.Width, m.Channels, depth)
	var row []float64
	for y := range m.Height {
		row = m.Row(y, row)
		for _, v := range row {
			if !(v >= 0 && v <= m.White()) {
				return out, fmt.Errorf("a file holds floats only from 0 (black) to 1 (white), and this image has %g; scale it first", v)
			}
			out.add(v * out.White() / m.White())
		}
	}
	return out, nil
}

// standard lays whole samples out as package image does: big-endian, and with alpha beside colours.
func (m Image) standard() image.Image {
	area, pix := image.Rect(0, 0, m.Width, m.Height), m.Bytes
	if m.Depth == 2 {
		pix = make([]byte, len(m.Bytes))
		for i, b := range m.Bytes {
			pix[i^1] = b
		}
	}
	switch {
	case m.Channels == 1 && m.Depth == 1:
		return &image.Gray{Pix: pix, Stride: m.Width, Rect: area}
	case m.Channels == 1:
		return &image.Gray16{Pix: pix, Stride: 2 * m.Width, Rect: area}
	}
	opaque, colours := bytes.Repeat([]byte{0xff}, len(pix)/3*4), 3*m.Depth
	for i := range m.Height * m.Width {
		copy(opaque[4*m.Depth*i:], pix[colours*i:][:colours])
	}
	if m.Depth == 1 {
		return &image.RGBA{Pix: opaque, Stride: 4 * m.Width, Rect: area}
	}
	return &image.RGBA64{Pix: opaque, Stride: 8 * m.Width, Rect: area}
}
