package draw

import (
	"fmt"
	"image"
	"math"
	"strconv"

	scaling "golang.org/x/image/draw"
)

// Heatmap shades the cells of a grid. Give its axes Names, or they count cells from 0.
type Heatmap struct {
	Plot
	// X and Y are each cell's column and row, as whole numbers from 0.
	X, Y, Values []float64
	Shading      Shading
	// Plain leaves out the numbers that are otherwise written in cells with room for them.
	Plain bool
}

// Matrix is a heat map of rows of numbers, the first at the top.
func Matrix(rows [][]float64) Heatmap {
	h := Heatmap{Plot: Plot{YAxis: Axis{Reversed: true}}}
	for y, row := range rows {
		for x, value := range row {
			h.X = append(h.X, float64(x))
			h.Y = append(h.Y, float64(y))
			h.Values = append(h.Values, value)
		}
	}
	return h
}

// Draw lays the figure out.
func (h Heatmap) Draw() (*Picture, error) {
	const mostCells = 25e6
	columns, rows, values := 1, 1, emptySpan
	for i, value := range h.Values {
		columns = max(columns, int(h.X[i])+1)
		rows = max(rows, int(h.Y[i])+1)
		values = values.with(h.Shading.place(value))
	}
	if h.Shading.Log {
		values = h.aboveRounding(values)
	}
	g, err := h.arrange(len(h.Values))
	if err != nil {
		return nil, err
	}
	if float64(columns)*float64(rows)*float64(len(g.cells)) > mostCells {
		return nil, fmt.Errorf("%d panels of %d by %d cells are more than the limit of 25 million; x and y should each take few values",
			len(g.cells), columns, rows)
	}
	for _, c := range g.cells {
		if err := h.checkDistinct(c.members, columns, rows); err != nil {
			return nil, err
		}
	}
	shader, digits := h.Shading.over(values), h.digits(values)
	h.XAxis.whole = true
	h.YAxis.whole = true
	h.FreeX = false
	h.FreeY = false
	return h.draw(marks{
		count: len(h.Values), filled: true, widest: max(30*float64(columns), 90),
		shape:  clamp(float64(rows)/float64(columns), 0.4, 1.25),
		extent: func([]int) (x, y span) { return span{-0.5, float64(columns) - 0.5}, span{-0.5, float64(rows) - 0.5} },
		paint: func(on panel) {
			pixels := image.NewNRGBA(image.Rect(0, 0, max(columns, len(h.XAxis.Names)), max(rows, len(h.YAxis.Names))))
			size := pixels.Rect.Size()
			for _, i := range on.members {
				at := on.at(h.X[i], h.Y[i])
				x := (at.x - on.area.left) / on.area.width()
				y := (on.area.top - at.y) / on.area.height()
				pixels.SetNRGBA(int(x*float64(size.X)), int(y*float64(size.Y)), shader.colour(h.Values[i]))
			}
			on.mosaic(on.area, pixels)
			if !h.Plain {
				h.write(on, shader, digits, point{on.area.width() / float64(size.X), on.area.height() / float64(size.Y)})
			}
		},
		key: func(p *Picture, beside box) { newKey(p, beside).bar(shader) },
	})
}

// aboveRounding leaves off a logarithmic scale the values that are zero but for rounding, which would flatten the rest.
func (h Heatmap) aboveRounding(all span) span {
	const digits = 15
	kept := emptySpan
	for _, value := range h.Values {
		if place := h.Shading.place(value); place > all.hi-digits {
			kept = kept.with(place)
		}
	}
	return kept
}

func (h Heatmap) checkDistinct(members []int, columns, rows int) error {
	seen := make([]bool, columns*rows)
	for _, i := range members {
		x, y := int(h.X[i]), int(h.Y[i])
		if seen[y*columns+x] {
			return fmt.Errorf("there are several values for the cell where %s and %s; filter or summarise them, or split them into panels",
				h.XAxis.describe(x), h.YAxis.describe(y))
		}
		seen[y*columns+x] = true
	}
	return nil
}

func (a Axis) describe(place int) string {
	if place < len(a.Names) {
		return fmt.Sprintf("%s is %q", a.Label, a.Names[place])
	}
	return fmt.Sprintf("%s is %d", a.Label, place)
}

// digits gives all the values the same decimals, or on a logarithmic scale the same precision.
func (h Heatmap) digits(places span) func(float64) string {
	top := math.Floor(math.Log10(max(math.Abs(places.lo), math.Abs(places.hi))))
	whole := allWhole(h.Values)
	return func(value float64) string {
		switch {
		case h.Shading.Log && h.Shading.place(value) < places.lo:
			return "≈0"
		case math.Abs(value) < 1e5 && (whole || h.Shading.Log && value >= 10):
			return typeset(strconv.FormatFloat(value, 'f', 0, 64))
		case h.Shading.Log && value >= 1e-4 && value < 10:
			return strconv.FormatFloat(value, 'f', 1-int(math.Floor(math.Log10(value)+1e-9)), 64)
		case h.Shading.Log || top < -3 || top > 4:
			return typeset(strconv.FormatFloat(value, 'g', 2, 64))
		}
		return typeset(strconv.FormatFloat(value, 'f', int(max(min(2-top, 2), 1-top, 0)), 64))
	}
}

// write puts the values in all of a panel's cells, or in none.
func (h Heatmap) write(on panel, shader shader, digits func(float64) string, cell point) {
	const smallest = 5
	if min(cell.x, cell.y) < smallest+3 {
		return
	}
	texts := make([]string, len(on.members))
	for j, i := range on.members {
		if !math.IsNaN(shader.place(h.Values[i])) {
			texts[j] = digits(h.Values[i])
		}
	}
	s := smallStyle
	s.size = min(s.size, cell.y-3, s.size*(cell.x-3)/s.widest(texts))
	if s.size < smallest {
		return
	}
	for j, i := range on.members {
		s.ink = legibleOn(shader.colour(h.Values[i]))
		on.text(s, centred, on.at(h.X[i], h.Y[i]), texts[j])
	}
}

// mosaic draws few pixels as rectangles, which stay sharp in every viewer, and many as an image.
func (p *Picture) mosaic(in box, pixels *image.NRGBA) {
	size := pixels.Rect.Size()
	if size.X*size.Y > 1000 || max(size.X, size.Y) > 60 {
		p.image(in, enlarged(pixels, in))
		return
	}
	w, h := in.width()/float64(size.X), in.height()/float64(size.Y)
	for y := range size.Y {
		for x := range size.X {
			left, top := in.left+float64(x)*w, in.top-float64(y)*h
			if c := pixels.NRGBAAt(x, y); c.A > 0 {
				p.fill(c, box{left, top - h, left + w, top}.grown(-0.2).path())
			}
		}
	}
}

// enlarged repeats pixels until there are two to a point, since some viewers smooth whatever they have to enlarge.
func enlarged(pixels *image.NRGBA, in box) *image.NRGBA {
	const mostPixels = 4e6
	size := pixels.Rect.Size()
	size = image.Pt(size.X*int(1+2*in.width()/float64(size.X)), size.Y*int(1+2*in.height()/float64(size.Y)))
	if size.X*size.Y > mostPixels {
		return pixels
	}
	large := image.NewNRGBA(image.Rectangle{Max: size})
	scaling.NearestNeighbor.Scale(large, large.Rect, pixels, pixels.Rect, scaling.Src, nil)
	return large
}
