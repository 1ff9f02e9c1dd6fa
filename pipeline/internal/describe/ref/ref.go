// Package ref spells the names of jobs, and reads the selectors that pick them.
package ref

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/schemas"
)

// Encode percent-encodes a value, so that it is one safe element of a path.
func Encode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// A Label is a job's place on one axis.
type Label struct {
	Axis string `json:"axis"`
	Text string `json:"text"`
	// Type is that of the axis's column in a gather: int64, float64, bool or string.
	Type string `json:"type"`
}

func (l Label) String() string { return l.Axis + "=" + Encode(l.Text) }

// Columns is the one row that a gather puts in front of a point's table, or nil for no labels.
func Columns(labels []Label) *schemas.Table {
	if len(labels) == 0 {
		return nil
	}
	columns := make([]schemas.Column, len(labels))
	for i, l := range labels {
		switch l.Type { // the type was chosen because every text of the axis parses as it
		case "int64":
			value, _ := strconv.Atoi(l.Text)
			columns[i] = schemas.NewColumn(l.Axis, []int{value})
		case "float64":
			value, _ := strconv.ParseFloat(l.Text, 64)
			columns[i] = schemas.NewColumn(l.Axis, []float64{value})
		case "bool":
			columns[i] = schemas.NewColumn(l.Axis, []bool{l.Text == "true"})
		default:
			columns[i] = schemas.NewColumn(l.Axis, []string{l.Text})
		}
	}
	return schemas.NewTable(columns...)
}

// A Ref is STAGE[/AXIS=VALUE...][:PORT][@RUN]. A nested stage is OUTER/INNER.
type Ref struct {
	Stage     string
	Fixed     []Label // without types
	Port, Run string
}

// Parse reads a reference. A value may be typed plainly unless it holds / : @ or %.
func Parse(text string) (Ref, error) {
	var r Ref
	rest, run, hasRun := strings.Cut(text, "@")
	rest, port, hasPort := strings.Cut(rest, ":")
	r.Port, r.Run = port, run
	if hasRun && run == "" || hasPort && port == "" || strings.ContainsAny(port, "/:") {
		return r, fmt.Errorf("%q is not of the form STAGE[/AXIS=VALUE...][:PORT]; in a value, write %%3A for : and %%40 for @", text)
	}
	for part := range strings.SplitSeq(strings.TrimSuffix(rest, "/"), "/") {
		axis, value, isAxis := strings.Cut(part, "=")
		switch {
		case axis == "" || isAxis && r.Stage == "":
			return r, fmt.Errorf("%q is not of the form STAGE[/AXIS=VALUE...][:PORT]", text)
		case !isAxis && len(r.Fixed) > 0:
			return r, fmt.Errorf("in %q, axes must come after the stage; in a value, write %%2F for /", text)
		case !isAxis:
			r.Stage = strings.TrimPrefix(r.Stage+"/"+part, "/")
		case r.Fixes(axis):
			return r, fmt.Errorf("%q fixes the axis %s twice", text, axis)
		default:
			if decoded, err := url.PathUnescape(value); err == nil {
				value = decoded
			}
			r.Fixed = append(r.Fixed, Label{Axis: axis, Text: value})
		}
	}
	return r, nil
}

// CutMember takes the FILE out of SELECTOR:PORT/FILE[@RUN].
func CutMember(text string) (output, member string) {
	selector, rest, _ := strings.Cut(text, ":")
	port, rest, has := strings.Cut(rest, "/")
	if !has {
		return text, ""
	}
	member, run, _ := strings.Cut(rest, "@")
	return strings.TrimSuffix(selector+":"+port+"@"+run, "@"), member
}

// Selector spells the stage and its fixed axes.
func (r Ref) Selector() string {
	text := r.Stage
	for _, l := range r.Fixed {
		text += "/" + l.String()
	}
	return text
}

