package draw

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

// A panel is one pair of axes.
type panel struct {
	*Picture
	cell
	area           box
	xAxis, yAxis   Axis
	x, y           span
	xTicks, yTicks []tick
}

// at is the point of a pair of places.
func (on panel) at(x, y float64) point {
	along := func(a Axis, s span, place float64) float64 {
		share := clamp(s.share(place), -1e6, 1e6)
		if a.Reversed {
			return 1 - share
		}
		return share
	}
	return point{on.area.left + along(on.xAxis, on.x, x)*on.area.width(), on.area.bottom + along(on.yAxis, on.y, y)*on.area.height()}
}

// of is the point of a pair of values, if they can be shown.
func (on panel) of(x, y float64) (point, bool) {
	at := on.at(on.xAxis.place(x), on.yAxis.place(y))
	return at, !math.IsNaN(at.x + at.y)
}

func (on panel) shows(at point) bool { return on.area.grown(0.01).holds(at) }

// trace draws the parts of a line that are inside the panel.
func (on panel) trace(with pen, points []point) {
	const piece = 64 // rasterising takes the square of a path's crossings
	clip := vgdraw.Canvas{Rectangle: on.area.grown(0.01).vg()}
	for _, part := range clip.ClipLinesXY(simplified(points)) {
		for from := 0; from < len(part)-1; from += piece {
			on.line(with, fromVG(part[from:min(from+piece+1, len(part))])...)
		}
	}
}

// shade fills the part of a polygon that is inside the panel.
func (on panel) shade(ink color.Color, corners []point) {
	clip := vgdraw.Canvas{Rectangle: on.area.vg()}
	if inside := clip.ClipPolygonXY(simplified(corners)); len(inside) > 2 {
		on.fill(ink, closed(fromVG(inside)))
	}
}

// simplified keeps the first, lowest, highest and last of each run of points too close in x to tell apart.
func simplified(points []point) []vg.Point {
	var kept []vg.Point
	for from, to := 0, 0; from < len(points); from = to {
		low, high := from, from
		for ; to < len(points) && math.Abs(points[to].x-points[from].x) < 0.2; to++ {
			if points[to].y < points[low].y {
				low = to
			} else if points[to].y > points[high].y {
				high = to
			}
		}
		for _, i := range slices.Compact([]int{from, min(low, high), max(low, high), to - 1}) {
			kept = append(kept, points[i].vg())
		}
	}
	return kept
}

func fromVG(points []vg.Point) []point {
	out := make([]point, len(points))
	for i, at := range points {
		out[i] = point{at.X.Points(), at.Y.Points()}
	}
	return out
}

// overhang is how far the labels of two neighbouring panels' x axes reach into the gap between them.
func (on panel) overhang(width float64) float64 {
	var left, right float64
	if crowded(on.xTicks, on.x, width) {
		return 0
	}
	for _, t := range on.xTicks {
		at := on.x.share(t.place) * width
		half := smallStyle.width(t.label) / 2
		left, right = max(left, half-at), max(right, at+half-width)
	}
	return left + right
}

// footroom is the height that the x axis's labels take.
func (on panel) footroom(width float64) float64 {
	if crowded(on.xTicks, on.x, width) {
		return smallStyle.widest(labelsOf(on.xTicks)) + tickLength
	}
	return smallStyle.size + tickLength
}

const tickLength = 2.5

var axisPen, rulePen = pen{ink: charcoal, width: 0.5}, pen{ink: mist, width: 0.4}

func (t tick) length() float64 {
	if t.label == "" {
		return tickLength / 2
	}
	return tickLength
}

// rule draws faint lines at the labelled ticks.
func (on panel) rule() {
	for _, t := range on.xTicks {
		if x := on.at(t.place, 0).x; t.label != "" {
			on.line(rulePen, point{x, on.area.bottom}, point{x, on.area.top})
		}
	}
	for _, t := range on.yTicks {
		if y := on.at(0, t.place).y; t.label != "" {
			on.line(rulePen, point{on.area.left, y}, point{on.area.right, y})
		}
	}
}

func (on panel) drawX(labelled, lined bool) {
	y, a := on.area.bottom, below
	if lined {
		on.line(axisPen, point{on.area.left, y}, point{on.area.right, y})
	}
	if crowded(on.xTicks, on.x, on.area.width()) {
		a = anchor{1, 0.7, 45}
		if on.area.width() < 11*float64(len(on.xTicks)) {
			a = anchor{1, 0.5, 90}
		}
	}
	for _, t := range on.xTicks {
		x := on.at(t.place, 0).x
		on.line(axisPen, point{x, y}, point{x, y - t.length()})
		if labelled {
			on.text(smallStyle, a, point{x, y - tickLength - 2.5}, t.label)
		}
	}
}

func (on panel) drawY(labelled, lined bool) {
	x := on.area.left
	if lined {
		on.line(axisPen, point{x, on.area.bottom}, point{x, on.area.top})
	}
	for _, t := range on.yTicks {
		y := on.at(0, t.place).y
		on.line(axisPen, point{x, y}, point{x - t.length(), y})
		if labelled {
			on.text(smallStyle, leftOf, point{x - tickLength - 2, y}, t.label)
		}
	}
}
