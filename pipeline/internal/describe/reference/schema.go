package reference

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
	"github.com/fovea-dag/fovea/schemas"
)

// A schema is a node of JSON Schema, draft 7, which is what the YAML language server reads.
type schema struct {
	Dialect     string              `json:"$schema,omitempty"`
	Ref         string              `json:"$ref,omitempty"`
	Description string              `json:"description,omitempty"`
	Type        []string            `json:"type,omitempty"`
	Const       any                 `json:"const,omitempty"`
	Enum        []string            `json:"enum,omitempty"`
	Pattern     string              `json:"pattern,omitempty"`
	Min         *float64            `json:"minimum,omitempty"`
	Above       *float64            `json:"exclusiveMinimum,omitempty"`
	Max         *float64            `json:"maximum,omitempty"`
	Below       *float64            `json:"exclusiveMaximum,omitempty"`
	Items       *schema             `json:"items,omitempty"`
	Properties  byName              `json:"properties,omitempty"`
	Patterns    byName              `json:"patternProperties,omitempty"`
	Names       *schema             `json:"propertyNames,omitempty"`
	Others      any                 `json:"additionalProperties,omitempty"`
	Required    []string            `json:"required,omitempty"`
	AnyOf       []*schema           `json:"anyOf,omitempty"`
	OneOf       []*schema           `json:"oneOf,omitempty"`
	Needs       map[string][]string `json:"dependencies,omitempty"`
	AllOf       []*schema           `json:"allOf,omitempty"`
	If          *schema             `json:"if,omitempty"`
	Then        *schema             `json:"then,omitempty"`
	Definitions byName              `json:"definitions,omitempty"`
}

type byName = map[string]*schema

func typed(doc string, types ...string) *schema { return &schema{Description: doc, Type: types} }
func named(definition string) *schema           { return &schema{Ref: "#/definitions/" + definition} }
func either(doc string, of ...*schema) *schema  { return &schema{Description: doc, AnyOf: of} }
func listOf(item *schema) *schema               { return &schema{Type: []string{"array"}, Items: item} }

func record(doc string, properties byName, required ...string) *schema {
	s := &schema{Description: doc, Type: []string{"object"}, Properties: properties, Others: false, Required: required}
	if len(required) == 0 {
		s.Type = append(s.Type, "null")
	}
	return s
}

func atLeast(least float64, doc string) *schema {
	return &schema{Description: doc, Type: []string{"integer"}, Min: &least}
}

func variable(doc string, s *schema) *schema { return either(doc, s, named("variable")) }

func mapOf(doc, keys string, value *schema) *schema {
	s := typed(doc, "object", "null")
	s.Others = value
	if keys != "" {
		s.Names = &schema{Pattern: keys}
	}
	return s
}

const namePattern = "^[a-z][a-z0-9_]*$"

