package graph

import (
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
)

// A coordinate is one point of one axis.
type coordinate struct {
	ref.Label
	element string // AXIS=VALUE
	value   *node.Node
	order   int
	standIn standIn
	feed    *Job // that the axis takes its points from, if any
}

// A point has one coordinate an axis, sorted by axis.
type point []*coordinate

func (p point) on(axis string) *coordinate {
	for _, c := range p {
		if c.Axis == axis {
			return c
		}
	}
	return nil
}

func (p point) axes() (axes []string) {
	for _, c := range p {
		axes = append(axes, c.Axis)
	}
	return axes
}

func (p point) labels() (labels []ref.Label) {
	for _, c := range p {
		if c.standIn == 0 {
			labels = append(labels, c.Label)
		}
	}
	return labels
}

// path is what follows the stage in a job's name.
func (p point) path() (path string) {
	for _, c := range p {
		if c.standIn == 0 {
			path += "/" + c.element
		}
	}
	return path
}

// with adds the coordinates of other on the axes that p lacks.
func (p point) with(other point) point {
	if len(p) == 0 {
		return other
	}
	merged := slices.Clip(p)
	for _, c := range other {
		if p.on(c.Axis) == nil {
			merged = append(merged, c)
		}
	}
	if len(merged) > len(p) {
		slices.SortFunc(merged, func(a, b *coordinate) int { return strings.Compare(a.Axis, b.Axis) })
	}
	return merged
}

// split separates the coordinates on some axes from the rest.
func (p point) split(axes []string) (on, rest point) {
	for _, c := range p {
		if slices.Contains(axes, c.Axis) {
			on = append(on, c)
		} else {
			rest = append(rest, c)
		}
	}
	return on, rest
}

// compare orders points by their axes' names, which the order of a map's keys cannot change, and along an axis as declared.
func (p point) compare(other point) int {
	return slices.CompareFunc(p, other, func(a, b *coordinate) int { return a.order - b.order })
}

// A sweep is what a port would be wired to at each point of some axes. Inheriting axes is a natural join of sweeps.
type sweep struct {
	name string // for messages
	rows []row  // never empty, and all on the same axes
	many bool
	// unknown marks a source that depends on a stand-in's value.
	unknown bool

	indexes map[string]map[string][]row
}

type row struct {
	point   point
	sources []Source
}

func (s *sweep) axes() []string { return s.rows[0].point.axes() }

// matching returns the rows that agree with p on the axes that both have.
func (s *sweep) matching(p point) []row {
	if len(p) == 0 || len(s.rows[0].point) == 0 {
		return s.rows
	}
	shared, _ := p.split(s.axes())
	return s.index(shared.axes())[s.standingIn(shared).path()]
}

// standingIn moves a point to the sweep's first on each axis where either has a stand-in, which matches anything.
func (s *sweep) standingIn(p point) point {
	return xslices.Map(p, func(c *coordinate) *coordinate {
		if first := s.rows[0].point.on(c.Axis); first != nil && (c.standIn != 0 || first.standIn == pending) {
			return first
		}
		return c
	})
}

// index groups the rows by their place on some axes.
func (s *sweep) index(axes []string) map[string][]row {
	name := strings.Join(axes, ",")
	if s.indexes[name] == nil {
		index := map[string][]row{}
		for _, r := range s.rows {
			on, _ := r.point.split(axes)
			index[on.path()] = append(index[on.path()], r)
		}
		if s.indexes == nil {
			s.indexes = map[string]map[string][]row{}
		}
		s.indexes[name] = index
	}
	return s.indexes[name]
}

// fix keeps the rows at some labels, and drops those axes. It returns nil if there is none.
func (s *sweep) fix(labels []ref.Label) *sweep {
	var fixed point
	for _, l := range labels {
		fixed = fixed.with(point{{Label: l, element: l.String()}})
	}
	out, axes := &sweep{name: s.name}, fixed.axes()
	for _, r := range s.index(axes)[s.standingIn(fixed).path()] {
		_, rest := r.point.split(axes)
		out.rows = append(out.rows, row{rest, r.sources})
	}
	if len(out.rows) == 0 {
		return nil
	}
	return out
}

// gather collapses some axes.
func (s *sweep) gather(over []string) *sweep {
	out := &sweep{name: s.name, many: true}
	groups := map[string]int{}
	for _, r := range s.rows {
		collapsed, rest := r.point.split(over)
		i, known := groups[rest.path()]
		if !known {
			i = len(out.rows)
			groups[rest.path()] = i
			out.rows = append(out.rows, row{point: rest})
		}
		source := r.sources[0]
		source.Gathered = collapsed.labels()
		out.rows[i].sources = append(out.rows[i].sources, source)
	}
	return out
}

// along lists the distinct coordinates on an axis, in order.
func (s *sweep) along(axis string) (coordinates []*coordinate) {
	seen := map[string]bool{}
	for _, r := range s.rows {
		if c := r.point.on(axis); !seen[c.Text] {
			seen[c.Text] = true
			coordinates = append(coordinates, c)
		}
	}
	return coordinates
}
