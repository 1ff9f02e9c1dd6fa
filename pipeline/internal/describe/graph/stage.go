package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/schemas"
)

// expand makes a member's jobs, and sets its ports unless its axes are in error.
func (s *scope) expand(m *member) {
	if s.overflow != nil {
		return
	}
	e := s.expandAxes(m.spec)
	if s.overflow != nil {
		return
	}
	var ports map[string]*sweep
	switch uses := m.spec.Uses; {
	case m.spec.Run != nil:
		ports = e.commandJobs()
	case uses == nil:
	case s.Kind(uses.Text) != nil:
		ports = e.kindJobs(s.Kind(uses.Text))
	case source.IsPath(uses.Text) || slices.Contains(s.StudyNames(), uses.Text):
		ports = e.nest(uses)
	default:
		hint := suggest.Hint(uses.Text, s.Names())
		if strings.HasSuffix(uses.Text, ".yaml") || strings.HasSuffix(uses.Text, ".yml") {
			hint = asPath(uses)
		} else if hint == "" {
			hint = "; fovea kinds lists them"
		}
		s.Add(uses.Pos, "there is no kind %q%s", uses, hint)
	}
	if !e.broken {
		m.stage, m.ports = e.built, ports
	}
}

// describe adds the stage to the graph once, however often its file is expanded.
func (e *expansion) describe(uses string, ports []string, defaultPort string) {
	name := e.prefix + e.name.Text
	e.built = e.stages[name]
	if e.built == nil {
		e.built = &Stage{Name: name, Uses: uses, Doc: e.stage.Doc, Ports: ports, Default: defaultPort}
		e.stages[name] = e.built
		e.graph.Stages = append(e.graph.Stages, e.built)
	}
}

// with returns a stage's parameters at a point, under any from --set. They may hold [node.Unknown].
func (e *expansion) with(at point) (*node.Node, bool) {
	with, ok := e.substitute(e.stage.With, at)
	if with == node.Unknown {
		return with, true
	}
	if !ok || !with.IsNull() && !e.Shaped(with, node.Map, "with") {
		return nil, false
	}
	for _, pair := range e.overrides[e.prefix+e.name.Text] {
		if e.stage.Run != nil && with.Get(pair.Key.Text) == nil {
			e.Add(pair.Key.Pos, "the stage %s has no %q in its with%s", e.name, pair.Key, suggest.HintOrList(pair.Key.Text, with.Keys()))
		}
		with = with.With(pair)
	}
	return with, true
}

// addJobs makes a job of each draft, for complete to finish, and returns the stage's ports.
func (e *expansion) addJobs(mayBeEmpty func(Input, point) bool, complete func(*Job, draft)) map[string]*sweep {
	ports := map[string]*sweep{}
	for _, port := range e.built.Ports {
		ports[port] = &sweep{name: e.name.Text, rows: make([]row, 0, len(e.drafts))}
	}
	for _, axis := range e.drafts[0].point {
		if e.outer.on(axis.Axis) != nil {
			e.Add(e.name.Pos, "the stage %s has an axis %s, and so has %s, which uses this file; rename one",
				e.name, axis.Axis, strings.TrimSuffix(e.prefix, "/"))
		}
	}
	shares, started := e.sharesOneJob(), false
	for _, d := range e.drafts {
		if shares && started {
			for _, port := range ports {
				if len(port.rows) > 0 { // or else it is one that only other parameters give
					port.rows = append(port.rows, row{d.point, port.rows[0].sources})
				}
			}
			continue
		}
		at := d.point.with(e.outer)
		inputs, fed := withoutAbsent(d.inputs, func(in Input) bool { return mayBeEmpty(in, d.point) })
		if !fed || at.has(empty) {
			for _, port := range ports {
				port.rows = append(port.rows, row{d.point, []Source{{absent: true}}})
			}
			continue
		}
		job := &Job{Index: len(e.graph.Jobs), Name: e.built.Name + at.path(), Stage: e.built, Labels: at.labels()}
		job.Policy, job.Feeds, job.Pending = e.policy(d.point), at.feeds(), at.has(pending)
		job.Inputs = connected(inputs, e.stage.Run != nil)
		complete(job, d)
		started = true
		if !e.counting {
			e.graph.Jobs = append(e.graph.Jobs, job)
		}
		for i, output := range job.Outputs {
			if ports[output.Port] == nil { // one that only some parameters give
				ports[output.Port] = &sweep{name: e.name.Text}
				e.built.Ports = append(e.built.Ports, output.Port)
			}
			made := Source{Job: job, Output: i, InParts: output.InParts}
			ports[output.Port].rows = append(ports[output.Port].rows, row{d.point, []Source{made}})
		}
	}
	return ports
}