// Schema is the JSON Schema of a pipeline file that can use the library.
func Schema(library graph.Library) []byte {
	text, words := typed("", "string"), either("", typed("", "string"), listOf(typed("", "string", "number", "boolean")))
	var contracts []string
	for _, c := range schemas.Contracts() {
		contracts = append(contracts, c.Name)
	}
	contract := either("A built-in contract, or ./FILE.yaml with columns: {NAME: TYPE}.", &schema{Enum: contracts}, named("path"))
	setting := byName{
		"env":      mapOf("Variables that commands see. They are part of the key.", "", &schema{}),
		"pass_env": either("Names of variables that commands get from outside, and that are never hashed or logged.", words),
		"tools":    either("Commands whose output is part of the key, such as python3 -V.", words),
		"shell":    either("Words to put before commands and tools, such as [conda, run, -n, lab].", words),
		"doc":      typed("A line of description.", "string"),
	}
	stage := record("", byName{
		"uses": either("A kind, a study, or the path of another pipeline file.", &schema{Enum: library.Names()}, named("path")),
		"run":  typed("A bash script. Ports, axes and with arrive as variables.", "string", "boolean"),
		"in":   mapOf("Where each input comes from.", namePattern, named("source")),
		"out": mapOf("The files that the script writes; a folder ends in /.", namePattern,
			either("", text, record("", byName{"path": text, "schema": contract}, "path"))),
		"with":   variable("Parameters.", mapOf("", namePattern, &schema{})),
		"matrix": mapOf("Axes to sweep: one job for each combination.", namePattern, named("axis")),
		"resources": variable("What each job needs.", record("", byName{
			"cpus": variable("Cores.", atLeast(1, "")), "gpus": variable("GPUs.", atLeast(0, "")),
			"memory": typed("Such as 500MB or 4GiB.", "string"), "time": typed("A limit, such as 90s or 1h30m.", "string"),
			"slurm": either("More flags for sbatch.", words),
		})),
		"retries": atLeast(0, "Tries after a failure."),
		"publish": typed("false keeps the outputs in the store only.", "boolean"),
		"parts": variable("Write a folder of parts, and redo only those that change. A number is the mean rows in a part.",
			either("", typed("", "boolean"), atLeast(1, ""))),
	})
	maps.Copy(stage.Properties, setting)
	stage.Type, stage.Needs = []string{"object"}, map[string][]string{"out": {"run"}}
	stage.OneOf = []*schema{{Required: []string{"uses"}}, {Required: []string{"run"}}}
	for _, e := range Entries(library) {
		stage.AllOf = append(stage.AllOf, entrySchema(e, library.Kind(e.Name)))
	}
	root := record("A Fovea pipeline file.", byName{
		"version": {Description: "The version of this format.", Const: 1},
		"params": {AnyOf: []*schema{
			mapOf("Values for $name, which --set overrides. A null one must be set.", namePattern, &schema{}),
			typed("The path of a YAML or JSON file that holds them.", "string"),
		}},
		"keep": {Description: "Paths of sources that each run stores, however large, for checkout and push --sources."},
		"inputs": mapOf("The ports of this file when a stage uses it; read one as inputs:NAME.", namePattern,
			record("", byName{"schema": contract, "optional": typed("It may be left out.", "boolean"), "doc": text})),
		"outputs": mapOf("What a stage that uses this file gives: NAME: STAGE:PORT.", namePattern, text),
		"stages":  mapOf("The stages, by name.", "^[a-z][a-z0-9_-]*$", named("stage")),
		"output":  typed("The folder of published outputs; data/out by default.", "string"),
		"remote":  typed("A shared cache: file://FOLDER or s3://BUCKET/PREFIX.", "string"),
	}, "stages")
	maps.Copy(root.Properties, setting)
	number := variable("", typed("", "number"))
	root.Dialect, root.Patterns = "http://json-schema.org/draft-07/schema#", byName{"^x-": typed("A place for anchors.")}
	root.Definitions = byName{
		"stage":    stage,
		"variable": {Type: []string{"string"}, Pattern: `\$`},
		"path":     {Type: []string{"string"}, Pattern: `^\.{0,2}/`},
		"source": either("STAGE[/AXIS=VALUE][:PORT], a path or glob, a gather, or a list of these.",
			typed("", "string", "null"), listOf(named("source")),
			record("", byName{"path": text, "link": variable("Give a command symbolic links, not copies.", typed("", "boolean"))}, "path"),
			record("", byName{
				"gather": typed("The stage whose points are collected.", "string"),
				"over":   either("The axes to collapse; all by default.", words),
			}, "gather"),
			record("Give a command only the rows that have no result yet.", byName{
				"each": named("source"), "columns": either("The columns that it gets; all by default.", words),
				"batch": variable("The most rows at once.", atLeast(1, "")),
			}, "each")),
		"axis": either("", typed("", "array", "string", "number", "boolean"),
			record("A range; to is included.", byName{"from": number, "to": number, "step": number}, "from", "to"),
			record("One point for each name.", byName{"cases": variable("", typed("", "object"))}, "cases"),
			record("One point for each row.",
				byName{"table": text, "key": typed("The column that names a row.", "string")}, "table", "key"),
			record("One point for each file.", byName{"files": words}, "files")),
	}
	encoded, _ := json.Marshal(root) // a schema holds nothing that JSON cannot
	// A line for each kind keeps the file small and its diffs readable.
	return append(bytes.ReplaceAll(encoded, []byte(`{"if":`), []byte("\n"+`{"if":`)), '\n')
}

// entrySchema applies to the stages that use a kind or, if k is nil, a study.
func entrySchema(e Entry, k *kind.Kind) *schema {
	in, with := fieldSchemas(e.Inputs), fieldSchemas(e.Params)
	if k != nil {
		with = paramSchemas(k.Params)
	}
	then := &schema{Properties: byName{"uses": typed(e.Doc), "in": in, "with": variable("", with)}}
	if len(in.Required) > 0 {
		then.Required = append(then.Required, "in")
	}
	if len(with.Required) > 0 {
		then.Required = append(then.Required, "with")
	}
	uses := &schema{Const: e.Name}
	return &schema{If: &schema{Properties: byName{"uses": uses}, Required: []string{"uses"}}, Then: then}
}

// fieldSchemas knows the fields' names, and takes any value for them.
func fieldSchemas(fields []Field) *schema {
	properties := byName{}
	var required []string
	for _, f := range fields {
		properties[f.Name] = typed(sentences(f.Doc, when(f.Default != "", "Default: "+f.Default)))
		if f.Required {
			required = append(required, f.Name)
		}
	}
	return record("", properties, required...)
}

func paramSchemas(list []params.Param) *schema {
	all := fieldSchemas(slices.DeleteFunc(paramFields("", list), func(f Field) bool { return strings.Contains(f.Name, ".") }))
	for _, p := range list {
		s := all.Properties[p.Name]
		s.AnyOf = typeSchema(p, p.Type).AnyOf
		if !p.Required && p.Default == nil || p.Type.Elem != nil {
			s.AnyOf = append(s.AnyOf, typed("", "null"))
		}
	}
	return all
}

// typeSchema also allows a $name anywhere, and one value for a list of one.
func typeSchema(p params.Param, t *params.Type) *schema {
	var s *schema
	switch t.Name {
	case "list":
		item := typeSchema(p, t.Elem)
		return either("", append(slices.Clone(item.AnyOf), listOf(item))...)
	case "map":
		s = mapOf("", "", typeSchema(p, t.Elem))
	case "record":
		s = paramSchemas(t.Fields)
	case "bool":
		s = typed("", "boolean")
	case "text":
		s = &schema{Type: []string{"string", "number", "boolean", "null"}, Enum: p.OneOf}
	default:
		s = typed("", t.Name)
		for _, bound := range p.Bounds {
			*map[string]**float64{"min": &s.Min, "above": &s.Above, "max": &s.Max, "below": &s.Below}[bound.Tag] = &bound.Limit
		}
	}
	return either("", s, named("variable"))
}
