package draw

import (
	"math"
	"slices"

	"github.com/hajimehoshi/bitmapfont/v3"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pixelsToTheEm is the size of the pixel font, which has the letters that Liberation Sans lacks.
const pixelsToTheEm = 12

func isLacking(r rune) bool {
	glyph, _ := regular().GlyphIndex(nil, r) // 0 if it cannot be found
	return r > 0x7f && glyph == 0
}

// cutLacking splits a text around the first such letter, which is 0 if there is none.
func cutLacking(text string) (before string, letter rune, after string) {
	runes := []rune(text)
	at := slices.IndexFunc(runes, isLacking)
	if at < 0 {
		return text, 0, ""
	}
	return string(runes[:at]), runes[at], string(runes[at+1:])
}

func advanceOf(letter rune, size vg.Length) vg.Length {
	advance, _ := bitmapfont.Face.GlyphAdvance(letter) // 0 for one that it lacks too
	return size * vg.Length(advance.Round()) / pixelsToTheEm
}

func widthOf(face font.Face, text string) (width vg.Length) {
	for text != "" {
		before, letter, after := cutLacking(text)
		width += face.Width(before)
		if letter != 0 {
			width += advanceOf(letter, face.Font.Size)
		}
		text = after
	}
	return width
}

// FillString draws those letters as squares. A viewer of SVG finds a font for them itself.
func (b bitmap) FillString(face font.Face, at vg.Point, text string) {
	for text != "" {
		before, letter, after := cutLacking(text)
		b.Canvas.FillString(face, at, before)
		at.X += face.Width(before)
		if letter != 0 {
			b.Fill(squaresOf(letter, at, face.Font.Size/pixelsToTheEm))
			at.X += advanceOf(letter, face.Font.Size)
		}
		text = after
	}
}

func squaresOf(letter rune, at vg.Point, side vg.Length) (path vg.Path) {
	area, mask, corner, _, has := bitmapfont.Face.Glyph(fixed.Point26_6{}, letter)
	for i := 0; has && i < area.Dx()*area.Dy(); i++ {
		x, y := i%area.Dx(), i/area.Dx()
		if _, _, _, alpha := mask.At(corner.X+x, corner.Y+y).RGBA(); alpha > math.MaxUint16/2 {
			low := at.Add(vg.Point{X: side * vg.Length(area.Min.X+x), Y: -side * vg.Length(area.Min.Y+y+1)})
			path = append(path, vg.Rectangle{Min: low, Max: low.Add(vg.Point{X: side, Y: side})}.Path()...)
		}
	}
	return path
}
