// Package reference describes kinds and studies, from their structs and files alone.
package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
	"github.com/fovea-dag/fovea/schemas"
)

// An Entry is a kind or a study.
type Entry struct {
	Name, Doc               string
	Inputs, Params, Outputs []Field
}

// A Field is a port, a parameter or a column.
type Field struct {
	Name, Type, Doc string
	// Default is written as YAML, and is empty if there is none.
	Default, Limits string
	Required        bool
}

// Terms lists the type, the limits and whether it must be given.
func (f Field) Terms() string {
	terms := []string{f.Type, f.Limits, when(f.Required, "required")}
	return strings.Join(slices.DeleteFunc(terms, func(s string) bool { return s == "" }), "; ")
}

// A Section is a titled list of fields.
type Section struct {
	Title  string
	Fields []Field
}

// Sections leaves out the empty ones.
func (e Entry) Sections() []Section {
	all := []Section{{"Inputs", e.Inputs}, {"Parameters", e.Params}, {"Outputs", e.Outputs}}
	return slices.DeleteFunc(all, func(s Section) bool { return len(s.Fields) == 0 })
}

// Summary is the first sentence.
func (e Entry) Summary() string {
	if end := strings.Index(e.Doc, ". "); end >= 0 {
		return e.Doc[:end+1]
	}
	return e.Doc
}

// Contracts lists the built-in contracts that its ports name, less those of no columns.
func (e Entry) Contracts() []schemas.Contract {
	ports := slices.Concat(e.Inputs, e.Outputs)
	return slices.DeleteFunc(schemas.Contracts(), func(c schemas.Contract) bool {
		return len(c.Fields) == 0 || !slices.ContainsFunc(ports, func(f Field) bool { return f.Type == c.Name })
	})
}

// Stage is the least that a stage must say to use it, with capitals where the user has to fill in.
func (e Entry) Stage() string {
	lines := "uses: " + e.Name
	line := func(key, placeholder string, fields []Field) {
		var entries []string
		for _, f := range fields {
			if f.Required && !strings.Contains(f.Name, ".") {
				entries = append(entries, f.Name+": "+cmp.Or(when(f.Type == "files", "./PATH"), placeholder))
			}
		}
		lines += when(len(entries) > 0, "\n"+key+": {"+strings.Join(entries, ", ")+"}")
	}
	line("in", "STAGE", e.Inputs)
	line("with", "VALUE", e.Params)
	return lines
}

// Entries lists kinds, then studies.
func Entries(library graph.Library) (entries []Entry) {
	for _, name := range library.KindNames() {
		k := library.Kind(name)
		e := Entry{Name: k.Name, Doc: sentences(k.Doc), Params: paramFields("", k.Params)}
		for _, p := range k.Inputs {
			doc := sentences(p.Doc, when(p.Flow == kind.Each, "Read part by part."),
				when(p.Flow == kind.Through, "Its parts are inherited."))
			e.Inputs = append(e.Inputs, Field{Name: p.Name, Type: contractName(p), Doc: doc, Required: !p.Optional})
		}
		for _, p := range k.Outputs {
			doc := sentences(p.Doc, when(p.Default && len(k.Outputs) > 1, "The default output."))
			e.Outputs = append(e.Outputs, Field{Name: p.Name, Type: contractName(p), Doc: doc})
		}
		entries = append(entries, e)
	}
	for _, name := range library.StudyNames() {
		if file := library.Study(name, &node.Problems{}); file != nil {
			entries = append(entries, study(name, file, library.Studies))
		}
	}
	return entries
}

func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func contractName(p kind.Port) string {
	if p.Contract == nil {
		return "files"
	}
	return p.Contract.Name
}

// paramFields lists parameters, each followed by the fields of its records.
func paramFields(prefix string, list []params.Param) (fields []Field) {
	for _, p := range list {
		fields = append(fields, Field{prefix + p.Name, p.Type.String(), p.Doc, flow(p.Default), limits(p), p.Required})
		inner := p.Type
		for inner.Elem != nil {
			inner = inner.Elem
		}
		fields = append(fields, paramFields(prefix+p.Name+".", inner.Fields)...)
	}
	return fields
}

func limits(p params.Param) string {
	var words []string
	for _, choice := range p.OneOf {
		words = append(words, flow(&node.Node{Text: choice}))
	}
	if len(words) > 0 {
		return "one of " + strings.Join(words, ", ")
	}
	for _, bound := range p.Bounds {
		text := bound.String()
		if bound.Limit > 0 && bound.Limit < 1e-6 {
			text = strings.Split(text, " 0.")[0] + fmt.Sprintf(" %g", bound.Limit)
		}
		words = append(words, text)
	}
	if len(words) == 2 && p.Bounds[0].Tag == "min" && p.Bounds[1].Tag == "max" {
		return strings.TrimPrefix(words[0], "at least ") + " to " + strings.TrimPrefix(words[1], "at most ")
	}
	return strings.Join(words, " and ")
}

// flow writes a value as a person would on one line of YAML.
func flow(n *node.Node) string {
	var parts []string
	switch {
	case n.IsNull():
		return ""
	case n.Shape == node.List:
		return "[" + strings.Join(xslices.Map(n.Items, flow), ", ") + "]"
	case n.Shape == node.Map:
		for _, pair := range n.Pairs {
			parts = append(parts, pair.Key.Text+": "+flow(pair.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case n.Text == "" || n.Text == "." || strings.ContainsAny(n.Text, `,:#[]{}'"`):
		return node.Quote(n.Text)
	}
	return n.Text
}

// Find returns the entry of that name, or else the family, or else those that mention the word.
func Find(entries []Entry, word string) []Entry {
	for _, matches := range []func(Entry) bool{
		func(e Entry) bool { return e.Name == word },
		func(e Entry) bool { return strings.HasPrefix(e.Name, word+".") },
		func(e Entry) bool { return strings.Contains(strings.ToLower(e.Name+" "+e.Doc), strings.ToLower(word)) },
	} {
		if found := xslices.Filter(entries, matches); len(found) > 0 {
			return found
		}
	}
	return nil
}
