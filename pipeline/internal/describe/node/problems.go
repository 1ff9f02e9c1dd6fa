package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
)

// An Origin is where text came from: a file, or a flag.
type Origin struct {
	Name string
	Dir  string // what its paths are relative to; empty for a built-in file
}

// A Pos is a place in an origin. Line is 0 where lines mean nothing.
type Pos struct {
	Origin       *Origin
	Line, Column int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.Origin.Name
	}
	return fmt.Sprintf("%s:%d:%d", p.Origin.Name, p.Line, p.Column)
}

// Problems collects what is wrong with a pipeline, to report it all at once.
type Problems struct {
	list  []problem
	added int
}

type problem struct {
	pos     Pos
	message string
}

// mostProblems bounds a report in which one mistake is met at every point of a sweep.
const mostProblems = 50

// Add records a problem, once.
func (p *Problems) Add(pos Pos, format string, args ...any) {
	p.added++
	if next := (problem{pos, fmt.Sprintf(format, args...)}); len(p.list) < mostProblems && !slices.Contains(p.list, next) {
		p.list = append(p.list, next)
	}
}

// Count rises with every Add, so that a caller can tell whether a step went wrong.
func (p *Problems) Count() int { return p.added }

// Err returns p if there is a problem, and otherwise nil.
func (p *Problems) Err() error {
	if p.added == 0 {
		return nil
	}
	return p
}

func (p *Problems) Error() string {
	sorted := slices.SortedStableFunc(slices.Values(p.list), func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.pos.Origin.Name, b.pos.Origin.Name), a.pos.Line-b.pos.Line, a.pos.Column-b.pos.Column)
	})
	lines := make([]string, len(sorted))
	for i, each := range sorted {
		lines[i] = each.pos.String() + ": " + each.message
	}
	if len(lines) == mostProblems {
		lines = append(lines, "(there may be more)")
	}
	return strings.Join(lines, "\n")
}

// Shaped checks that n, which a message calls what, has a shape.
func (p *Problems) Shaped(n *Node, shape Shape, what string) bool {
	if n.Shape != shape {
		p.Add(n.Pos, "%s must be %s, not %s", what, shape, n.Shape)
	}
	return n.Shape == shape
}

// Pairs returns the entries of a map that may be left out or empty.
func (p *Problems) Pairs(n *Node, what string) []Pair {
	if n.IsNull() || !p.Shaped(n, Map, what) {
		return nil
	}
	return n.Pairs
}

// OnlyKeys checks that a map has no keys but the known ones.
func (p *Problems) OnlyKeys(n *Node, what string, known ...string) {
	for _, pair := range p.Pairs(n, what) {
		if !slices.Contains(known, pair.Key.Text) {
			p.Add(pair.Key.Pos, "%s has no key %q%s", what, pair.Key.Text, suggest.HintOrList(pair.Key.Text, known))
		}
	}
}
