package graph

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// A Command is a `run` stage at one point.
type Command struct {
	Script string
	// Dir is the folder of its pipeline file, whose layout the job's folder repeats.
	Dir    string
	Values []Value // sorted by name
	Environment
}

// A Value is an entry of `with`, or an axis.
type Value struct{ Name, Text, JSON string }

// An Environment is what a command is run in.
type Environment struct {
	Env            []string // NAME=VALUE, sorted
	PassEnv, Tools []string // sorted
	Shell          []string
}

// inherited is what the stage that uses a file hands down to the stages in it.
type inherited struct {
	Environment
	Policy
}

// environment lays the file's setting and then the stage's over what is inherited.
func (e *expansion) environment(at point) Environment {
	out := e.Environment
	union := func(a, b []string) []string {
		if len(b) == 0 {
			return a
		}
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	}
	for _, setting := range []spec.Setting{e.file.Setting, e.stage.Setting} {
		out.PassEnv, out.Tools = union(out.PassEnv, setting.PassEnv), union(out.Tools, setting.Tools)
		if setting.Shell != nil {
			out.Shell = setting.Shell
		}
		for _, pair := range setting.Env {
			if value, ok := e.fill(pair.Value, at); ok {
				others := xslices.Filter(out.Env, func(v string) bool { return !strings.HasPrefix(v, pair.Key.Text+"=") })
				out.Env = union(others, []string{pair.Key.Text + "=" + value.String()})
			}
		}
	}
	return out
}

func (e *expansion) commandJobs() map[string]*sweep {
	outputs := e.declaredOutputs()
	var names []string
	for _, output := range outputs {
		names = append(names, output.Port)
	}
	e.describe("", names, "")
	e.checkPlaces(outputs)
	isList := func(in Input, at point) bool {
		each, _ := e.eachPort(at)
		return in.Many && in.Port != each
	}
	return e.addJobs(isList, func(job *Job, d draft) {
		c := &Command{Script: e.stage.Run.Text, Dir: e.file.Origin.Dir, Environment: e.environment(d.point)}
		job.Command, job.Outputs = c, outputs
		for _, axis := range d.point {
			c.Values = append(c.Values, Value{axis.Axis, axis.value.String(), axis.value.JSON()})
		}
		with, _ := e.with(d.point)
		if with == node.Unknown {
			with = nil
		}
		var given []node.Pair
		for _, pair := range e.Pairs(with, "with") {
			spec.CheckName(pair.Key, "a parameter", e.Problems)
			if axis := d.point.on(pair.Key.Text); axis == nil || axis.value != pair.Value { // seed: $seed says nothing new
				c.Values = append(c.Values, Value{pair.Key.Text, pair.Value.String(), pair.Value.JSON()})
				given = append(given, pair)
			}
		}
		slices.SortFunc(c.Values, func(a, b Value) int { return strings.Compare(a.Name, b.Name) })
		e.checkClashes(c, d.point, given)
		e.planBatches(job, d.point)
	})
}

// checkClashes finds two things that would be one variable of the command.
func (e *expansion) checkClashes(c *Command, at point, with []node.Pair) {
	uses := map[string]string{}
	claim := func(name, what string, pos node.Pos) {
		if first, taken := uses[name]; taken {
			e.Add(pos, "%s is both %s and %s, and the command has one $%[1]s; rename one", name, first, what)
		} else {
			uses[name] = what
		}
	}
	for _, axis := range at {
		claim(axis.Axis, "an axis", e.name.Pos)
	}
	for i, pairs := range [][]node.Pair{e.stage.In, e.stage.Out, with} {
		for _, pair := range pairs {
			claim(pair.Key.Text, [...]string{"an input", "an output", "a parameter"}[i], pair.Key.Pos)
		}
	}
	for _, variable := range c.Env {
		name, _, _ := strings.Cut(variable, "=")
		claim(name, "in env", e.name.Pos)
	}
	for _, name := range c.PassEnv {
		claim(name, "in pass_env", e.name.Pos)
	}
}

// checkPlaces finds an output whose path in the job's folder is taken by one of the project's files.
func (e *expansion) checkPlaces(outputs []Output) {
	checked := map[source.Query]bool{}
	for _, d := range e.drafts {
		for _, in := range d.inputs {
			for _, s := range in.Sources {
				if s.Query == nil || checked[*s.Query] {
					continue
				}
				checked[*s.Query] = true
				found, _ := e.sources.Find(*s.Query) // which wiring has found already
				for _, pair := range e.stage.Out {
					path := outputs[slices.IndexFunc(outputs, func(o Output) bool { return o.Port == pair.Key.Text })].Path
					if path != "" && path != "." && found.Occupies(e.file.Origin.Dir, path) {
						e.Add(pair.Value.Pos, "the output %s would take the place of the input %s, at %s; give it another name",
							pair.Key, in.Port, path)
					}
				}
			}
		}
	}
}

// The names that Fovea keeps for itself in a job's folder.
const (
	InputsFolder = ".in"
	OwnFolder    = ".fovea"
)

func (e *expansion) declaredOutputs() (outputs []Output) {
	for _, pair := range e.stage.Out {
		output, path := Output{Port: pair.Key.Text}, pair.Value
		if path.Shape == node.Map {
			e.OnlyKeys(path, "an output", "path", "schema")
			output.Contract, path = e.contract(path.Get("schema")), path.Get("path")
		}
		if path.IsNull() || path.Shape != node.Scalar {
			e.Add(pair.Value.Pos, "the output %s needs the name of a file, or of a folder with a / at its end", output.Port)
			outputs = append(outputs, output)
			continue
		}
		output.Path, output.Folder = filepath.Clean(path.Text), strings.HasSuffix(path.Text, "/")
		first, _, _ := strings.Cut(output.Path, "/")
		clash := slices.IndexFunc(outputs, func(other Output) bool {
			a, b := strings.ToLower(other.Path)+"/", strings.ToLower(output.Path)+"/"
			return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
		})
		switch {
		case !filepath.IsLocal(output.Path) || output.Path == "." || strings.ContainsRune(output.Path, 0):
			e.Add(path.Pos, "the output %s must be inside the job's folder, and %q is not; give a plain name, such as model.bin or plots/",
				output.Port, path)
		case first == InputsFolder || first == OwnFolder:
			e.Add(path.Pos, "%s is Fovea's own, in a job's folder; give the output %s another name", first, output.Port)
		case strings.HasPrefix(path.Text, "$") || strings.Contains(path.Text, "${"):
			e.Add(path.Pos, "values are not filled in in out; each job has its own folder, so one name serves all")
		case clash >= 0:
			e.Add(path.Pos, "the outputs %s and %s overlap; give each its own place", outputs[clash].Port, output.Port)
		}
		outputs = append(outputs, output)
	}
	slices.SortFunc(outputs, func(a, b Output) int { return strings.Compare(a.Port, b.Port) })
	return outputs
}