// Fixes reports whether the reference holds an axis at one value.
func (r Ref) Fixes(axis string) bool {
	return slices.ContainsFunc(r.Fixed, func(l Label) bool { return l.Axis == axis })
}

// Covers reports whether a stage is the one referred to, or inside it.
func (r Ref) Covers(stage string) bool {
	rest, below := strings.CutPrefix(stage, r.Stage)
	return below && (rest == "" || rest[0] == '/')
}

// Holds reports whether a job's labels have every fixed value.
func (r Ref) Holds(labels []Label) bool {
	return !slices.ContainsFunc(r.Fixed, func(fixed Label) bool {
		return !slices.ContainsFunc(labels, func(l Label) bool { return l.Axis == fixed.Axis && nfc.Equal(l.Text, fixed.Text) })
	})
}

// Pick returns the jobs that r selects, or an error with the nearest names.
func Pick[J any](r Ref, jobs []J, describe func(J) (stage string, labels []Label)) ([]J, error) {
	var picked []J
	var stages []string
	values := map[string][]string{}
	for _, job := range jobs {
		stage, labels := describe(job)
		if len(stages) == 0 || stages[len(stages)-1] != stage {
			stages = append(stages, stage)
		}
		if !r.Covers(stage) {
			continue
		}
		if r.Holds(labels) {
			picked = append(picked, job)
		}
		for _, l := range labels {
			values[l.Axis] = append(values[l.Axis], l.Text)
		}
	}
	if len(picked) > 0 {
		return picked, nil
	}
	if !slices.ContainsFunc(stages, r.Covers) {
		return nil, fmt.Errorf("there is no stage %q%s", r.Stage, nearStage(r.Stage, stages))
	}
	for _, fixed := range r.Fixed {
		if values[fixed.Axis] == nil {
			hint := cmp.Or(suggest.HintOrList(fixed.Axis, slices.Sorted(maps.Keys(values))), "; it is not swept")
			return nil, fmt.Errorf("%s has no axis %q%s", r.Stage, fixed.Axis, hint)
		}
		if known := unique(values[fixed.Axis]); !nfc.Contains(known, fixed.Text) {
			return nil, fmt.Errorf("%s has no point %s%s", r.Stage, fixed, listed(fixed.Text, known))
		}
	}
	return nil, fmt.Errorf("%s has no job at %s", r.Stage, r.Selector())
}

// listed prefers the whole list, since any short value is near every other.
func listed(typed string, known []string) string {
	if len(known) <= 12 {
		return "; choose from " + strings.Join(known, ", ")
	}
	return suggest.Hint(typed, known)
}

func nearStage(typed string, stages []string) string {
	var all, outermost []string
	for _, stage := range stages {
		if strings.HasSuffix(stage, "/"+typed) {
			return fmt.Sprintf("; did you mean %q?", stage)
		}
		outer, _, _ := strings.Cut(stage, "/")
		all = append(all, outer, stage)
		outermost = append(outermost, outer)
	}
	return cmp.Or(suggest.Hint(typed, unique(all)), suggest.HintOrList(typed, unique(outermost)))
}

// unique keeps the first of each text.
func unique(texts []string) (first []string) {
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			first = append(first, text)
		}
		seen[text] = true
	}
	return first
}

// ChoosePort returns the port that is meant: the one named, the only one, or the default.
func ChoosePort(stage, named string, ports []string, defaultPort string) (string, error) {
	switch {
	case len(ports) == 0:
		return "", fmt.Errorf("%s has no outputs", stage)
	case named != "" && !slices.Contains(ports, named):
		return "", fmt.Errorf("%s has no output %q%s", stage, named, suggest.HintOrList(named, ports))
	case named == "" && defaultPort == "" && len(ports) > 1:
		return "", fmt.Errorf("%s has several outputs; write %[1]s:%s", stage, strings.Join(ports, " or "+stage+":"))
	}
	return cmp.Or(named, defaultPort, ports[0]), nil
}
