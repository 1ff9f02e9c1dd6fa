package ui

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
)

// A blockKey names some rows of a table, from the first.
type blockKey struct {
	digest content.Digest
	first  int
}

func weighBlock(block []pictures.Picture) (bytes int) {
	for _, p := range block {
		bytes += 200 + len(p.Stored())
	}
	return bytes
}

func (t *table) readPictures(rows []int) ([]pictures.Picture, error) {
	batch, err := take(t.reader, rows, xslices.Filter(append([]string{"image"}, query.ImageShape...), t.reader.Shape().Has)...)
	if err != nil {
		return nil, err
	}
	return pictures.Of(batch)
}

// rowsInABlock allows for samples that are much larger than their file, by looking at the first.
func (t *table) rowsInABlock() int {
	const blockBytes, mostInABlock = 2 << 20, 64
	first, _ := t.readPictures([]int{0}) // a fault is met again by whoever asks for the picture
	return max(1, min(mostInABlock, blockBytes/max(1, weighBlock(first), int(t.bytes)/max(1, t.reader.Len()))))
}

// stored reads a picture with its neighbours, which are likely to be asked for next.
func (s *Server) stored(t *table, row int) (p pictures.Picture, _ error) {
	if row >= t.reader.Len() || !t.hasPictures() {
		return p, fmt.Errorf("%s has no picture in row %d", t.Ref, row+1)
	}
	if t.files != nil {
		const mostBytes = 1 << 30
		path, err := s.locate(t.files[row])
		if err != nil || t.files[row].Size > mostBytes {
			return p, cmp.Or(err, errors.New("the file is over 1 GiB"))
		}
		file, err := os.ReadFile(path)
		return pictures.OfFile(encoded.File{Bytes: file}), err
	}
	first := row - row%t.blockRows()
	block, err := s.blocks.get(blockKey{t.digest, first}, func() ([]pictures.Picture, error) {
		return t.readPictures(xslices.Generate(min(t.blockRows(), t.reader.Len()-first), func(i int) int { return first + i }))
	})
	if err != nil {
		return p, err
	}
	return block[row-first], nil
}

var white = &raster.Colour{0xff, 0xff, 0xff}

