// Package node is a YAML value as it was typed: text, and where it stands.
// Nothing is resolved to a number or a date until its reader says which it wants.
package node

import (
	"embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/gosource"
	"github.com/fovea-dag/fovea/internal/xslices"
)

//go:embed *.go
var source embed.FS

func init() { gosource.Register("github.com/fovea-dag/fovea/pipeline/internal/describe/node", source) }

// Shape tells the three sorts of value apart.
type Shape uint8

// The shapes.
const (
	Scalar Shape = iota
	List
	Map
)

func (s Shape) String() string { return [...]string{"a single value", "a list", "a map"}[s] }

// A Node is immutable, and may be shared.
type Node struct {
	Pos    Pos
	Shape  Shape
	Quoted bool    // the scalar is text, whatever it looks like
	Text   string  // of a scalar
	Items  []*Node // of a list
	Pairs  []Pair  // of a map, as written
}

// A Pair is an entry of a map. Its key is a scalar.
type Pair struct {
	Key, Value *Node
	Comment    string // above the entry, or at the end of its line
}

// Get returns a map's value, or nil. A nil node has no values.
func (n *Node) Get(key string) *Node {
	if n != nil {
		for _, pair := range n.Pairs {
			if pair.Key.Text == key {
				return pair.Value
			}
		}
	}
	return nil
}

// Keys lists a map's keys as written.
func (n *Node) Keys() []string {
	if n == nil {
		return nil
	}
	keys := make([]string, len(n.Pairs))
	for i, pair := range n.Pairs {
		keys[i] = pair.Key.Text
	}
	return keys
}

// With returns the map, which may be nil, with one entry set.
func (n *Node) With(pair Pair) *Node {
	out := Node{Pos: pair.Key.Pos, Shape: Map}
	if !n.IsNull() {
		out = *n
	}
	out.Pairs = append(xslices.Filter(out.Pairs, func(p Pair) bool { return p.Key.Text != pair.Key.Text }), pair)
	return &out
}

// AsList returns a list's items, nothing for null, and anything else as a list of one.
func (n *Node) AsList() []*Node {
	switch {
	case n.IsNull():
		return nil
	case n.Shape == List:
		return n.Items
	}
	return []*Node{n}
}

// IsNull reports a value that is absent, empty, ~ or null.
func (n *Node) IsNull() bool {
	return n == nil || n.Shape == Scalar && !n.Quoted && (n.Text == "" || n.Text == "~" || n.Text == "null")
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)

// IsNumber reports an unquoted, valid JSON number; 010 and 1_000 are text.
func (n *Node) IsNumber() bool {
	return n.Shape == Scalar && !n.Quoted && jsonNumber.MatchString(n.Text)
}

// IsBool reports an unquoted true or false.
func (n *Node) IsBool() bool {
	return n.Shape == Scalar && !n.Quoted && (n.Text == "true" || n.Text == "false")
}

// JSON writes the value with its keys sorted, so that reordering them changes nothing.
func (n *Node) JSON() string {
	var parts []string
	switch {
	case n.Shape == List:
		return "[" + strings.Join(xslices.Map(n.Items, (*Node).JSON), ",") + "]"
	case n.Shape == Map:
		for _, pair := range n.Pairs {
			parts = append(parts, Quote(pair.Key.Text)+":"+pair.Value.JSON())
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case n.IsNumber() || n.IsBool():
		return n.Text
	}
	return Quote(n.Text)
}

// String is a scalar's text, or else JSON.
func (n *Node) String() string {
	if n.Shape == Scalar {
		return n.Text
	}
	return n.JSON()
}

// Quote writes text as a JSON string.
func Quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string and a Builder cannot fail
	return strings.TrimSuffix(out.String(), "\n")
}

// Unknown stands for a value that only a run can give.
var Unknown = &Node{Pos: Pos{Origin: &Origin{}}, Quoted: true}

// HasUnknown reports whether a value is [Unknown], or holds it.
func (n *Node) HasUnknown() bool {
	return n == Unknown || n != nil && (slices.ContainsFunc(n.Items, (*Node).HasUnknown) ||
		slices.ContainsFunc(n.Pairs, func(p Pair) bool { return p.Value.HasUnknown() }))
}
