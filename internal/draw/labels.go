package draw

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// Labels sort observations into levels, which come in order of first appearance, or of size if all are numbers.
// With no Values, every observation is of one level.
type Labels struct {
	Name   string
	Values []string
}

type levels struct {
	title   string
	names   []string
	codes   []int
	numeric bool
}

func (l Labels) levels() levels {
	out := levels{title: l.Name, codes: make([]int, len(l.Values)), numeric: len(l.Values) > 0}
	code, size := map[string]int{}, map[string]float64{}
	for _, name := range l.Values {
		if _, seen := size[name]; !seen {
			value, err := strconv.ParseFloat(name, 64)
			out.names = append(out.names, name)
			size[name] = value
			out.numeric = out.numeric && err == nil
		}
	}
	if out.numeric {
		slices.SortStableFunc(out.names, func(a, b string) int { return cmp.Compare(size[a], size[b]) })
	}
	for i, name := range out.names {
		code[name] = i
	}
	for i, name := range l.Values {
		out.codes[i] = code[name]
	}
	return out
}

// Places gives each observation the number of its level, for an [Axis] with these Names.
func (l Labels) Places() (places []float64, names []string) {
	levels := l.levels()
	for _, code := range levels.codes {
		places = append(places, float64(code))
	}
	return places, levels.names
}

// SpansDecades reports a sweep over powers, such as 0.01, 1 and 100: a few positive values, which a logarithmic axis spaces more evenly.
func SpansDecades(values []float64) bool {
	levels := slices.Compact(slices.Sorted(slices.Values(xslices.Filter(values, func(x float64) bool { return !math.IsNaN(x) }))))
	last := len(levels) - 1
	if last < 2 || last > 50 || levels[0] <= 0 || levels[last] < 100*levels[0] {
		return false
	}
	return levels[last/2] < levels[last]/10
}

func (l levels) given() bool { return len(l.codes) > 0 }

func (l levels) of(i int) int {
	if !l.given() {
		return 0
	}
	return l.codes[i]
}

// split parts observations by level, in order of level, leaving out levels that none has.
func (l levels) split(members []int) [][]int {
	sorted := slices.Clone(members)
	slices.SortStableFunc(sorted, func(a, b int) int { return l.of(a) - l.of(b) })
	var parts [][]int
	for from, to := 0, 0; from < len(sorted); from = to {
		for to < len(sorted) && l.of(sorted[to]) == l.of(sorted[from]) {
			to++
		}
		parts = append(parts, sorted[from:to])
	}
	return parts
}
