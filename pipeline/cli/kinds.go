package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/reference"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) kindsVerb() *cli.Command {
	return &cli.Command{
		Name: "kinds", Usage: "list what a stage can use, or describe one kind", ArgsUsage: "[KIND]",
		Description: "  fovea kinds\n  fovea kinds image.log\n  fovea kinds table       # a family\n" +
			"  fovea kinds landmarks   # any that mention a word\n  fovea kinds --format schema > " + schemaFile,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print `text`, a markdown reference, or the pipeline file's JSON schema"},
		},
		Before: operands(0, 1),
		Action: func(c *cli.Context) error {
			format, err := choice(c, "format", flagValues["kinds --format"]...)
			if err != nil {
				return err
			}
			name := c.Args().First()
			entries := reference.Find(reference.Entries(a.library), name)
			switch {
			case format == "schema":
				_, err = a.out.Write(reference.Schema(a.library))
			case len(entries) == 0 && name != "":
				return project.Usagef("there is no kind %q%s", name, suggest.Hint(name, a.library.Names()))
			case format == "markdown":
				a.out.Print(reference.Markdown(entries))
			case len(entries) == 1 && entries[0].Name == name:
				a.describeKind(entries[0])
			default:
				a.listKinds(entries)
			}
			return err
		},
	}
}

func (a *app) listKinds(entries []reference.Entry) {
	var rows [][]terminal.Cell
	previous := ""
	for _, e := range entries {
		family, _, _ := strings.Cut(e.Name, ".")
		if a.out.Interactive && previous != "" && family != previous && len(entries) > 12 {
			rows = append(rows, nil)
		}
		rows, previous = append(rows, []terminal.Cell{{Text: e.Name, Style: terminal.Cyan}, {Text: e.Summary()}}), family
	}
	a.out.List(rows)
	if a.out.Interactive && len(entries) > 0 {
		a.out.Printf("\nFor ports and parameters: %s\n", a.out.Paint(terminal.Cyan, "fovea kinds KIND"))
	}
}

func (a *app) describeKind(e reference.Entry) {
	columns := min(a.out.Columns(), 100)
	paragraph := func(indent string, style terminal.Style, text string) {
		for _, line := range terminal.Wrap(text, columns-len(indent)) {
			a.out.Printf("%s%s\n", indent, a.out.Paint(style, line))
		}
	}
	heading := func(text string) { a.out.Printf("\n%s\n", a.out.Paint(terminal.Bold, text)) }
	field := func(name, value, terms, doc string) {
		if value != "" {
			value = ": " + terminal.Cut(value, max(16, columns-len(name)-4))
		}
		if terms != "" {
			terms = "(" + terms + ")"
			if terminal.Width(name+value+terms)+4 <= a.out.Columns() {
				value += "  " + a.out.Paint(terminal.Dim, terms)
				terms = ""
			}
		}
		a.out.Printf("  %s%s\n", a.out.Paint(terminal.Cyan, name), value)
		paragraph("      ", terminal.Dim, terms)
		paragraph("      ", terminal.Plain, doc)
	}
	paragraph("", terminal.Bold, e.Name)
	paragraph("  ", terminal.Plain, e.Doc)
	for _, section := range e.Sections() {
		heading(section.Title)
		for _, f := range section.Fields {
			field(f.Name, f.Default, f.Terms(), f.Doc)
		}
	}
	for i, contract := range e.Contracts() {
		if i == 0 {
			heading("Columns of these contracts")
		}
		var names []string
		for _, column := range contract.Fields {
			names = append(names, column.Name+" ("+column.Type+")")
		}
		field(contract.Name, "", "", strings.Join(names, ", "))
	}
	heading("As a stage")
	a.out.Printf("  NAME:\n    %s\n", strings.ReplaceAll(e.Stage(), "\n", "\n    "))
}
