package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// nest expands the file that a stage uses, once at each of the stage's points.
func (e *expansion) nest(uses *node.Node) map[string]*sweep {
	file := e.load(uses)
	if file == nil || !e.mayEnter(file, uses.Pos) {
		return nil
	}
	var inputs []kind.Port
	for _, in := range file.Inputs {
		inputs = append(inputs, kind.Port{Name: in.Name.Text, Doc: in.Doc, Contract: e.contract(in.Schema), Optional: in.Optional})
	}
	e.checkPorts(inputs)
	e.eachPort(e.drafts[0].point)
	if e.stage.Parts != nil {
		e.Add(e.stage.Parts.Pos, "parts is for a kind or a command; those in %s have parts if their inputs do", uses)
	}
	name := e.prefix + e.name.Text
	ports, aliases := map[string]*sweep{}, map[string]string{}
	var names []string
	for _, output := range file.Outputs {
		port := output.Key.Text
		names = append(names, port)
		ports[port] = &sweep{name: e.name.Text}
		aliases[port] = name + "/" + output.Value.Text
	}
	e.describe(uses.Text, names, "")
	e.built.Aliases, e.built.Doc = aliases, cmp.Or(e.built.Doc, file.Doc)
	for _, d := range e.drafts {
		before := e.Count()
		with, ok := e.with(d.point)
		inner := &scope{
			builder: e.builder, file: file, parent: e.scope, prefix: name + "/", outer: d.point.with(e.outer),
			inputs: connected(d.inputs, true), inherited: inherited{e.environment(d.point), e.policy(d.point)},
		}
		if len(inner.outer) < len(d.point)+len(e.outer) {
			e.Add(e.name.Pos, "the stage %s shares an axis with %s, which uses this file; rename it",
				e.name, strings.TrimSuffix(e.prefix, "/"))
		}
		if !ok || !inner.bindParams(with, uses) {
			return nil
		}
		inner.expandAll()
		for _, output := range file.Outputs {
			if !inner.export(output.Value, d.point, ports[output.Key.Text]) {
				return nil
			}
		}
		if e.Count() > before {
			return nil // every other point would repeat the problem
		}
	}
	for _, port := range ports {
		slices.SortStableFunc(port.rows, func(a, b row) int { return a.point.compare(b.point) })
	}
	return ports
}

// export adds one of the file's outputs, at a point of the stage that uses it, to that stage's port.
func (s *scope) export(selector *node.Node, at point, port *sweep) bool {
	if selector.Shape != node.Scalar || source.IsPath(selector.Text) || strings.HasPrefix(selector.Text, "inputs:") {
		s.Add(selector.Pos, "an output must be STAGE or STAGE:PORT, of a stage in this file")
		return false
	}
	inner := s.output(selector)
	if inner == nil {
		return false
	}
	for _, r := range inner.rows {
		port.rows = append(port.rows, row{r.point.with(at), r.sources})
	}
	first, last := port.axes(), port.rows[len(port.rows)-1].point.axes()
	if !slices.Equal(first, last) {
		s.Add(selector.Pos, "this output has the axes %v at one point and %v at another; gather those that differ", first, last)
		return false
	}
	return true
}

func (s *scope) mayEnter(file *spec.File, pos node.Pos) bool {
	chain := []string{file.Origin.Name}
	for at := s; at != nil; at = at.parent {
		chain = slices.Insert(chain, 0, at.file.Origin.Name)
		if *at.file.Origin == *file.Origin {
			s.Add(pos, "these files form a cycle, each using the next: %s", strings.Join(chain, " -> "))
			return false
		}
	}
	if len(chain) > MostNesting {
		s.Add(pos, "pipeline files are nested more than %d deep", MostNesting)
	}
	return len(chain) <= MostNesting
}

// load reads a study or a file, once. It returns nil if that fails.
func (b *builder) load(uses *node.Node) *spec.File {
	if !source.IsPath(uses.Text) {
		if b.files[uses.Text] == nil {
			b.files[uses.Text] = b.Study(uses.Text, b.Problems)
		}
		return b.files[uses.Text]
	}
	found := b.findFile(uses, "uses")
	if found == nil {
		return nil
	}
	if _, read := b.files[found.Root]; !read {
		if text, origin := b.readYAML(found, uses.Pos); origin != nil {
			b.files[found.Root] = b.withParams(spec.Parse(text, origin, b.Problems))
		}
	}
	return b.files[found.Root]
}
