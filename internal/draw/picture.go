// Package draw makes figures from plain slices, as SVG or PNG.
//
// Fill in a [Scatter], [Lines], [Histogram], [Heatmap] or [Sheet], with one entry
// of each slice for each observation, and call its Draw method. Values that are
// NaN or infinite are left out. The same figure gives the same bytes.
//
// It draws on gonum/plot's canvases but lays out its own axes, since importing
// package plot would link every back end and parse twelve fonts at start-up.
package draw

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"

	scaling "golang.org/x/image/draw"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Lengths are in points, and y points up.
type point struct{ x, y float64 }

func (p point) vg() vg.Point { return vg.Point{X: vg.Length(p.x), Y: vg.Length(p.y)} }

// around is the box that reaches dx and dy from a point on each side.
func (p point) around(dx, dy float64) box { return box{p.x - dx, p.y - dy, p.x + dx, p.y + dy} }

func clamp[N int | float64](v, lo, hi N) N { return min(max(v, lo), hi) }

type box struct{ left, bottom, right, top float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.top - b.bottom }
func (b box) centre() point   { return point{(b.left + b.right) / 2, (b.bottom + b.top) / 2} }
func (b box) grown(by float64) box {
	return box{b.left - by, b.bottom - by, b.right + by, b.top + by}
}

func (b box) union(o box) box {
	return box{min(b.left, o.left), min(b.bottom, o.bottom), max(b.right, o.right), max(b.top, o.top)}
}

func (b box) overlaps(o box) bool {
	return b.left < o.right && o.left < b.right && b.bottom < o.top && o.bottom < b.top
}

func (b box) holds(p point) bool {
	return p.x >= b.left && p.x <= b.right && p.y >= b.bottom && p.y <= b.top
}

func (b box) corners() []point {
	return []point{{b.left, b.bottom}, {b.right, b.bottom}, {b.right, b.top}, {b.left, b.top}}
}

func (b box) path() vg.Path { return closed(b.corners()) }

func (b box) vg() vg.Rectangle {
	return vg.Rectangle{Min: point{b.left, b.bottom}.vg(), Max: point{b.right, b.top}.vg()}
}

// A Picture is a finished figure. Its page is whatever has been drawn and a margin, so nothing is ever cut off.
type Picture struct {
	// Unshown counts the observations that are missing, infinite or off their axes.
	Unshown int

	steps []func(vg.Canvas)
	inked box
	// unlabelled counts the texts of points for which there was no room.
	unlabelled int
}

const margin = 6

func (p *Picture) page() box { return p.inked.grown(margin) }

func (p *Picture) add(step func(vg.Canvas)) { p.steps = append(p.steps, step) }

func outline(points []point) vg.Path {
	path := make(vg.Path, len(points), len(points)+1)
	for i, at := range points {
		path[i] = vg.PathComp{Type: vg.LineComp, Pos: at.vg()}
	}
	path[0].Type = vg.MoveComp
	return path
}

func closed(points []point) vg.Path {
	return append(outline(points), vg.PathComp{Type: vg.CloseComp})
}

func (p *Picture) fill(ink color.Color, path vg.Path) {
	p.add(func(c vg.Canvas) {
		c.SetColor(ink)
		c.Fill(path)
	})
}

type pen struct {
	ink    color.Color
	width  float64
	dashes []vg.Length
}

func (p *Picture) stroke(with pen, path vg.Path) {
	p.add(func(c vg.Canvas) {
		c.SetColor(with.ink)
		c.SetLineWidth(vg.Length(with.width))
		c.SetLineDash(with.dashes, 0)
		c.Stroke(path)
	})
}

func (p *Picture) line(with pen, points ...point) { p.stroke(with, outline(points)) }

func (p *Picture) image(in box, pixels image.Image) {
	p.add(func(c vg.Canvas) { c.DrawImage(in.vg(), pixels) })
}

func (p *Picture) replay(c vg.Canvas) {
	c.Translate(point{-p.page().left, -p.page().bottom}.vg())
	for _, step := range p.steps {
		step(c)
	}
}

// WriteSVG writes the figure with its words as text, in Liberation Sans or a font of the same widths.
func (p *Picture) WriteSVG(w io.Writer) error {
	c := vgsvg.New(vg.Length(p.page().width()), vg.Length(p.page().height()))
	c.SetColor(color.White)
	c.Fill(box{0, 0, p.page().width(), p.page().height()}.path())
	p.replay(c)
	var svg bytes.Buffer
	if _, err := c.WriteTo(&svg); err != nil {
		return err
	}
	// Each of these holds a quote or a <, which in a user's text is escaped.
	_, err := strings.NewReplacer(
		`"font-family:Liberation Sans;font-variant:normal;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
		`"data:image/jpg;`, `"data:image/png;`,
		`<image `, `<image preserveAspectRatio="none" style="image-rendering:optimizeSpeed;image-rendering:pixelated" `,
		`<svg `, `<svg stroke-linejoin="round" `,
	).WriteString(w, svg.String())
	return err
}

// WritePNG writes the figure at dpi pixels to the inch.
func (p *Picture) WritePNG(w io.Writer, dpi int) error {
	const mostPixels = 100e6
	page, zoom := p.page(), float64(dpi)/72
	if width, height := page.width()*zoom, page.height()*zoom; width*height > mostPixels {
		return fmt.Errorf("the figure would be %.0f by %.0f pixels, and the limit is 100 million; lower its size or dpi", width, height)
	}
	c := vgimg.NewWith(vgimg.UseWH(vg.Length(page.width()), vg.Length(page.height())), vgimg.UseDPI(dpi))
	p.replay(bitmap{c, page, zoom})
	var file bytes.Buffer
	if err := png.Encode(&file, c.Image()); err != nil {
		return err
	}
	const afterHeader = 33
	_, err := w.Write(slices.Insert(file.Bytes(), afterHeader, resolution(dpi)...))
	return err
}

// resolution is PNG's pHYs chunk, by which a document gives the figure its true size.
func resolution(dpi int) []byte {
	perMetre := binary.BigEndian.AppendUint32(nil, uint32(math.Round(float64(dpi)/0.0254)))
	chunk := slices.Concat([]byte("\x00\x00\x00\x09pHYs"), perMetre, perMetre, []byte{1})
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// A bitmap puts images on whole pixels, and enlarges them without the blur that vgimg would add.
type bitmap struct {
	*vgimg.Canvas
	page box
	zoom float64
}

func (b bitmap) DrawImage(in vg.Rectangle, pixels image.Image) {
	whole := func(length float64) int { return int(math.Round(length * b.zoom)) }
	size := image.Pt(whole(in.Size().X.Points()), whole(in.Size().Y.Points()))
	corner := image.Pt(whole(in.Min.X.Points()-b.page.left), whole(b.page.top-in.Max.Y.Points()))
	var scaler scaling.Scaler = scaling.BiLinear
	if from := pixels.Bounds().Size(); max(size.X/from.X, size.Y/from.Y) >= 2 && size.X >= from.X && size.Y >= from.Y || size == from {
		scaler = scaling.NearestNeighbor
	}
	scaler.Scale(b.Image(), image.Rectangle{corner, corner.Add(size)}, pixels, pixels.Bounds(), scaling.Over, nil)
}
