package graph

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// resolve returns a sweep for each entry of a port's value, and whether the
// port is a list. It reports false if one is unusable.
func (s *scope) resolve(value *node.Node) (sweeps []*sweep, many, ok bool) {
	items := flatten(value)
	exclude, paths := s.exclusions(items), 0
	many, ok = value.Shape == node.List, true
	for _, item := range items {
		var found *sweep
		switch {
		case isExclusion(item):
			continue
		case item.HasUnknown():
			paths++
			found = &sweep{rows: []row{{}}, unknown: true}
		case s.fedFiles[item.Text] != nil:
			found = s.fedFiles[item.Text]
		case item.Get("path") != nil || item.Get("link") != nil || source.IsPath(item.Text):
			paths++
			found = s.path(item, exclude)
		case item.Get("each") != nil:
			s.Add(item.Pos, "each goes round all of an input, as in {each: [A, B]}")
		case item.Shape == node.Map:
			found = s.gather(item)
		case strings.HasPrefix(item.Text, "inputs:"):
			found = s.ownInput(item)
		default:
			found = s.output(item)
		}
		ok = ok && found != nil
		if ok {
			sweeps = append(sweeps, found)
			many = many || found.many
		}
	}
	if ok && len(exclude) > 0 && paths == 0 {
		s.Add(value.Pos, `a "!PATTERN" leaves files out of the paths in its list, and this one has none`)
	}
	return sweeps, many, ok
}

// flatten lets a param that holds a list be one entry of another.
func flatten(value *node.Node) (items []*node.Node) {
	if value.Shape != node.List {
		return value.AsList()
	}
	for _, item := range value.Items {
		items = append(items, flatten(item)...)
	}
	return items
}

// path resolves PATH, or {path: PATH, link: BOOL}.
func (s *scope) path(item *node.Node, exclude []string) *sweep {
	before, link := s.Count(), false
	if item.Shape == node.Map {
		s.OnlyKeys(item, "a source", "path", "link")
		if given := item.Get("link"); given != nil {
			link, _ = s.Bool(given, "link")
		}
		if s.Count() == before && item.Get("path").IsNull() {
			s.Add(item.Pos, "write {path: ./PATH, link: true}")
		}
		item = item.Get("path")
	}
	if s.Count() > before {
		return nil
	}
	files := s.find(item, "a source", exclude)
	if files == nil {
		return nil
	}
	return &sweep{rows: []row{{sources: []Source{{Query: &files.Query, Link: link}}}}, many: files.Glob != ""}
}

func (s *scope) ownInput(item *node.Node) *sweep {
	name := strings.TrimPrefix(item.Text, "inputs:")
	var declared []string
	for _, input := range s.file.Inputs {
		declared = append(declared, input.Name.Text)
	}
	if !slices.Contains(declared, name) {
		s.Add(item.Pos, "%s declares no input %q%s", s.file.Origin.Name, name, suggest.HintOrList(name, declared))
		return nil
	}
	if in := inputAt(s.inputs, name); in != nil {
		return &sweep{rows: []row{{sources: in.Sources}}, many: in.Many, unknown: in.unknown}
	}
	if s.file.Inputs[slices.Index(declared, name)].Optional {
		return &sweep{rows: []row{{}}}
	}
	return nil // reported where the file is used
}

// output resolves SELECTOR[:PORT].
func (s *scope) output(item *node.Node) *sweep {
	if m := s.members[item.Text]; m != nil && m.ports != nil && len(m.stage.Ports) == 1 {
		return m.ports[m.stage.Ports[0]]
	}
	if known := s.sweeps[item.Text]; known != nil {
		return known
	}
	if selector, rest, _ := strings.Cut(item.Text, ":"); strings.Contains(rest, "/") {
		port, name, _ := strings.Cut(rest, "/")
		return s.memberOf(item, selector+":"+port, name)
	}
	r, err := ref.Parse(item.Text)
	outer, _, nested := strings.Cut(r.Stage, "/")
	switch {
	case err != nil:
		s.Add(item.Pos, "%v%s", err, asPath(item))
		return nil
	case s.members[outer] == nil:
		hint := cmp.Or(asPath(item), suggest.HintOrList(outer, slices.Sorted(maps.Keys(s.members))))
		s.Add(item.Pos, "there is no stage %q%s", r.Stage, hint)
		return nil
	case nested:
		hint := cmp.Or(asPath(item), "; write STAGE/AXIS=VALUE for a point, or STAGE:PORT for an output")
		s.Add(item.Pos, "%s is not a source%s", item, hint)
		return nil
	case r.Run != "":
		s.Add(item.Pos, "a stage reads from this run, not from @%s; in a value, write %%40 for @", r.Run)
		return nil
	}
	m := s.member(r.Stage, item.Pos)
	if m == nil {
		return nil
	}
	port, err := ref.ChoosePort(r.Stage, r.Port, m.stage.Ports, m.stage.Default)
	if err != nil {
		s.Add(item.Pos, "%v", err)
		return nil
	}
	found := m.ports[port]
	if len(r.Fixed) > 0 {
		found = found.fix(r.Fixed)
		if found == nil && m.ports[port].rows[0].point.has(empty) {
			s.Add(item.Pos, "%s has no jobs, since one of its axes has no points", r.Stage)
		} else if found == nil {
			_, err := ref.Pick(r, m.ports[port].rows, func(each row) (string, []ref.Label) { return r.Stage, each.point.labels() })
			s.Add(item.Pos, "%v", err)
		}
	}
	s.sweeps[item.Text] = found
	return found
}

// memberOf resolves SELECTOR:PORT/FILE.
func (s *scope) memberOf(item *node.Node, output, name string) *sweep {
	folders := s.output(&node.Node{Pos: item.Pos, Text: output})
	if folders == nil {
		return nil
	}
	files := *folders
	files.rows = xslices.Map(folders.rows, func(r row) row {
		return row{r.point, xslices.Map(r.sources, func(one Source) Source {
			one.Member, one.InParts = path.Clean(name), false
			return one
		})}
	})
	made := folders.rows[0].sources[0]
	switch {
	case !filepath.IsLocal(name) || strings.HasSuffix(name, "/"):
		s.Add(item.Pos, "%s must name one file in the folder %s", item, output)
	case made.Job != nil && made.Job.Command != nil && !made.Job.Outputs[made.Output].Folder && !made.InParts:
		s.Add(item.Pos, "%s is a file, so it has no %s", output, name)
	default:
		s.sweeps[item.Text] = &files
	}
	return s.sweeps[item.Text]
}

func (s *scope) gather(item *node.Node) *sweep {
	name := item.JSON()
	if known := s.sweeps[name]; known != nil {
		return known
	}
	before := s.Count()
	s.OnlyKeys(item, "a source", "gather", "over")
	selector := item.Get("gather")
	if s.Count() == before && (selector.IsNull() || selector.Shape != node.Scalar || source.IsPath(selector.Text)) {
		s.Add(item.Pos, "write {gather: STAGE}, with one stage")
	}
	if s.Count() > before {
		return nil
	}
	swept := s.output(selector)
	if swept == nil {
		return nil
	}
	over := swept.axes()
	if given := item.Get("over"); given != nil {
		over = nil
		for _, axis := range given.AsList() {
			over = append(over, axis.Text)
			if !slices.Contains(swept.axes(), axis.Text) {
				s.Add(axis.Pos, "%s has no axis %q to gather over%s", selector, axis, suggest.HintOrList(axis.Text, swept.axes()))
				return nil
			}
		}
	}
	s.sweeps[name] = swept.gather(over)
	return s.sweeps[name]
}