func connected(inputs []Input, keepEmptyLists bool) []Input {
	return xslices.Filter(inputs, func(in Input) bool {
		return len(in.Sources) > 0 || (in.Many || in.unknown) && keepEmptyLists
	})
}

func (e *expansion) kindJobs(k *kind.Kind) map[string]*sweep {
	outputs := slices.SortedFunc(slices.Values(k.Outputs), func(a, b kind.Port) int { return strings.Compare(a.Name, b.Name) })
	var names []string
	var defaultPort string
	for _, port := range k.Outputs {
		if port.When == "" {
			names = append(names, port.Name)
		}
		if port.Default {
			defaultPort = port.Name
		}
	}
	e.describe(k.Name, names, defaultPort)
	e.checkPorts(k.Inputs)
	var last *node.Node
	var values params.Values
	optional := func(in Input, _ point) bool {
		return slices.ContainsFunc(k.Inputs, func(p kind.Port) bool { return p.Name == in.Port && p.Optional })
	}
	return e.addJobs(optional, func(job *Job, d draft) {
		with, ok := e.with(d.point)
		if ok && !e.isUnknown(with, d.point) && (with != last || values.Texts == nil) {
			last, values = with, k.Decode(with, e.stage.Uses.Pos, e.Problems)
		}
		job.Kind, job.Params, job.With = k, values, last
		for i, in := range job.Inputs {
			job.Inputs[i].Table = slices.ContainsFunc(k.Inputs, func(p kind.Port) bool { return p.Name == in.Port && p.Contract != nil })
		}
		for _, port := range outputs {
			if e.Count() == 0 && !k.Writes(port, values) {
				continue
			}
			output := Output{Port: port.Name, Contract: port.Contract}
			if like := inputAt(job.Inputs, port.Like); like != nil {
				output.Contract = cmp.Or(like.contract(), port.Contract)
			}
			job.Outputs = append(job.Outputs, output)
		}
		e.eachPort(d.point)
		e.planKindParts(job, d.point, values.Texts != nil && e.Count() == 0)
	})
}

// inputAt returns what is wired to a port, or nil.
func inputAt(inputs []Input, port string) *Input {
	for i := range inputs {
		if inputs[i].Port == port {
			return &inputs[i]
		}
	}
	return nil
}

// contract returns the one that all the sources have, or nil.
func (in Input) contract() (shared *schemas.Contract) {
	for _, source := range in.Sources {
		c := source.contract()
		if c == nil || shared != nil && shared.Name != c.Name {
			return nil
		}
		shared = c
	}
	return shared
}

func (s Source) contract() *schemas.Contract {
	if s.Job == nil || s.Member != "" {
		return nil
	}
	return s.Job.Outputs[s.Output].Contract
}

// checkPorts compares the stage's `in` with the ports of what it uses.
func (e *expansion) checkPorts(ports []kind.Port) {
	uses := e.stage.Uses
	var names []string
	for _, port := range ports {
		names = append(names, port.Name)
	}
	given, meant := map[string]node.Pair{}, map[string]bool{}
	for _, pair := range e.stage.In {
		name := pair.Key.Text
		given[name] = pair
		if !slices.Contains(names, name) {
			meant[suggest.Nearest(name, names)] = true
			e.Add(pair.Key.Pos, "%s has no input %q%s", uses, name, suggest.HintOrList(name, names))
		}
	}
	for _, port := range ports {
		pair, wired := given[port.Name]
		if !wired && !port.Optional && !meant[port.Name] {
			e.Add(uses.Pos, "%s needs the input %q%s", uses, port.Name, strings.TrimSuffix(": "+port.Doc, ": "))
		}
		var checked *Source
		for _, d := range e.drafts {
			in := inputAt(d.inputs, port.Name)
			switch {
			case in == nil || in.unknown:
			case len(in.Sources) == 0 && !port.Optional:
				e.Add(pair.Value.Pos, "%s needs the input %q, and nothing is connected here", uses, port.Name)
			case len(in.Sources) > 0 && &in.Sources[0] != checked:
				checked = &in.Sources[0]
				e.checkContract(*in, port.Contract, pair.Value.Pos)
			}
		}
	}
}
