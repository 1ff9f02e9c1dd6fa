package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
)

// A scope is a pipeline file at one point of the stage that uses it.
type scope struct {
	*builder
	file   *spec.File
	parent *scope
	prefix string
	outer  point
	params map[string]*node.Node
	inputs []Input
	inherited

	members map[string]*member
	trail   []string // the stages being expanded, to show a cycle
	sweeps  map[string]*sweep
}

// A member is a stage of a scope.
type member struct {
	spec            *spec.Stage
	stage           *Stage
	started, broken bool
	ports           map[string]*sweep // nil until it is expanded
}

// bindParams sets the file's params. usedAt is nil for the root file.
func (s *scope) bindParams(given, usedAt *node.Node) bool {
	s.params = map[string]*node.Node{}
	for _, pair := range s.file.Params {
		s.params[pair.Key.Text] = pair.Value
	}
	for _, pair := range s.file.Params {
		for name := range s.params {
			if text := pair.Value.Text; strings.Contains(text, "$") && (text == "$"+name || strings.Contains(text, "${"+name+"}")) {
				s.Add(pair.Value.Pos, "values are not filled in in params, so this would stay as the letters; "+
					"write $%s where the param %s is used", name, pair.Key)
			}
		}
	}
	if given == node.Unknown {
		for name := range s.params {
			s.params[name] = given
		}
		return true
	}
	meant := map[string]bool{}
	for _, pair := range s.Pairs(given, "with") {
		if key := pair.Key.Text; s.params[key] != nil {
			s.params[key] = pair.Value
		} else {
			known := slices.Sorted(maps.Keys(s.params))
			meant[suggest.Nearest(key, known)] = true
			s.Add(pair.Key.Pos, "%s has no param %q%s", s.file.Origin.Name, key, suggest.HintOrList(key, known))
		}
	}
	complete := true
	for _, pair := range s.file.Params {
		name := pair.Key.Text
		if !pair.Value.IsNull() || given.Get(name) != nil {
			continue
		}
		complete = false
		if meant[name] { // it was misspelt, which has been reported
			continue
		}
		if usedAt == nil {
			s.Add(pair.Key.Pos, "the param %s needs a value; write it here, or add --set %[1]s=VALUE", name)
		} else {
			s.Add(usedAt.Pos, "%s needs the param %q in with", s.file.Origin.Name, name)
		}
	}
	return complete
}

func (s *scope) expandAll() {
	s.members, s.sweeps = make(map[string]*member, len(s.file.Stages)), map[string]*sweep{}
	for _, stage := range s.file.Stages {
		s.members[stage.Name.Text] = &member{spec: stage}
	}
	for _, stage := range s.file.Stages {
		s.member(stage.Name.Text, stage.Name.Pos)
	}
}

// member expands a stage when it is first named. It returns nil if the stage
// is unusable, for a reason that has been reported.
func (s *scope) member(name string, namedAt node.Pos) *member {
	m := s.members[name]
	switch {
	case m.broken:
	case m.ports != nil:
		return m
	case m.started:
		cycle := append(slices.Clone(s.trail[slices.Index(s.trail, name):]), name)
		s.Add(namedAt, "these stages form a cycle, each reading from the next: %s", strings.Join(cycle, " -> "))
	default:
		m.started, s.trail = true, append(s.trail, name)
		s.expand(m)
		s.trail = s.trail[:len(s.trail)-1]
		m.broken = m.ports == nil
		if !m.broken {
			return m
		}
	}
	return nil
}

// variables are a scope's params under a point's axes.
type variables struct {
	params map[string]*node.Node
	point  point
}

func (v variables) Lookup(name string) (*node.Node, string) {
	if c := v.point.on(name); c != nil {
		return c.value, c.Text
	}
	return v.params[name], ""
}

func (v variables) Names() []string {
	return append(v.point.axes(), slices.Sorted(maps.Keys(v.params))...)
}
