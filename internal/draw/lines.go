package draw

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Lines is a plot of curves: one for each level of Colour, Dash and Group together, in order of X.
// A value of Y that cannot be shown leaves a gap.
type Lines struct {
	Plot
	X, Y []float64
	// Error, if set, is half the height of a band around each curve.
	Error               []float64
	Colour, Dash, Group Labels
}

var dashes = [][]vg.Length{nil, {4, 2}, {1.2, 1.6}, {5, 1.6, 1.2, 1.6}, {8, 3}}

// Draw lays the figure out.
func (l Lines) Draw() (*Picture, error) {
	colour := colourBy(l.Colour)
	dash := l.Dash.levels()
	group := l.Group.levels()
	penFor := func(colourLevel, dashLevel int) pen {
		if !dash.given() {
			dashLevel = colour.lap(colourLevel)
		}
		return pen{colour.ink(colourLevel), 1.2, dashes[dashLevel%len(dashes)]}
	}
	m := marks{count: len(l.X), extent: l.extent(l.X, l.Y, l.Error), spare: point{0.03, 0.05}, shape: 0.66}
	m.paint = func(on panel) {
		var curves [][]int
		for _, coloured := range colour.split(on.members) {
			for _, dashed := range dash.split(coloured) {
				curves = append(curves, group.split(dashed)...)
			}
		}
		for _, curve := range curves {
			slices.SortStableFunc(curve, func(a, b int) int { return cmp.Compare(l.X[a], l.X[b]) })
			with := penFor(colour.of(curve[0]), dash.of(curve[0]))
			if len(curves) > 12 {
				with.width = 0.6
			}
			l.curve(on, curve, with, colour.ink(colour.of(curve[0])), 7*float64(len(curve)) <= on.area.width())
		}
	}
	m.key = func(p *Picture, beside box) {
		k := newKey(p, beside)
		sample := func(with pen, at point) { p.line(with, point{at.x - 7, at.y}, point{at.x + 7, at.y}) }
		together := colour.shader == nil && slices.Equal(l.Colour.Values, l.Dash.Values)
		colour.explain(k, func(level int, at point) {
			if together {
				sample(penFor(level, level), at)
			} else {
				sample(penFor(level, 0), at)
			}
		})
		if !together {
			k.legend(dash, func(level int, at point) { sample(pen{charcoal, 1.2, dashes[level%len(dashes)]}, at) })
		}
	}
	l.XAxis.whole = allWhole(l.X)
	return l.draw(m)
}

// curve draws each unbroken run of points, and marks them if they are sparse or stand alone.
func (l Lines) curve(on panel, members []int, with pen, ink color.NRGBA, sparse bool) {
	var run, lows, highs []point
	finish := func() {
		slices.Reverse(lows)
		on.shade(faded(ink, 0.2), slices.Concat(highs, lows))
		on.trace(with, run)
		for _, at := range run {
			if (sparse || len(run) == 1) && on.shows(at) {
				on.marker(0, ink, at, 1.4*with.width)
			}
		}
		run, lows, highs = nil, nil, nil
	}
	for _, i := range members {
		at, ok := on.of(l.X[i], l.Y[i])
		if !on.shows(at) {
			on.Unshown++
		}
		if !ok {
			finish()
			continue
		}
		run = append(run, at)
		if l.Error == nil {
			continue
		}
		low, high, ok := on.interval(l.X[i], l.Y[i], l.Error[i])
		if !ok {
			low, high = at, at
		}
		lows = append(lows, low)
		highs = append(highs, high)
	}
	finish()
}
