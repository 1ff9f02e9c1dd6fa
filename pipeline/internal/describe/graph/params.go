package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
)

// withParams gives a pipeline file, which may be nil, the params that it keeps in another.
func (b *builder) withParams(file *spec.File) *spec.File {
	if file == nil || file.ParamsFile == nil {
		return file
	}
	whole, faults := *file, b.Count()
	if found := b.findFile(file.ParamsFile, "params"); found != nil {
		if text, origin := b.readYAML(found, file.ParamsFile.Pos); origin != nil {
			whole.Params = spec.Params(node.Parse(text, origin, b.Problems), b.Problems)
		}
	}
	b.lacksParams = b.lacksParams || b.Count() > faults
	return &whole
}

// applySet returns the params that --set gives, and notes what it gives to stages. A stage comes before a param of its name,
// which params.NAME.FIELD reaches.
func (b *builder) applySet(root *spec.File, set []node.Pair) (given *node.Node) {
	defaults := &node.Node{Shape: node.Map, Pairs: root.Params}
	for _, pair := range set {
		name, rest, dotted := strings.Cut(pair.Key.Text, ".")
		isStage := slices.ContainsFunc(root.Stages, func(s *spec.Stage) bool { return s.Name.Text == name })
		if inner, fields, deeper := strings.Cut(rest, "."); name == "params" && deeper && defaults.Get(inner) != nil {
			name, rest, isStage = inner, fields, false
		}
		switch param := cmp.Or(given.Get(name), defaults.Get(name)); {
		case !dotted:
			given = given.With(pair)
		case isStage || param == nil:
			b.overrides[name] = append(b.overrides[name], node.Pair{Key: &node.Node{Pos: pair.Key.Pos, Text: rest}, Value: pair.Value})
		default:
			given = given.With(node.Pair{Key: &node.Node{Pos: pair.Key.Pos, Text: name}, Value: b.withField(param, name, rest, pair)})
		}
	}
	return given
}

// withField replaces a field, at any depth, of the map that is called name.
func (b *builder) withField(of *node.Node, name, fields string, set node.Pair) *node.Node {
	field, rest, deeper := strings.Cut(fields, ".")
	switch {
	case of.Shape != node.Map:
		b.Add(set.Key.Pos, "there is no stage %s, and the param %[1]s is %s, which has no field %q", name, of.Shape, field)
		return of
	case of.Get(field) == nil:
		b.Add(set.Key.Pos, "the param %s has no field %q%s", name, field, suggest.HintOrList(field, of.Keys()))
		return of
	}
	changed := *of
	changed.Pairs = slices.Clone(of.Pairs) // in their order, which a command may see
	at := slices.Index(of.Keys(), field)
	changed.Pairs[at].Value = set.Value
	if deeper {
		changed.Pairs[at].Value = b.withField(of.Get(field), name+"."+field, rest, set)
	}
	return &changed
}

// findKept reads the key keep.
func (s *scope) findKept() {
	var items []*node.Node
	for _, given := range s.file.Keep {
		value, err := spec.Substitute(given, variables{params: s.params})
		if err != nil {
			s.Add(err.Pos, "%v", err)
			return
		}
		items = append(items, flatten(value)...)
	}
	exclude := s.exclusions(items)
	for _, item := range items {
		if isExclusion(item) {
			continue
		}
		found := s.find(item, "an entry of keep", exclude)
		if found == nil {
			continue
		}
		if _, inside := s.sources.InProject(found.Root); !inside {
			s.Add(item.Pos, "%s is outside the project, so it has no place in a checkout; put a symbolic link to it in the project", item)
		}
		s.graph.Keep = append(s.graph.Keep, found.Query)
	}
}
