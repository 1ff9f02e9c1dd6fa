package draw

import (
	"cmp"
	"math"
	"slices"
)

// Histogram counts values in bins of equal width. Values outside the x axis's Range are in no bin.
type Histogram struct {
	Plot
	Values []float64
	// Weights, if set, is how much each value counts.
	Weights []float64
	// Colour overlays a histogram for each level.
	Colour Labels
	// Bins is how many there are. Zero chooses.
	Bins int
	// Normalise shows each bin's share of its histogram, instead of its count.
	Normalise bool
}

type bins struct {
	span
	count int
}

func (b bins) edge(i int) float64 { return b.lo + b.length()*float64(i)/float64(b.count) }

// binsFor covers the observations. each is about how many of them one histogram has.
func (h Histogram) binsFor(members []int, each int) bins {
	data, whole := emptySpan, !h.XAxis.Log
	for _, i := range members {
		place := h.XAxis.place(h.Values[i])
		data = data.with(place)
		whole = whole && (math.IsNaN(place) || place == math.Round(place) && math.Abs(place) < 1e12)
	}
	b := bins{h.XAxis.limits(data, 0), cmp.Or(h.Bins, len(h.XAxis.Names), clamp(int(2*math.Cbrt(float64(each))), 20, 50))}
	if whole && h.Bins == 0 && len(h.XAxis.Range) == 0 && h.XAxis.Names == nil && data.lo <= data.hi {
		// Every bin holds equally many whole numbers, or the bars would show a pattern that is not there.
		width := math.Ceil((data.length() + 1) / float64(max(b.count, 30)))
		b.count = int(math.Ceil((data.length() + 1) / width))
		b.span = span{data.lo - 0.5, data.lo - 0.5 + width*float64(b.count)}
	}
	return b
}

// heights puts a value on an edge in the bin to its right, or in the last.
func (h Histogram) heights(b bins, members []int) []float64 {
	heights, total := make([]float64, b.count), 0.0
	for _, i := range members {
		place, weight := h.XAxis.place(h.Values[i]), 1.0
		if h.Weights != nil {
			weight = Axis{}.place(h.Weights[i])
		}
		if math.IsNaN(place) || math.IsNaN(weight) {
			continue
		}
		total += weight
		if b.holds(place) {
			heights[min(int(b.share(place)*float64(b.count)+1e-9), b.count-1)] += weight
		}
	}
	if h.Normalise && total > 0 {
		for i := range heights {
			heights[i] /= total
		}
	}
	return heights
}

// Draw lays the figure out.
func (h Histogram) Draw() (*Picture, error) {
	colour := colourBy(h.Colour)
	g, err := h.arrange(len(h.Values))
	if err != nil {
		return nil, err
	}
	each := len(h.Values) / len(g.cells) / max(len(colour.names), 1)
	shared := h.binsFor(indices(len(h.Values)), each)
	binsOf := func(members []int) bins {
		if h.FreeX {
			return h.binsFor(members, each)
		}
		return shared
	}
	m := marks{count: len(h.Values), shape: 0.66}
	m.extent = func(members []int) (x, y span) {
		b, y := binsOf(members), emptySpan.with(h.YAxis.place(0))
		for _, group := range colour.split(members) {
			for _, height := range h.heights(b, group) {
				y = y.with(h.YAxis.place(1.05 * height)).with(h.YAxis.place(height / 2))
			}
		}
		if y.length() == 0 {
			y.hi++
		}
		return b.span, y
	}
	m.paint = func(on panel) {
		b := binsOf(on.members)
		for _, i := range on.members {
			if !b.holds(h.XAxis.place(h.Values[i])) {
				on.Unshown++
			}
		}
		for _, group := range colour.split(on.members) {
			ink := colour.ink(colour.of(group[0]))
			steps := on.steps(b, h.heights(b, group))
			if !colour.given() {
				on.fill(faded(ink, 0.85), closed(steps))
				continue
			}
			on.fill(faded(ink, 0.25), closed(steps))
			on.line(pen{ink, 0.8, dashes[colour.lap(colour.of(group[0]))%len(dashes)]}, steps...)
		}
	}
	m.key = func(p *Picture, beside box) {
		colour.explain(newKey(p, beside), func(level int, at point) {
			swatch := at.around(5, 3).path()
			p.fill(faded(colour.ink(level), 0.25), swatch)
			p.stroke(pen{colour.ink(level), 0.8, dashes[colour.lap(level)%len(dashes)]}, swatch)
		})
	}
	h.XAxis.whole = allWhole(h.Values)
	h.YAxis.whole = !h.Normalise && allWhole(h.Weights)
	return h.draw(m)
}

// steps is the outline of the bars, from the foot of the first to the foot of the last.
func (on panel) steps(b bins, heights []float64) []point {
	corner := func(edge int, height float64) point {
		at := on.at(b.edge(edge), on.yAxis.place(height))
		if math.IsNaN(at.y) {
			at.y = on.area.bottom
		}
		return point{at.x, clamp(at.y, on.area.bottom, on.area.top)}
	}
	points := []point{corner(0, 0)}
	for i, height := range heights {
		points = append(points, corner(i, height), corner(i+1, height))
	}
	return slices.Compact(append(points, corner(b.count, 0)))
}
