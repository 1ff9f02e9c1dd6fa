package cli

import (
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/pipeline/internal/look/view"
)

func (a *app) heading(title, beside string) {
	a.out.Printf("%s\n", strings.TrimSpace(a.out.Paint(terminal.Bold, terminal.Clean(title))+"  "+terminal.Clean(beside)))
}

// subheading is a heading after a blank line.
func (a *app) subheading(title, beside string) {
	a.out.Print("\n")
	a.heading(title, beside)
}

// rule sets off one study from another.
func (a *app) rule(title string) {
	if title != "" {
		title = terminal.Clean(title)
		line := strings.Repeat("─", max(min(a.out.Columns(), 80)-terminal.Width(title)-1, 0))
		a.out.Printf("%s %s\n", a.out.Paint(terminal.Bold, title), a.out.Paint(terminal.Dim, line))
	}
}

func (a *app) remark(text string) {
	for _, line := range terminal.Wrap(terminal.Clean(text), a.out.Columns()) {
		a.out.Printf("%s\n", a.out.Paint(terminal.Dim, line))
	}
}

// footnote is a remark after a blank line.
func (a *app) footnote(text string) {
	a.out.Print("\n")
	a.remark(text)
}

func gridOf(v query.TextTable) [][]terminal.Cell {
	styles := map[query.Role]terminal.Style{
		query.Spread: terminal.Dim, query.Paper: terminal.Cyan, query.Mark: terminal.Yellow,
	}
	rows := make([][]terminal.Cell, 2+len(v.Rows))
	for i, head := range v.Heads {
		cell := terminal.Cell{Right: head.Role == query.Numeric || head.Role == query.Paper}
		put := func(row int, text string, style terminal.Style) {
			cell.Text, cell.Style = text, style
			rows[row] = append(rows[row], cell)
		}
		put(0, head.Name, terminal.Bold)
		if head.Role == query.Paper {
			rows[0][i].Style = terminal.Cyan
		}
		put(1, head.Type, terminal.Dim)
		for j, row := range v.Rows {
			put(2+j, row[i], styles[head.Role])
		}
	}
	if !slices.ContainsFunc(v.Heads, func(head query.Head) bool { return head.Type != "" }) {
		return slices.Delete(rows, 1, 2)
	}
	return rows
}

// printView fits a table to the terminal, and names the columns that it leaves out.
func (a *app) printView(v query.TextTable) {
	var names []string
	for _, i := range a.out.Grid(gridOf(v)) {
		names = append(names, v.Heads[i].Name)
	}
	if len(names) > 0 {
		a.remark("… and the columns " + strings.Join(xslices.Few(names, 12), ", ") + ", which do not fit")
	}
}

// printBands prints every column, in as many tables as it takes, each with the labels.
func (a *app) printBands(v query.TextTable) {
	for i, band := range a.bands(v) {
		if i > 0 {
			a.out.Printf("\n")
		}
		a.printView(band)
	}
}

func (a *app) bands(v query.TextTable) (bands []query.TextTable) {
	var labels []int
	var groups [][]int // a number stays with its sd and the paper's
	for i, head := range v.Heads {
		switch {
		case head.Role.Names():
			labels = append(labels, i)
		case len(groups) > 0 && (head.Role == query.Spread || head.Role == query.Paper):
			groups[len(groups)-1] = append(groups[len(groups)-1], i)
		default:
			groups = append(groups, []int{i})
		}
	}
	for len(groups) > 0 {
		n := 1
		for n < len(groups) && a.out.Fits(gridOf(v.Pick(slices.Concat(labels, slices.Concat(groups[:n+1]...))))) {
			n++
		}
		bands, groups = append(bands, v.Pick(slices.Concat(labels, slices.Concat(groups[:n]...)))), groups[n:]
	}
	return bands
}

// glance is how many lines a person can take in: two screens. A pipe, or --all, has no limit.
func (a *app) glance(c *cli.Context) int {
	if !a.out.Interactive || c.Bool("all") {
		return math.MaxInt
	}
	_, rows := a.out.Size()
	return 2 * max(rows, 24)
}

// rails draws a graph with a line for each node, and the node's notes below it.
func (a *app) rails(from [][]int, marks []terminal.Cell, rows [][]terminal.Cell, notes [][]string) string {
	rails, indent := view.Rails(from), 0
	for _, rail := range rails {
		indent = max(indent, terminal.Width(rail.Left+rail.Right)+3)
	}
	room := max(a.out.Columns()-indent, 40)
	var text strings.Builder
	for i, line := range a.out.Lines(rows, room) {
		rail := rails[i]
		text.WriteString(a.out.Paint(terminal.Dim, rail.Left) + a.out.Paint(marks[i].Style, marks[i].Text) +
			a.out.Paint(terminal.Dim, terminal.Pad(rail.Right, indent-1-terminal.Width(rail.Left))) + line)
		if notes != nil {
			for _, note := range flow(notes[i], room-2) {
				text.WriteString(a.out.Paint(terminal.Dim, terminal.Pad(rail.Below, indent)) + "  " + note + "\n")
			}
		}
	}
	return text.String()
}

// flow sets phrases side by side on lines of a width, and breaks none. A command has a line to itself.
func flow(phrases []string, room int) (lines []string) {
	alone := func(text string) bool { return strings.HasPrefix(text, artifact.Command) }
	for _, phrase := range phrases {
		phrase = terminal.Cut(terminal.Clean(phrase), room)
		last := len(lines) - 1
		if last >= 0 && !alone(phrase) && !alone(lines[last]) && terminal.Width(lines[last])+2+terminal.Width(phrase) <= room {
			lines[last] += "  " + phrase
		} else {
			lines = append(lines, phrase)
		}
	}
	return lines
}