// turn bounds the pictures that are being decoded. One that has been scrolled past is given up while it waits.
func (s *Server) turn(ctx context.Context) (release func(), _ error) {
	select {
	case s.decoding <- struct{}{}:
		return func() { <-s.decoding }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// picture draws one within a square, and never enlarges it.
func (s *Server) picture(r request) (reply, error) {
	t, err := s.table(r.address())
	if err != nil {
		return reply{}, err
	}
	row, side := r.number("row"), min(max(r.number("side"), 16), 8192)
	if row < len(t.files) && t.files[row].Ext() == ".svg" {
		return s.file(r)
	}
	release, err := s.turn(r.ctx)
	if err != nil {
		return reply{}, err
	}
	defer release()
	p, err := s.stored(t, row)
	if err != nil {
		return reply{}, err
	}
	m, err := shrunk(p, side)
	if err != nil {
		return reply{}, err
	}
	got := reply{media: "image/png", immutable: r.Get("digest") == t.digest.String()}
	var file []byte
	const smallPixels, exactPixels = 64 * 64, 1 << 20
	if pixels := m.Height * m.Width; pixels <= smallPixels || side > 1000 && pixels <= exactPixels {
		file, err = m.PNG()
	} else {
		got.media = "image/jpeg"
		file, err = m.JPEG(88)
	}
	got.body = bytes.NewReader(file)
	return got, err
}

// shrunk has 8 bits.
func shrunk(p pictures.Picture, side int) (raster.Image, error) {
	o := raster.Options{Background: white, Draft: true}
	if longer := max(p.Height, p.Width); longer > side {
		o.Frame = raster.Frame{Height: max(1, p.Height*side/longer), Width: max(1, p.Width*side/longer), Fit: "stretch", Filter: "box"}
	}
	if p.Samples == nil && p.Header.Format == "jpeg" {
		m, err := p.Read(o)
		return m.Image, err
	}
	m, err := p.Read(raster.Options{Background: white})
	if err != nil {
		return m.Image, err
	}
	return scaleOf(m.Image).apply(m.Image).Adjust(o), nil
}

// A scale is the values that are drawn as black and as white.
type scale struct {
	Black number `json:"black"`
	White number `json:"white"`
}

var plainScale = scale{0, 0xff}

// scaleOf spreads a picture's own values, unless it has 8 bits and is not as dark as a mask of classes.
func scaleOf(m raster.Image) scale {
	const darkest = 32
	if m.Depth == 1 && (m.Channels == 3 || slices.Max(m.Bytes) >= darkest) {
		return plainScale
	}
	low, high := math.Inf(1), math.Inf(-1)
	var row []float64
	for y := range m.Height {
		row = m.Row(y, row)
		for _, sample := range row {
			if query.Finite(sample) {
				low, high = min(low, sample), max(high, sample)
			}
		}
	}
	switch {
	case low > high || low == 0 && high == 0:
		low, high = 0, 1
	case low == high: // a constant is drawn against zero
		low, high = min(low, 0), max(high, 0)
	}
	return scale{number(low), number(high)}
}

// apply draws what is not a number as black.
func (s scale) apply(m raster.Image) raster.Image {
	if m.Depth == 1 && s == plainScale {
		return m
	}
	out := raster.Image{Bytes: make([]byte, 0, len(m.Bytes)/m.Depth), Height: m.Height, Width: m.Width, Channels: m.Channels, Depth: 1}
	var row []float64
	for y := range m.Height {
		row = m.Row(y, row)
		for _, sample := range row {
			level := byte(0)
			if share := (sample - float64(s.Black)) / float64(s.White-s.Black); share > 0 {
				level = byte(0xff*min(share, 1) + 0.5)
			}
			out.Bytes = append(out.Bytes, level)
		}
	}
	return out
}

// whole decodes a picture that is open, whose pixels are about to be asked for.
func (s *Server) whole(ctx context.Context, t *table, row int) (raster.Image, error) {
	release, err := s.turn(ctx)
	if err != nil {
		return raster.Image{}, err
	}
	defer release()
	return s.opened.get(blockKey{t.digest, row}, func() (raster.Image, error) {
		p, err := s.stored(t, row)
		if err != nil {
			return raster.Image{}, err
		}
		m, err := p.Read(raster.Options{Background: white})
		return m.Image, err
	})
}

// pixel gives the samples at x and y.
func (s *Server) pixel(r request) ([]string, error) {
	t, err := s.table(r.address())
	if err != nil {
		return nil, err
	}
	m, err := s.whole(r.ctx, t, r.number("row"))
	if err != nil {
		return nil, err
	}
	x, y := min(r.number("x"), m.Width-1), min(r.number("y"), m.Height-1)
	return xslices.Map(m.Row(y, nil)[x*m.Channels:][:m.Channels], query.Number), nil
}

// shownTypes are those that a browser may show as they are. Any other is plain text.
var shownTypes = map[string]string{".svg": "image/svg+xml", ".html": "text/html; charset=utf-8", ".htm": "text/html; charset=utf-8"}

// file sends a row of a list of files.
func (s *Server) file(r request) (reply, error) {
	t, err := s.table(r.address())
	if err != nil {
		return reply{}, err
	}
	if r.number("row") >= len(t.files) {
		return reply{}, fmt.Errorf("%s has no such file", t.Ref)
	}
	item := t.files[r.number("row")]
	path, err := s.locate(item)
	if err != nil {
		return reply{}, err
	}
	file, err := os.Open(path)
	return reply{cmp.Or(shownTypes[item.Ext()], "text/plain; charset=utf-8"), file, r.Get("digest") == t.digest.String()}, err
}
