package graph

import (
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/schemas"
)

// expand makes a member's jobs, and sets its ports unless the stages below could make no sense of them.
func (s *scope) expand(m *member) {
	if s.points > MostJobs {
		return
	}
	e := s.sweepOut(m.spec)
	var ports map[string]*sweep
	switch uses := m.spec.Uses; {
	case m.spec.Run != nil:
		ports = e.commandJobs(m)
	case uses == nil:
	case s.Kind(uses.Text) != nil:
		ports = e.kindJobs(m, s.Kind(uses.Text))
	case source.IsPath(uses.Text) || slices.Contains(s.StudyNames(), uses.Text):
		ports = e.nest(m)
	default:
		hint := suggest.Hint(uses.Text, s.Names())
		if strings.HasSuffix(uses.Text, ".yaml") || strings.HasSuffix(uses.Text, ".yml") {
			hint = asPath(uses)
		} else if hint == "" {
			hint = "; fovea kinds lists them"
		}
		s.Add(uses.Pos, "there is no kind %q%s", uses.Text, hint)
	}
	if !e.broken {
		m.ports = ports
	}
}

// with returns a stage's parameters at a point, under any from --set.
func (e *expansion) with(at point) (*node.Node, bool) {
	with, ok := e.fill(e.stage.With, at)
	if !ok || !with.IsNull() && !e.Shaped(with, node.Map, "with") {
		return nil, false
	}
	for _, pair := range e.overrides[e.prefix+e.stage.Name.Text] {
		if e.stage.Run != nil && with.Get(pair.Key.Text) == nil {
			e.Add(pair.Key.Pos, "the stage %s has no %q in its with%s", e.stage.Name.Text, pair.Key.Text, suggest.HintOrList(pair.Key.Text, with.Keys()))
		}
		with = with.With(pair)
	}
	return with, true
}

// addJobs makes a job of each draft, for complete to finish, and returns the stage's ports.
func (e *expansion) addJobs(m *member, complete func(*Job, draft)) map[string]*sweep {
	ports := make(map[string]*sweep, len(m.stage.Ports))
	for _, port := range m.stage.Ports {
		ports[port] = &sweep{name: m.spec.Name.Text, rows: make([]row, 0, len(e.drafts))}
	}
	for _, axis := range e.drafts[0].point {
		if e.outer.on(axis.Axis) != nil {
			e.Add(m.spec.Name.Pos, "the stage %s has an axis %s, and so has %s, which uses this file; rename one", m.spec.Name.Text, axis.Axis, strings.TrimSuffix(e.prefix, "/"))
		}
	}
	for _, d := range e.drafts {
		at := d.point.with(e.outer)
		job := &Job{Index: len(e.graph.Jobs), Name: m.stage.Name + at.path(), Stage: m.stage, Labels: at.labels(), Policy: e.policy(d.point)}
		job.Inputs = connected(d.inputs, m.spec.Run != nil)
		complete(job, d)
		e.graph.Jobs = append(e.graph.Jobs, job)
		for i, output := range job.Outputs {
			ports[output.Port].rows = append(ports[output.Port].rows, row{d.point, []Source{{Job: job, Output: i}}})
		}
	}
	return ports
}

func connected(inputs []Input, keepEmptyLists bool) []Input {
	return slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return len(in.Sources) == 0 && (!in.Many || !keepEmptyLists) })
}

func (e *expansion) kindJobs(m *member, k *kind.Kind) map[string]*sweep {
	outputs := slices.SortedFunc(slices.Values(k.Outputs), func(a, b kind.Port) int { return strings.Compare(a.Name, b.Name) })
	var names []string
	var standard string
	for _, port := range k.Outputs {
		if names = append(names, port.Name); port.Default {
			standard = port.Name
		}
	}
	m.stage = e.describe(m, k.Name, names, standard)
	e.checkPorts(k.Inputs)
	var last *node.Node
	var values params.Values
	return e.addJobs(m, func(job *Job, d draft) {
		if with, ok := e.with(d.point); ok && (with != last || values.Texts == nil) {
			last, values = with, k.Decode(with, m.spec.Uses.Pos, e.Problems)
		}
		job.Kind, job.Params, job.With = k, values, last
		for i, in := range job.Inputs {
			job.Inputs[i].Table = slices.ContainsFunc(k.Inputs, func(p kind.Port) bool { return p.Name == in.Port && p.Contract != nil })
		}
		for _, port := range outputs {
			output := Output{Port: port.Name, Contract: port.Contract}
			if i := slices.IndexFunc(job.Inputs, func(in Input) bool { return in.Port == port.Like }); i >= 0 {
				if shared := job.Inputs[i].contract(); shared != nil {
					output.Contract = shared
				}
			}
			job.Outputs = append(job.Outputs, output)
		}
	})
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
	if s.Job == nil {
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
		if given[pair.Key.Text] = pair; !slices.Contains(names, pair.Key.Text) {
			meant[suggest.Nearest(pair.Key.Text, names)] = true
			e.Add(pair.Key.Pos, "%s has no input %q%s", uses.Text, pair.Key.Text, suggest.HintOrList(pair.Key.Text, names))
		}
	}
	for _, port := range ports {
		pair, wired := given[port.Name]
		if !wired && !port.Optional && !meant[port.Name] {
			e.Add(uses.Pos, "%s needs the input %q%s", uses.Text, port.Name, strings.TrimSuffix(": "+port.Doc, ": "))
		}
		var checked *Source
		for _, d := range e.drafts {
			i := slices.IndexFunc(d.inputs, func(in Input) bool { return in.Port == port.Name })
			switch {
			case i < 0:
			case len(d.inputs[i].Sources) == 0 && !port.Optional:
				e.Add(pair.Value.Pos, "%s needs the input %q, and nothing is connected here", uses.Text, port.Name)
			case len(d.inputs[i].Sources) > 0 && &d.inputs[i].Sources[0] != checked:
				checked = &d.inputs[i].Sources[0]
				e.checkContract(d.inputs[i], port.Contract, pair.Value.Pos)
			}
		}
	}
}
