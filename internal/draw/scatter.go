package draw

import (
	"math"
	"slices"
)

// Scatter is a plot of points.
type Scatter struct {
	Plot
	X, Y []float64
	// Error, if set, is half the length of a vertical bar through each point.
	Error          []float64
	Colour, Marker Labels
	// Text is written once for the points of a panel that share it, near their centre.
	Text Labels
	// Each of Join draws a line through the points of each of its levels, in order.
	// Where a level holds several texts, the line goes through the centre of each.
	Join []Labels
	// Equal makes a unit as long on both axes, as an embedding needs.
	Equal bool
}

// scattered is a Scatter with its labels sorted into levels.
type scattered struct {
	Scatter
	colour       colouring
	marker, text levels
	joins        []levels
}

// Draw lays the figure out.
func (s Scatter) Draw() (*Picture, error) {
	all := scattered{Scatter: s, colour: colourBy(s.Colour), marker: s.Marker.levels(), text: s.Text.levels()}
	for _, labels := range s.Join {
		all.joins = append(all.joins, labels.levels())
	}
	spare := 0.05
	if all.text.given() {
		spare = 0.09
	}
	return s.draw(marks{
		count: len(s.X), extent: s.extent(s.X, s.Y, s.Error), paint: all.paint, key: all.key,
		spare: point{spare, spare}, shape: 0.75, equal: s.Equal,
	})
}

func (s scattered) shape(colourLevel, markerLevel int) int {
	if s.marker.given() {
		return markerLevel
	}
	return s.colour.lap(colourLevel)
}

func (s scattered) paint(on panel) {
	members := slices.DeleteFunc(slices.Clone(on.members), func(i int) bool {
		_, ok := on.of(s.X[i], s.Y[i])
		return !ok
	})
	taken, crossed := obstacles{}, obstacles{}
	for _, join := range s.joins {
		for _, group := range join.split(members) {
			line := s.join(on, group)
			if s.text.given() {
				crossed.addLine(line, on.area)
			}
		}
	}
	radius := clamp(math.Sqrt(on.area.width()*on.area.height()/float64(len(members)+1))/7, 0.8, 2.3)
	on.Unshown += len(on.members) - len(members)
	grain := radius / 2
	if len(members) > 20_000 {
		grain = radius
	}
	type spot struct{ x, y, shape, ink int }
	drawn := map[spot]bool{}
	for _, i := range members {
		at, _ := on.of(s.X[i], s.Y[i])
		ink := s.colour.ink(s.colour.of(i))
		form := s.shape(s.colour.of(i), s.marker.of(i))
		if s.Error != nil {
			on.errorBar(pen{ink: ink, width: 0.7}, s.X[i], s.Y[i], s.Error[i])
		}
		// A mark that an identical one hides is left out, which bounds the size of the file.
		key := spot{int(at.x / grain), int(at.y / grain), form, int(ink.R)<<16 | int(ink.G)<<8 | int(ink.B)}
		if !on.shows(at) {
			on.Unshown++
		} else if !drawn[key] {
			drawn[key] = true
			on.marker(form, faded(ink, 0.85), at, radius)
			if s.text.given() {
				taken.add(at.around(radius, radius))
			}
		}
	}
	if !s.text.given() {
		return
	}
	for _, group := range s.text.split(members) {
		style := smallStyle
		if ink, one := s.colour.common(group); one {
			style.ink = darkened(ink)
		}
		on.annotate(taken, crossed, s.medoid(on, group), radius, style, s.text.names[s.text.of(group[0])])
	}
}

func (s scattered) key(p *Picture, beside box) {
	k := newKey(p, beside)
	together := s.colour.shader == nil && slices.Equal(s.Colour.Values, s.Marker.Values)
	s.colour.explain(k, func(level int, at point) {
		if s.marker.given() && !together {
			p.fill(s.colour.ink(level), at.around(5, 2.5).path())
		} else {
			p.marker(s.shape(level, level), s.colour.ink(level), at, 2.5)
		}
	})
	if !together {
		k.legend(s.marker, func(level int, at point) { p.marker(level, grey, at, 2.5) })
	}
}

// extent covers the points that can be shown, and their errors.
func (pl Plot) extent(xs, ys, errors []float64) func(members []int) (x, y span) {
	return func(members []int) (x, y span) {
		x, y = emptySpan, emptySpan
		for _, i := range members {
			u, v := pl.XAxis.place(xs[i]), pl.YAxis.place(ys[i])
			if math.IsNaN(u) || math.IsNaN(v) {
				continue
			}
			x, y = x.with(u), y.with(v)
			if errors != nil {
				y = y.with(pl.YAxis.place(ys[i] - errors[i])).with(pl.YAxis.place(ys[i] + errors[i]))
			}
		}
		return x, y
	}
}

// interval is the ends of y ± e. On a logarithmic axis, an end at or below zero is the panel's edge.
func (on panel) interval(x, y, e float64) (low, high point, ok bool) {
	high, ok = on.of(x, y+math.Abs(e))
	low, lowShown := on.of(x, y-math.Abs(e))
	if !lowShown {
		low = point{high.x, on.area.bottom}
	}
	return low, high, ok
}

func (on panel) errorBar(with pen, x, y, e float64) {
	if low, high, ok := on.interval(x, y, e); ok {
		on.trace(with, []point{low, high})
	}
}

func (s Scatter) centre(on panel, group []int) point {
	var sum point
	for _, i := range group {
		at, _ := on.of(s.X[i], s.Y[i])
		sum = point{sum.x + at.x, sum.y + at.y}
	}
	return point{sum.x / float64(len(group)), sum.y / float64(len(group))}
}

// medoid is the point nearest the centre, which may itself lie among the points of another group.
func (s Scatter) medoid(on panel, group []int) point {
	centre := s.centre(on, group)
	nearest := point{}
	least := math.Inf(1)
	for _, i := range group {
		at, _ := on.of(s.X[i], s.Y[i])
		if distance := math.Hypot(at.x-centre.x, at.y-centre.y); distance < least {
			nearest, least = at, distance
		}
	}
	return nearest
}

func (s scattered) join(on panel, group []int) []point {
	stops := s.text.split(group)
	if len(stops) == 1 {
		stops = slices.Collect(slices.Chunk(group, 1))
	}
	slices.SortFunc(stops, func(a, b []int) int { return a[0] - b[0] })
	points := make([]point, len(stops))
	for i, stop := range stops {
		points[i] = s.centre(on, stop)
	}
	with := pen{ink: silver, width: 0.6}
	if ink, one := s.colour.common(group); one {
		with.ink = faded(ink, 0.55)
	}
	on.trace(with, points)
	return points
}
