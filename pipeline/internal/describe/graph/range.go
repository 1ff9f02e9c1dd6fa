package graph

import (
	"fmt"
	"math/big"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
)

// A span is the points of a range, which are counted in decimal, so that 0.1 + 0.2 is 0.3.
type span struct {
	from, step big.Rat
	count      int
}

func isRange(form *node.Node) bool { return form.Get("from") != nil || form.Get("to") != nil }

// readRange returns nil after adding a problem.
func readRange(form *node.Node, problems *node.Problems) *span {
	problems.OnlyKeys(form, "a range", "from", "to", "step")
	if form.Get("from") == nil || form.Get("to") == nil {
		problems.Add(form.Pos, "a range needs both from and to")
		return nil
	}
	r := &span{}
	from, to, step := &r.from, new(big.Rat), &r.step
	step.SetInt64(1)
	for key, into := range map[string]*big.Rat{"from": from, "to": to, "step": step} {
		given := form.Get(key)
		if given == nil {
			continue
		}
		value, ok := problems.Float(given, key)
		if !ok {
			return nil
		}
		into.SetInt64(0)
		if value != 0 { // 1e-999999999 is 0 as a float, and would fill the memory as a fraction
			into.SetString(given.Text)
		}
	}
	steps := new(big.Rat).Sub(to, from)
	if step.Sign() == 0 || steps.Quo(steps, step).Sign() < 0 {
		problems.Add(form.Pos, "this range never gets from %s to %s; give it a step that goes that way", form.Get("from"), form.Get("to"))
		return nil
	}
	if steps.Cmp(big.NewRat(MostJobs, 1)) >= 0 {
		problems.Add(form.Pos, "this range has more than %d points, which is the most jobs that a pipeline can have", MostJobs)
		return nil
	}
	r.count = int(new(big.Int).Quo(steps.Num(), steps.Denom()).Int64()) + 1
	return r
}

// rangeAxis makes each range's points once, however often its file is expanded.
func (s *scope) rangeAxis(axis string, form *node.Node) []*coordinate {
	key := fmt.Sprint(axis, form.Pos, form.JSON())
	if made := s.ranges[key]; made != nil {
		return made
	}
	r := readRange(form, s.Problems)
	if r == nil {
		return nil
	}
	points := make([]node.Pair, r.count)
	for i := range points {
		digits, _ := r.from.FloatPrec()
		value := &node.Node{Pos: form.Pos, Text: r.from.FloatString(digits)}
		points[i] = node.Pair{Key: value, Value: value}
		r.from.Add(&r.from, &r.step)
	}
	s.ranges[key] = s.label(axis, points)
	return s.ranges[key]
}

// leastPoints is how many an axis is sure to have, without making them.
func (s *scope) leastPoints(declared *node.Node) int {
	form, failure := spec.Substitute(declared, variables{params: s.params})
	if failure != nil || !isRange(form) {
		return 1
	}
	if r := readRange(form, &node.Problems{}); r != nil {
		return r.count
	}
	return 1
}
