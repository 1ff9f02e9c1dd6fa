package artifact

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/schemas"
)

// runValues are what could tell a run from others, by the name of its column.
type runValues struct {
	history.Header
	vouched string
	params  map[string]string
	// stages has the settings of the stages on the way to an artifact, and sources the digests of their paths.
	stages, sources map[string]string
}

func (f Finder) valuesOf(run *history.Run, targets []*history.Job) runValues {
	v := runValues{Header: run.Header, params: Fields(run.Params), stages: map[string]string{}, sources: map[string]string{}}
	own := func(job *history.Job) bool { return !run.Inherited(job) }
	jobs := xslices.Filter(Above(run, xslices.Filter(targets, own)), own)
	for name, texts := range stageValues(jobs, f.settingsOf) {
		addFields(v.stages, name, strings.Join(texts, " | "))
	}
	for _, job := range jobs {
		for _, in := range job.Inputs {
			if source.IsPath(in.From) {
				v.sources[strings.TrimPrefix(in.From, "./")] = brief(in.Digest)
			}
		}
		v.vouched = cmp.Or(v.vouched, job.Vouched)
	}
	return v
}

func brief(digest content.Digest) string { return digest.String()[:7] }

// settingsOf reads a result once for all the runs that have it.
func (f Finder) settingsOf(job *history.Job) []Setting {
	if _, known := f.settings[job.Key]; !known {
		f.settings[job.Key] = Settings(f.Store, job)
	}
	return f.settings[job.Key]
}

// Fields gives each field of a param that is a map a name of its own, as --set does.
func Fields(params map[string]string) map[string]string {
	fields := map[string]string{}
	for name, text := range params {
		addFields(fields, name, text)
	}
	return fields
}

func addFields(values map[string]string, name, text string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &fields) != nil || len(fields) == 0 {
		values[name] = text
	}
	for field, value := range fields {
		text := string(value)
		_ = json.Unmarshal(value, &text) // what is no string stays JSON
		addFields(values, name+"."+field, text)
	}
}

// Above lists some jobs, and all that they read from.
func Above(run *history.Run, targets []*history.Job) []*history.Job {
	jobs, seen := slices.Clone(targets), map[string]bool{}
	for i := 0; i < len(jobs); i++ {
		for _, in := range jobs[i].Inputs {
			name, _, _ := strings.Cut(in.From, ":")
			if maker := run.Job(name); maker != nil && !seen[name] {
				seen[name], jobs = true, append(jobs, maker)
			}
		}
	}
	return jobs
}

// stageValues lists the values that each stage's jobs have for STAGE.PARAM, other than their axes. A script or a tool's output is a digest.
func stageValues(jobs []*history.Job, settingsOf func(*history.Job) []Setting) map[string][]string {
	values := map[string][]string{}
	for _, job := range jobs {
		for _, s := range settingsOf(job) {
			name := job.Stage + "." + s.Name
			switch {
			case s.Sort == "script":
				name, s.Value = job.Stage+" (run)", brief(content.Of([]byte(s.Value)))
			case s.Sort == "tool":
				name, s.Value = "("+s.Name+")", brief(content.Of([]byte(s.Value)))
			case s.Sort != "param":
				name = job.Stage + " (" + cmp.Or(s.Name, s.Sort) + ")"
			}
			isAxis := slices.ContainsFunc(job.Labels, func(l ref.Label) bool { return l.Axis == s.Name })
			if !isAxis && !slices.Contains(values[name], s.Value) {
				values[name] = append(values[name], s.Value)
			}
		}
	}
	return values
}

// differing has a row for each run: @run, @tag, @vouched, and the values that are not the same in all.
func differing(runs []runValues) *schemas.Table {
	table := schemas.NewTable(schemas.NewColumn(RunAxis, xslices.Map(runs, func(v runValues) int { return v.ID })))
	if tags := xslices.Map(runs, func(v runValues) string { return v.Tag }); slices.Max(tags) != "" {
		table = table.With(schemas.NewColumn("@tag", tags))
	}
	if marks := xslices.Map(runs, func(v runValues) string { return v.vouched }); slices.Max(marks) != "" {
		table = table.With(schemas.NewColumn("@vouched", marks))
	}
	var params [][]string
	for name, texts := range byName(runs, func(v runValues) map[string]string { return v.params }) {
		if len(xslices.Unique(texts)) > 1 {
			table, params = table.With(typed(name, texts)), append(params, texts)
		}
	}
	// What is only in some of the runs follows from another difference, or its result has been collected.
	varies := func(texts []string) bool {
		return len(xslices.Unique(xslices.Filter(texts, func(text string) bool { return text != "" }))) > 1
	}
	for name, texts := range byName(runs, func(v runValues) map[string]string { return v.stages }) {
		passedOn := func(param []string) bool { return slices.EqualFunc(texts, param, sameValue) }
		if varies(texts) && !slices.ContainsFunc(params, passedOn) && !table.Has(name) {
			table = table.With(typed(name, texts))
		}
	}
	for name, digests := range byName(runs, func(v runValues) map[string]string { return v.sources }) {
		if varies(digests) && !table.Has(name) {
			table = table.With(schemas.NewColumn(name, digests))
		}
	}
	return table
}

// sameValue allows for a stage's that is not known, or is spelt anew, as 1e-3 is.
func sameValue(ofStage, ofParam string) bool {
	x, xErr := strconv.ParseFloat(strings.Trim(ofStage, "[]"), 64)
	y, yErr := strconv.ParseFloat(ofParam, 64)
	return ofStage == "" || ofStage == ofParam || xErr == nil && yErr == nil && x == y
}

// byName yields, in order, each name that any run has, with the text of every run.
func byName(runs []runValues, of func(runValues) map[string]string) iter.Seq2[string, []string] {
	all := map[string]string{}
	for _, v := range runs {
		maps.Copy(all, of(v))
	}
	return func(yield func(string, []string) bool) {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if !yield(name, xslices.Map(runs, func(v runValues) string { return of(v)[name] })) {
				return
			}
		}
	}
}

// typed gives numbers a column of numbers, so that they sort as such. A digest, whose name has brackets, stays text.
func typed(name string, texts []string) schemas.Column {
	column, err := schemas.ParseColumn(name, texts, "")
	isText := func(text string) bool { return text != "" && !json.Valid([]byte(text)) }
	if err != nil || !schemas.Holds[float64](column) || strings.Contains(name, "(") || slices.ContainsFunc(texts, isText) {
		return schemas.NewColumn(name, texts)
	}
	return column
}
