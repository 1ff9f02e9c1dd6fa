package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fovea-dag/fovea/internal/xslices"
)

func (s *set) readme() string {
	var text strings.Builder
	text.WriteString(s.card())
	formats := xslices.Map(slices.Sorted(maps.Keys(s.extensions)), func(extension string) string {
		return fmt.Sprint(s.extensions[extension], " ", extension)
	})
	fmt.Fprintf(&text, "\n# Data set\n\n%d images (%s), exported by Fovea as `%s`.\n", len(s.rows), strings.Join(formats, ", "), s.Format)
	text.WriteString("\n```python\nfrom datasets import load_dataset\ndata = load_dataset(\"PATH/OF/THIS/FOLDER\")\n```\n")

	text.WriteString("\n## Counts\n\n" + s.counts())
	text.WriteString("\n## Columns\n\n" + s.columnsNote() + "\n\n" + line("Column", "Type") + "|---|---|\n")
	for _, c := range s.withoutImage(s.shape).Columns() {
		kind := c.Type()
		if c.Name == s.label && s.numbers != nil && s.Format == "huggingface" {
			kind = "class number"
		}
		text.WriteString(line(c.Name, kind))
	}
	if s.Lineage != "" {
		text.WriteString("\n## Lineage\n\n")
		for step := range strings.Lines(s.Lineage) {
			text.WriteString("    " + step)
		}
	}
	return text.String()
}

func (s *set) columnsNote() string {
	switch s.Format {
	case "huggingface":
		return "Beside `image`:"
	case "imagefolder":
		return "In each split's `metadata.csv`, beside `file_name`:"
	}
	note := fmt.Sprintf("A sample is `KEY%s`", s.tarExtension())
	if len(s.extensions) > 1 {
		note += " (so named whatever its format)"
	}
	if s.hasClassNumbers() {
		note += ", `KEY.cls` with the number of its class or -1,"
	}
	return note + " and `KEY.json` with:"
}

// counts has a column for each split, and a row for each class.
func (s *set) counts() string {
	const mostClasses = 2000
	heads, totals := []string{s.label}, []string{"All"}
	byClass := map[string][]int{}
	for i, p := range s.splits {
		heads, totals = append(heads, p.name), append(totals, strconv.Itoa(len(p.rows)))
		for _, r := range p.rows {
			if byClass[r.Label] == nil {
				byClass[r.Label] = make([]int, len(s.splits))
			}
			byClass[r.Label][i]++
		}
	}
	table := line(heads...) + "|---" + strings.Repeat("|--:", len(s.splits)) + "|\n" + line(totals...)
	for i, class := range s.classes[:min(len(s.classes), mostClasses)] {
		name := class
		if s.numbers != nil && s.Format != "imagefolder" {
			name = fmt.Sprint(i, ": ", class)
		}
		table += line(append([]string{name}, xslices.Map(byClass[class], strconv.Itoa)...)...)
	}
	if len(s.classes) > 0 && byClass[""] != nil {
		table += line(append([]string{"No label"}, xslices.Map(byClass[""], strconv.Itoa)...)...)
	}
	if len(s.classes) > mostClasses {
		table += fmt.Sprintf("\nThese are the first %d of %d classes.\n", mostClasses, len(s.classes))
	}
	return table
}

// line is a row of a Markdown table, in which users' text stays text.
func line(cells ...string) string {
	var text strings.Builder
	for _, cell := range cells {
		text.WriteString("| ")
		for _, r := range cell {
			switch {
			case unicode.IsControl(r):
				r = ' '
			case strings.ContainsRune("\\`*_[]<>|&~$", r):
				text.WriteByte('\\')
			}
			text.WriteRune(r)
		}
		text.WriteByte(' ')
	}
	return text.String() + "|\n"
}
