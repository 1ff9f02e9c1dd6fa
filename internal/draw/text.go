package draw

import (
	"image/color"
	"math"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	weights "golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

var regular, bold = lazyFont(liberationsansregular.TTF), lazyFont(liberationsansbold.TTF)

func lazyFont(ttf []byte) func() *opentype.Font {
	return sync.OnceValue(func() *opentype.Font {
		parsed, _ := opentype.Parse(ttf) // built in, so it parses
		return parsed
	})
}

type style struct {
	size float64
	bold bool
	ink  color.Color
}

var (
	titleStyle = style{10, true, black}
	headStyle  = style{8, true, black}
	labelStyle = style{8, false, black}
	smallStyle = style{7, false, charcoal}
)

func (s style) face() font.Face {
	face := font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: vg.Length(s.size)}, Face: regular()}
	if s.bold {
		face.Font.Weight, face.Face = weights.WeightBold, bold()
	}
	return face
}

func (s style) width(text string) float64 {
	return widthOf(s.face(), printable(text)).Points()
}

func (s style) widest(texts []string) float64 {
	widest := 0.0
	for _, text := range texts {
		widest = max(widest, s.width(text))
	}
	return widest
}

// fit shortens text to a width. It cuts from the middle, since names in a series tend to differ at the end.
func (s style) fit(text string, width float64) string {
	runes := []rune(text)
	for keep := min(len(runes)-1, int(width)); keep > 0 && s.width(text) > width; keep-- {
		text = string(runes[:(keep+1)/2]) + "…" + string(runes[len(runes)-keep/2:])
	}
	return text
}

// wrap breaks text at spaces into lines of at most a width.
func (s style) wrap(text string, width float64) []string {
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && s.width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, s.fit(word, width))
		}
	}
	return lines
}

// printable replaces what XML cannot hold and a font cannot show.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), r == 0xfffe, r == 0xffff:
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// An anchor says which point of a text is placed, as shares of its width and of the height of its capitals.
type anchor struct{ x, y, degrees float64 }

var (
	centred = anchor{0.5, 0.5, 0}
	above   = anchor{0.5, 0, 0}
	below   = anchor{0.5, 1, 0}
	leftOf  = anchor{1, 0.5, 0}
	rightOf = anchor{0, 0.5, 0}
)

const capHeight, descent = 0.72, 0.21

func (p *Picture) text(s style, a anchor, at point, text string) {
	text = printable(text)
	if text == "" {
		return
	}
	width := s.width(text)
	start := point{-a.x * width, -a.y * capHeight * s.size}
	sin, cos := math.Sincos(a.degrees * math.Pi / 180)
	for _, c := range (box{start.x, start.y - descent*s.size, start.x + width, start.y + capHeight*s.size}).corners() {
		x, y := at.x+c.x*cos-c.y*sin, at.y+c.x*sin+c.y*cos
		p.inked = p.inked.union(box{x, y, x, y})
	}
	p.add(func(c vg.Canvas) {
		c.SetColor(s.ink)
		if a.degrees == 0 {
			c.FillString(s.face(), at.vg().Add(start.vg()), text)
			return
		}
		c.Push()
		c.Translate(at.vg())
		c.Rotate(a.degrees * math.Pi / 180)
		c.FillString(s.face(), start.vg(), text)
		c.Pop()
	})
}
