package artifact

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Setting is something that a job saw, beside its inputs. Sort is param, env, script, shell or tool.
type Setting struct{ Sort, Name, Value string }

// Settings reads a job's from its key. There are none if the store has lost its result.
func Settings(from *store.Store, job *history.Job) []Setting {
	result, _ := from.Result(job.Key)
	if result == nil {
		return nil
	}
	return settingsIn(from, result.Lines)
}

// Tried reads the settings that an unfinished job was given in its run.
func Tried(from *store.Store, job *history.Job) []Setting { return settingsIn(from, job.Tried) }

func settingsIn(from *store.Store, lines string) (settings []Setting) {
	for _, line := range key.Parse(lines) {
		var output content.Digest
		if text, err := strconv.Unquote(line.Value); err == nil && text != "" {
			line.Value = text
		}
		if line.Sort == "tool" && output.UnmarshalText([]byte(line.Value)) == nil {
			line.Value = "sha256 " + output.Short()
			if text := from.Note(output); text != nil { // which only a success stores
				line.Value = string(text)
			}
		}
		if slices.Contains([]string{"param", "env", "script", "shell", "tool"}, line.Sort) {
			settings = append(settings, Setting{line.Sort, line.Name, strings.TrimRight(line.Value, "\n")})
		}
	}
	return settings
}

// Unset reports a value that says nothing.
func (s Setting) Unset() bool { return slices.Contains([]string{"null", "[]", "{}", `""`}, s.Value) }

// Command starts each of a step's settings that is a line of a script.
const Command = "$ "

// stageSettings formats the settings of a stage's jobs, with the values of those that vary.
func (f Finder) stageSettings(jobs []*history.Job) (facts []string) {
	var all []Setting
	for _, job := range jobs {
		all = append(all, Settings(f.Store, job)...)
	}
	for _, group := range xslices.GroupBy(all, func(s Setting) string { return s.Sort + " " + s.Name }) {
		var values []string
		for _, s := range group {
			line, _, more := strings.Cut(s.Value, "\n")
			switch {
			case s.Sort == "script":
				values = append(values, s.Value)
			case more:
				values = append(values, key.Shorten(line+" …"))
			case !s.Unset():
				values = append(values, key.Shorten(s.Value))
			}
		}
		if len(values) == 0 {
			continue
		}
		s, text := group[0], strings.Join(xslices.Few(xslices.Unique(values), 5), " | ")
		switch s.Sort {
		case "param", "env":
			facts = append(facts, s.Name+"="+text)
		case "script":
			for _, line := range xslices.Few(strings.Split(text, "\n"), 5) {
				facts = append(facts, Command+line)
			}
		default:
			facts = append(facts, cmp.Or(s.Name, s.Sort)+": "+text)
		}
	}
	return facts
}
