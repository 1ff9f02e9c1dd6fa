package spec

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
)

// Variables are the params and axes that $name can mean.
type Variables interface {
	// Lookup returns nil for an unknown name. The label, if any, stands for a record inside a string.
	Lookup(name string) (value *node.Node, label string)
	Names() []string
}

// A ValueError is a $name that cannot be filled in.
type ValueError struct {
	Pos node.Pos
	// Unknown is the name, if the trouble is that nothing has it.
	Unknown string
	error
}

func errorAt(pos node.Pos, format string, args ...any) *ValueError {
	return &ValueError{Pos: pos, error: fmt.Errorf(format, args...)}
}

// Substitute fills in $name, ${name} and $$. What it puts in is not looked at
// again. A value without them is returned itself.
func Substitute(n *node.Node, vars Variables) (*node.Node, *ValueError) {
	if n == nil || n.Shape == node.Scalar && !strings.Contains(n.Text, "$") {
		return n, nil
	}
	if n.Shape == node.Scalar {
		if path, whole := strings.CutPrefix(n.Text, "$"); whole && isFieldPath(path) {
			value, _, err := follow(path, n.Pos, vars)
			return value, err
		}
		return interpolate(n, vars)
	}
	out := n
	detach := func() {
		if out == n {
			out = &node.Node{Pos: n.Pos, Shape: n.Shape, Items: slices.Clone(n.Items), Pairs: slices.Clone(n.Pairs)}
		}
	}
	for i, item := range n.Items {
		value, err := Substitute(item, vars)
		if err != nil {
			return nil, err
		}
		if value != item {
			detach()
			out.Items[i] = value
		}
	}
	for i, pair := range n.Pairs {
		value, err := Substitute(pair.Value, vars)
		if err != nil {
			return nil, err
		}
		if value != pair.Value {
			detach()
			out.Pairs[i].Value = value
		}
	}
	return out, nil
}

func isFieldPath(path string) bool {
	name, fields, dotted := strings.Cut(path, ".")
	return IsName(name) && (!dotted || fields != "" && !strings.ContainsAny(fields, " /$:"))
}

func follow(path string, pos node.Pos, vars Variables) (*node.Node, string, *ValueError) {
	name, fields, dotted := strings.Cut(path, ".")
	value, label := vars.Lookup(name)
	if value == nil {
		hint := suggest.HintOrList(name, vars.Names())
		if !strings.Contains(hint, "did you mean") {
			hint += "; write $$ for a plain dollar"
		}
		return nil, "", &ValueError{pos, name, fmt.Errorf("there is no param or axis %q%s", name, hint)}
	}
	for dotted && value != node.Unknown {
		var field string
		field, fields, dotted = strings.Cut(fields, ".")
		if value.Shape != node.Map {
			return nil, "", errorAt(pos, `$%s is %s, which has no field %q; to add text to it, write "${%[1]s}.%[3]s"`,
				name, value.Shape, field)
		}
		if value.Get(field) == nil {
			at := strings.TrimSuffix(name+" at "+label, " at ")
			return nil, "", errorAt(pos, "$%s has no field %q%s", at, field, suggest.HintOrList(field, value.Keys()))
		}
		name, value, label = name+"."+field, value.Get(field), ""
	}
	return value, label, nil
}

// mostTextBytes stops pipelines that double a string at each level of nesting.
const mostTextBytes = 1 << 20

func interpolate(n *node.Node, vars Variables) (*node.Node, *ValueError) {
	out := &node.Node{Pos: n.Pos, Quoted: true}
	var text strings.Builder
	for rest := n.Text; ; {
		before, after, more := strings.Cut(rest, "$")
		rest = after
		text.WriteString(before)
		if text.Len() > max(mostTextBytes, len(n.Text)) {
			return nil, errorAt(n.Pos, "the value grows past 1 MiB; put it in a file")
		}
		switch {
		case !more:
			out.Text = text.String()
			return out, nil
		case strings.HasPrefix(rest, "{"):
			path, after, closed := strings.Cut(rest[1:], "}")
			if !closed {
				return nil, errorAt(n.Pos, "${ is not closed; write $$ for a plain dollar")
			}
			value, label, err := follow(path, n.Pos, vars)
			if err != nil || value == node.Unknown {
				return value, err
			}
			if value.Shape == node.Scalar {
				label = value.Text
			} else if label == "" {
				return nil, errorAt(n.Pos, "${%s} is %s, which cannot go inside text", path, value.Shape)
			}
			if text.Len() == 0 && value.Shape == node.Scalar && (strings.HasPrefix(label, ".") || strings.HasPrefix(label, "/")) {
				out.Pos = value.Pos // a path is relative to where its start was written
			}
			text.WriteString(label)
			rest = after
		default:
			name := rest[:NameLength(rest)]
			if value, _ := vars.Lookup(name); value != nil {
				return nil, errorAt(n.Pos, "inside text, write ${%s} for the value, or $$%[1]s for the letters", name)
			}
			text.WriteByte('$')
			rest = strings.TrimPrefix(rest, "$")
		}
	}
}

// ParseSet reads the argument of --set, whose paths are relative to dir.
func ParseSet(text, dir string, problems *node.Problems) (node.Pair, bool) {
	key, value, ok := strings.Cut(text, "=")
	pos := node.Pos{Origin: &node.Origin{Name: "--set " + key, Dir: dir}}
	if !ok {
		problems.Add(pos, "write KEY=VALUE, where KEY is a param or STAGE.PARAM")
		return node.Pair{}, false
	}
	if !utf8.ValidString(value) {
		problems.Add(pos, "the value is not UTF-8 text")
		return node.Pair{}, false
	}
	pair := node.Pair{Key: &node.Node{Pos: pos, Text: key}, Value: &node.Node{Pos: pos, Text: value, Quoted: value == ""}}
	if strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{") {
		pair.Value = node.Parse([]byte(value), pos.Origin, problems)
	}
	return pair, pair.Value != nil
}
