package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/schemas"
)

// Markdown is a page of the entries, and of the contracts that their ports name.
func Markdown(entries []Entry) string {
	var page strings.Builder
	escape := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace
	table := func(heading string, fields []Field) {
		defaults := slices.ContainsFunc(fields, func(f Field) bool { return f.Default != "" })
		fmt.Fprintf(&page, "\n| %s | Type |%s Meaning |\n|---|---|%s---|\n", heading, when(defaults, " Default |"), when(defaults, "---|"))
		for _, f := range fields {
			value := when(f.Default != "", "`"+strings.ReplaceAll(key.Shorten(f.Default), "|", `\|`)+"`")
			fmt.Fprintf(&page, "| `%s` | %s |%s %s |\n", f.Name, escape(f.Terms()), when(defaults, " "+value+" |"), escape(f.Doc))
		}
	}
	page.WriteString("# Kinds\n\nWhat a stage can name in `uses`. This page is the output of `fovea kinds --format markdown`, and\n" +
		"`fovea kinds KIND` prints one entry. The type of a port is its [contract](#contracts).\n\n| Kind | What it does |\n|---|---|\n")
	for _, e := range entries {
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", e.Name, strings.ReplaceAll(e.Name, ".", ""), escape(e.Summary()))
	}
	for _, e := range entries {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", e.Name, escape(e.Doc))
		for _, section := range e.Sections() {
			table(strings.TrimSuffix(section.Title, "s"), section.Fields)
		}
	}
	page.WriteString("\n## Contracts\n\nThe columns that a table must have to fit a port of each type. " +
		"It may have others, and `table` needs none.\nA port of the type `files` takes or gives plain files.\n")
	for _, c := range schemas.Contracts() {
		var fields []Field
		for _, f := range c.Fields {
			fields = append(fields, Field{Name: f.Name, Type: f.Type, Doc: f.Doc})
		}
		if len(fields) > 0 {
			fmt.Fprintf(&page, "\n### %s\n", c.Name)
			table("Column", fields)
		}
	}
	return page.String()
}
