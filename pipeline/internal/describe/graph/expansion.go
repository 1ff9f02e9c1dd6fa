package graph

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
)

// A draft is a job, or a use of a pipeline file, while its ports are being wired.
type draft struct {
	point  point
	inputs []Input
}

// An expansion crosses a stage's own axes with those that its inputs bring.
type expansion struct {
	*scope
	stage  *spec.Stage
	name   *node.Node // the stage's, within its file
	built  *Stage     // set by describe
	drafts []draft
	// broken is set when an axis or a source is unusable, so that the stage's axes are not all known.
	broken bool
	axes   map[string]declaration
	paired map[*sweep]bool
}

// A declaration is the first of a stage's axes that has a name; the others of that name must agree with it.
type declaration struct {
	by     string // empty for the stage's own matrix
	points []*coordinate
}

// expandAxes makes a draft for each point of a stage, with its inputs wired.
func (s *scope) expandAxes(stage *spec.Stage) *expansion {
	e := &expansion{scope: s, stage: stage, name: stage.Name, drafts: []draft{{}}}
	axes, points := make([]sweep, len(stage.Matrix)), 1.0
	for _, pair := range stage.Matrix {
		points *= float64(s.leastPoints(pair.Value))
		if !e.fits(pair.Key.Pos, points, 0) {
			return e
		}
	}
	points = 1
	for i, pair := range stage.Matrix {
		axes[i].rows = xslices.Map(s.axis(pair.Key, pair.Value), func(c *coordinate) row { return row{point: point{c}} })
		points *= float64(max(1, len(axes[i].rows)))
		if !e.fits(pair.Key.Pos, points, 0) {
			return e
		}
	}
	for i, pair := range stage.Matrix {
		if own := &axes[i]; len(own.rows) == 0 {
			e.broken = true
		} else if e.pair(own, pair.Key.Pos) {
			if crossed, ok := e.join(e.drafts, own, pair.Key.Pos); ok {
				e.drafts = crossed
			}
		}
	}
	waiting := slices.SortedFunc(slices.Values(stage.In), func(a, b node.Pair) int { return strings.Compare(a.Key.Text, b.Key.Text) })
	for len(waiting) > 0 {
		// A port may name an axis that another brings.
		next := max(0, slices.IndexFunc(waiting, func(port node.Pair) bool {
			_, failure := spec.Substitute(port.Value, variables{s.params, e.drafts[0].point})
			return failure == nil || failure.Unknown == ""
		}))
		e.wire(waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
	for _, d := range e.drafts {
		slices.SortFunc(d.inputs, func(a, b Input) int { return strings.Compare(a.Port, b.Port) })
	}
	slices.SortStableFunc(e.drafts, func(a, b draft) int { return a.point.compare(b.point) })
	inputs := countInputs(e.drafts...)
	e.fits(e.name.Pos, float64(len(e.drafts)), float64(inputs))
	s.points += len(e.drafts)
	s.builder.inputs += inputs
	return e
}

// fill is substitute, and also reports false for a value that is not yet known.
func (e *expansion) fill(value *node.Node, at point) (*node.Node, bool) {
	value, ok := e.substitute(value, at)
	if e.isUnknown(value, at) {
		return nil, false
	}
	return value, ok
}

// substitute fills in a value at a point. It reports false after adding a problem,
// unless an earlier one may be the cause.
func (e *expansion) substitute(value *node.Node, at point) (*node.Node, bool) {
	value, failure := spec.Substitute(value, variables{e.params, at})
	if failure != nil && (!e.broken || failure.Unknown == "") {
		e.Add(failure.Pos, "%v", failure)
	}
	return value, failure == nil
}

// isUnknown reports a value that depends on a stand-in's.
func (e *expansion) isUnknown(value *node.Node, at point) bool {
	isStandIn := func(c *coordinate) bool { return c.standIn != 0 }
	return (slices.ContainsFunc(at, isStandIn) || slices.ContainsFunc(e.outer, isStandIn)) && value.HasUnknown()
}

func (e *expansion) wire(port node.Pair) {
	var (
		wired      = make([]draft, 0, len(e.drafts))
		last       *node.Node
		sweeps     []*sweep
		many, good bool
	)
	for _, d := range e.drafts {
		value, ok := e.substitute(port.Value, d.point)
		if ok && value != last {
			sweeps, many, good = e.resolve(cmp.Or(value.Get("each"), value))
			last = value
			ok = !good || value != port.Value || e.fitsAll(sweeps, value.Pos)
		}
		unknown := slices.ContainsFunc(sweeps, func(s *sweep) bool { return s.unknown })
		d.inputs = append(slices.Clip(d.inputs), Input{Port: port.Key.Text, Many: many, unknown: unknown})
		grown := []draft{d}
		for _, each := range sweeps {
			ok = ok && good && e.pair(each, value.Pos)
			if ok {
				grown, ok = e.join(grown, each, value.Pos)
			}
		}
		switch {
		case !ok || !good:
		case !e.fits(value.Pos, float64(len(wired)+len(grown)), 0):
		case len(wired) > 0 && !slices.EqualFunc(wired[0].point, grown[0].point, func(a, b *coordinate) bool { return a.Axis == b.Axis }):
			e.Add(port.Value.Pos, "the port %s gives the stage the axes %v at one point and %v at another; fix or gather those that differ",
				port.Key.Text, wired[0].point.axes(), grown[0].point.axes())
		default:
			wired = append(wired, grown...)
			continue
		}
		e.broken = true
		return
	}
	e.drafts = wired
}

// join pairs drafts with the rows of a sweep, whose sources go to the drafts' last port.
func (e *expansion) join(drafts []draft, with *sweep, pos node.Pos) (joined []draft, ok bool) {
	if !e.fits(pos, float64(len(drafts)*len(with.matching(drafts[0].point))), 0) {
		return nil, false
	}
	for _, d := range drafts {
		rows := with.matching(d.point)
		if len(rows) == 0 {
			e.Add(pos, "%s has no job at %s", with.name, strings.TrimPrefix(d.point.path(), "/"))
			return nil, false
		}
		for _, r := range rows {
			next := draft{d.point.with(r.point), d.inputs}
			if len(r.sources) > 0 {
				next.inputs = slices.Clone(d.inputs)
				next.inputs[len(d.inputs)-1].add(r.sources)
			}
			joined = append(joined, next)
		}
	}
	return joined, true
}

func (in *Input) add(sources []Source) {
	if len(in.Sources) == 0 {
		in.Sources = sources
		return
	}
	first := in.Sources[len(in.Sources)-1].Item + 1
	in.Sources = slices.Clip(in.Sources)
	for _, source := range sources {
		source.Item += first
		in.Sources = append(in.Sources, source)
	}
}

// pair checks that axes of one name hold the same points.
func (e *expansion) pair(with *sweep, pos node.Pos) bool {
	if len(with.rows[0].point) == 0 || e.paired[with] {
		return true
	}
	if e.paired == nil {
		e.paired, e.axes = map[*sweep]bool{}, map[string]declaration{}
	}
	for _, axis := range with.axes() {
		first, known := e.axes[axis]
		if !known {
			e.axes[axis] = declaration{with.name, with.along(axis)}
			continue
		}
		here := cmp.Or(first.by, "this stage's matrix")
		ours, its := first.points[0].standIn, with.rows[0].point.on(axis).standIn
		if ours == pending || its == pending {
			continue
		}
		if ours != its {
			e.Add(pos, "the axis %s has points in only one of %s and %s; axes of one name pair up", axis, here, with.name)
			return false
		}
		theirs := map[string]*coordinate{}
		for _, c := range with.along(axis) {
			theirs[c.Text] = c
		}
		for _, c := range first.points {
			other := theirs[c.Text]
			if other == nil {
				e.Add(pos, "the axis %s has the point %q in %s and not in %s; "+
					"axes of one name pair up, so give them the same points or rename one", axis, c.Text, here, with.name)
				return false
			}
			if first.by != "" && other.value != c.value && other.value.JSON() != c.value.JSON() {
				e.Add(pos, "the point %s is %s in %s and %s in %s; make them agree, or rename one axis",
					c.element, c.value, here, other.value, with.name)
				return false
			}
			delete(theirs, c.Text)
		}
		if len(theirs) > 0 {
			extra := slices.Min(slices.Collect(maps.Keys(theirs)))
			e.Add(pos, "the axis %s has the point %q in %s and not in %s; "+
				"to read one point write STAGE/%[1]s=VALUE, and to cross them rename one", axis, extra, with.name, here)
			return false
		}
	}
	e.paired[with] = true
	return true
}
