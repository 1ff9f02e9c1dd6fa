package node

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Limits on one YAML text.
const (
	MostBytes = 16 << 20
	mostNodes = 4_000_000 // after aliases are expanded
	mostDepth = 64
)

// Parse reads one YAML document, and expands its aliases and merge keys. It
// returns nil if the text cannot be read at all.
func Parse(text []byte, origin *Origin, problems *Problems) *Node {
	start := Pos{origin, 1, 1}
	if len(text) > MostBytes {
		problems.Add(start, "the file is larger than %d MiB; move long lists to a table axis", MostBytes>>20)
		return nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, second yaml.Node
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return &Node{Pos: start}
	}
	if err == nil {
		err = decoder.Decode(&second)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		syntaxProblem(err, text, origin, problems)
		return nil
	}
	if err == nil && second.Content[0].ShortTag() != "!!null" {
		problems.Add(Pos{origin, second.Line, second.Column},
			"a second YAML document starts here; remove the --- line, or move the rest to another file")
	}
	c := converter{origin: origin, problems: problems, anchors: map[*yaml.Node]expansion{}}
	root := c.convert(document.Content[0], 0)
	if c.refused {
		return nil
	}
	return root
}

var unquotedVariable = regexp.MustCompile(`[\[{,][^"']*\$\{`)

func syntaxProblem(err error, text []byte, origin *Origin, problems *Problems) {
	var load *yaml.LoadError
	if !errors.As(err, &load) {
		problems.Add(Pos{origin, 1, 1}, "%v", err)
		return
	}
	pos := Pos{origin, load.Mark.Line, load.Mark.Column}
	if pos.Line == 0 {
		pos.Line, pos.Column = 1+bytes.Count(text[:min(load.Mark.Index, len(text))], []byte("\n")), 1
	}
	line := ""
	if lines := strings.Split(string(text), "\n"); pos.Line <= len(lines) {
		line = lines[pos.Line-1]
	}
	remedy := ""
	switch {
	case load.Stage == yaml.ReaderStage:
		remedy = "; save the file as UTF-8"
	case strings.HasPrefix(line, "```"):
		remedy = "; remove the ``` lines of Markdown"
	case bytes.ContainsRune(text, '\u00a0'):
		before, _, _ := bytes.Cut(text, []byte("\u00a0"))
		remedy = fmt.Sprintf("; line %d has a no-break space, as pasted text often does, which YAML does not take for a space",
			1+bytes.Count(before, []byte("\n")))
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		remedy = "; indent with spaces, not tabs"
	case unquotedVariable.MatchString(line):
		remedy = `; a value with braces needs quotes, as in "${name}.csv"`
	case strings.Contains(load.Message, "mapping values are not allowed"):
		remedy = `; check the indentation, and put a value that holds ": " in quotes or after |`
	case strings.Contains(line, "run:"):
		remedy = "; put a script that starts with a quote or a bracket on the next line, after run: |"
	}
	problems.Add(pos, "not valid YAML: %s%s", load.Message, remedy)
}

type converter struct {
	origin   *Origin
	problems *Problems
	anchors  map[*yaml.Node]expansion
	nodes    int
	refused  bool
}

// An expansion is an anchor's value, nil while it is being read, and how many nodes each alias of it stands for.
type expansion struct {
	value *Node
	nodes int
}

func (c *converter) convert(in *yaml.Node, depth int) *Node {
	out := &Node{Pos: Pos{c.origin, in.Line, in.Column}}
	before := c.nodes
	c.nodes++
	switch {
	case c.refused:
		return out
	case depth > mostDepth:
		return c.refuse(out, "values are nested more than %d deep", mostDepth)
	case in.Kind == yaml.AliasNode:
		anchor := c.anchors[in.Alias]
		if anchor.value == nil {
			return c.refuse(out, "the alias *%s is inside its own anchor", in.Value)
		}
		c.nodes += anchor.nodes
		if c.nodes > mostNodes {
			return c.refuse(out, "aliases expand to more than %d values", mostNodes)
		}
		return anchor.value
	case strings.HasPrefix(in.Tag, "!") && !strings.HasPrefix(in.Tag, "!!"):
		c.problems.Add(out.Pos, `YAML reads %s as a tag; put a value that starts with ! in quotes`, in.Tag)
	}
	switch in.Kind {
	case yaml.SequenceNode:
		out.Shape = List
		for _, item := range in.Content {
			out.Items = append(out.Items, c.convert(item, depth+1))
		}
	case yaml.MappingNode:
		out.Shape, out.Pairs = Map, c.pairs(in, depth)
	default:
		c.nodes += len(in.Value) / 64 // long text counts for more, since readers copy it at every alias
		out.Text = in.Value
		out.Quoted = in.Style&^(yaml.TaggedStyle|yaml.FlowStyle) != 0 || in.Style&yaml.TaggedStyle != 0 && in.Tag == "!!str"
	}
	if in.Anchor != "" {
		c.anchors[in] = expansion{out, c.nodes - before}
	}
	return out
}

func (c *converter) refuse(at *Node, format string, args ...any) *Node {
	c.problems.Add(at.Pos, format, args...)
	c.refused = true
	return at
}

// pairs lets explicit keys win over merged ones, and earlier merged maps over later.
func (c *converter) pairs(in *yaml.Node, depth int) []Pair {
	var own, merged []Pair
	seen := make(map[string]*Node, len(in.Content)/2)
	for i := 0; i < len(in.Content); i += 2 {
		key, value := c.convert(in.Content[i], depth+1), c.convert(in.Content[i+1], depth+1)
		first := seen[key.Text]
		switch {
		case c.refused:
		case key.Shape != Scalar:
			c.problems.Add(key.Pos, "a key must be a name; a value with braces needs quotes")
		case first != nil:
			c.problems.Add(key.Pos, "%q is given twice; the first is on line %d", key.Text, first.Pos.Line)
		case key.Text == "<<" && !key.Quoted:
			for _, each := range value.AsList() {
				merged = append(merged, c.problems.Pairs(each, "what << merges")...)
			}
		default:
			seen[key.Text], own = key, append(own, Pair{key, value, comment(in.Content[i], in.Content[i+1])})
		}
	}
	var all []Pair
	for _, pair := range merged {
		if seen[pair.Key.Text] == nil {
			seen[pair.Key.Text], all = pair.Key, append(all, pair)
		}
	}
	return append(all, own...)
}

func comment(key, value *yaml.Node) string {
	return strings.TrimSpace(strings.ReplaceAll(cmp.Or(key.LineComment, value.LineComment, key.HeadComment), "#", ""))
}
