package draw

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
)

// A key is the column to the right of everything else, where legends and colour bars cannot cover data.
type key struct {
	*Picture
	next   point
	height float64
}

func newKey(p *Picture, beside box) *key {
	return &key{p, point{p.inked.right + 12, beside.top}, beside.height()}
}

func (k *key) title(text string) {
	for _, line := range headStyle.wrap(text, clamp(headStyle.widest(strings.Fields(text)), 64, longestName)) {
		k.text(headStyle, anchor{0, 1, 0}, k.next, line)
		k.next.y -= 10
	}
}

// legend lists levels beside their swatches, in several columns if they are many.
func (k *key) legend(l levels, swatch func(level int, at point)) {
	const most, pitch, swatchWidth = 48, 10.5, 15
	if !l.given() {
		return
	}
	k.title(l.title)
	names := make([]string, min(len(l.names), most))
	for i := range names {
		names[i] = smallStyle.fit(cmp.Or(l.names[i], "(none)"), longestName)
	}
	if len(l.names) > most {
		names[most-1] = fmt.Sprintf("and %d more", len(l.names)-most+1)
	}
	columns := int(math.Ceil(float64(len(names)) / max(k.height/pitch-1, 12)))
	rows := (len(names) + columns - 1) / columns
	width := swatchWidth + smallStyle.widest(names) + 12
	for i, name := range names {
		at := point{k.next.x + float64(i/rows)*width, k.next.y - 4 - float64(i%rows)*pitch}
		if len(l.names) <= most || i < most-1 {
			swatch(i, point{at.x + swatchWidth/2.0, at.y})
		}
		k.text(smallStyle, rightOf, point{at.x + swatchWidth + 3, at.y}, name)
	}
	k.next.y -= float64(rows)*pitch + 9
}

func (k *key) bar(s shader) {
	k.title(s.Label)
	const steps = 256
	ramp := image.NewNRGBA(image.Rect(0, 0, 1, steps))
	for y := range steps {
		ramp.SetNRGBA(0, y, s.blend(1-float64(y)/(steps-1)))
	}
	top := k.next.y - 2
	bar := box{k.next.x, top - clamp(k.height-13, 40, 110), k.next.x + 8, top}
	k.image(bar, ramp)
	k.stroke(pen{ink: charcoal, width: 0.3}, bar.path())
	k.inked = k.inked.union(bar)
	for _, t := range s.ticks(s.grown(s.length()/200), bar.height(), false) {
		y := bar.bottom + clamp(s.share(t.place), 0, 1)*bar.height()
		k.line(axisPen, point{bar.right, y}, point{bar.right + t.length(), y})
		k.text(smallStyle, rightOf, point{bar.right + tickLength + 2, y}, t.label)
	}
	k.next.y = bar.bottom - 14
}

// A colouring gives levels their own inks or, if they are numbers and outnumber the inks, shades of one palette.
type colouring struct {
	levels
	shader *shader
	values []float64
}

func colourBy(l Labels) colouring {
	c := colouring{levels: l.levels()}
	if !c.numeric || len(c.names) <= len(inks) {
		return c
	}
	shading := Shading{Axis: Axis{Label: l.Name, whole: true}}
	all := emptySpan
	for _, name := range c.names {
		value, _ := strconv.ParseFloat(name, 64)
		c.values = append(c.values, value)
		all = all.with(shading.place(value))
		shading.whole = shading.whole && value == math.Round(value)
	}
	c.shader = new(shading.over(all))
	c.shader.stops = c.shader.stops[:len(c.shader.stops)-1] // the last yellow is too pale for a thin mark
	return c
}

func (c colouring) ink(level int) color.NRGBA {
	if c.shader == nil {
		return ink(level)
	}
	return cmp.Or(c.shader.colour(c.values[level]), silver)
}

// common is the ink of a group, if all of it has one.
func (c colouring) common(group []int) (ink color.NRGBA, one bool) {
	level := c.of(group[0])
	return c.ink(level), c.given() && !slices.ContainsFunc(group, func(i int) bool { return c.of(i) != level })
}

// lap counts how often the inks have wrapped around by a level. A dash or a marker tells the laps apart.
func (c colouring) lap(level int) int {
	if c.shader != nil {
		return 0
	}
	return level / len(inks)
}

func (c colouring) explain(k *key, swatch func(level int, at point)) {
	if c.shader != nil {
		k.bar(*c.shader)
	} else {
		k.legend(c.levels, swatch)
	}
}

// shapes are markers of about equal weight, for a radius of 1; nil is a circle. After them come the same, hollow.
var shapes = [][]point{
	nil,
	{{0, 1.3}, {-1.2, -0.8}, {1.2, -0.8}},
	{{-0.88, -0.88}, {0.88, -0.88}, {0.88, 0.88}, {-0.88, 0.88}},
	{{0, 1.3}, {-1.15, 0}, {0, -1.3}, {1.15, 0}},
	{{0, -1.3}, {1.2, 0.8}, {-1.2, 0.8}},
	{{-0.4, 1.2}, {-0.4, 0.4}, {-1.2, 0.4}, {-1.2, -0.4}, {-0.4, -0.4}, {-0.4, -1.2},
		{0.4, -1.2}, {0.4, -0.4}, {1.2, -0.4}, {1.2, 0.4}, {0.4, 0.4}, {0.4, 1.2}},
}

func (p *Picture) marker(shape int, ink color.NRGBA, at point, radius float64) {
	var path vg.Path
	if corners := shapes[shape%len(shapes)]; corners == nil {
		path.Move(point{at.x + radius, at.y}.vg())
		path.Arc(at.vg(), vg.Length(radius), 0, 2*math.Pi)
		path.Close()
	} else {
		points := make([]point, len(corners))
		for i, c := range corners {
			points[i] = point{at.x + radius*c.x, at.y + radius*c.y}
		}
		path = closed(points)
	}
	if shape/len(shapes)%2 == 0 {
		p.fill(ink, path)
	} else {
		p.stroke(pen{ink: ink, width: 0.7}, path)
	}
}
