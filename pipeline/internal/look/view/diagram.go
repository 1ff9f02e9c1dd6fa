package view

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// stateColours are the fill and outline of each state of status.
var stateColours = []struct{ state, fill, line string }{
	{"fresh", "#e3f4e8", "#2f8a4c"}, {"restore", "#e0f0fb", "#2a7ab0"}, {"run", "#fdeec9", "#b97800"}, {"maybe", "#f1f1f1", "#8a8a8a"},
}

func labelLines(n artifact.Node) []string {
	lines := xslices.Map([]string{n.Name, n.Uses(), n.Size(), n.Tally()}, terminal.Clean)
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// Mermaid writes a flowchart. Every character that Mermaid or HTML could read is an entity.
func Mermaid(nodes []artifact.Node) string {
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	for i, n := range nodes {
		label := strings.Join(xslices.Map(labelLines(n), entities), "<br>")
		shape := `["%s"]`
		if n.Stage == nil || n.Outside {
			shape = `(["%s"])`
		} else if n.Folded() {
			shape = `[["%s"]]`
		}
		fmt.Fprintf(&out, "  n%d"+shape+"%s\n", i, label, strings.TrimSuffix(":::"+n.State(), ":::"))
		for _, from := range n.From {
			fmt.Fprintf(&out, "  n%d --> n%d\n", from, i)
		}
	}
	for _, colour := range stateColours {
		fmt.Fprintf(&out, "  classDef %s fill:%s,stroke:%s,color:#1b1b1b\n", colour.state, colour.fill, colour.line)
	}
	return out.String()
}

func entities(text string) (escaped string) {
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,/-_", r) {
			escaped += string(r)
		} else {
			escaped += fmt.Sprintf("#%d;", r)
		}
	}
	return escaped
}

// Dot writes a graph for Graphviz.
func Dot(nodes []artifact.Node) string {
	var out strings.Builder
	out.WriteString(`digraph pipeline {
  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica, fontsize=11];
  edge [color="#8a8a8a", arrowsize=0.7];
`)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)
	for i, n := range nodes {
		fmt.Fprintf(&out, `  n%d [label="%s"`, i, escape.Replace(strings.Join(labelLines(n), "\n")))
		for _, colour := range stateColours {
			if colour.state == n.State() {
				fmt.Fprintf(&out, `, fillcolor="%s", color="%s"`, colour.fill, colour.line)
			}
		}
		if n.Stage == nil || n.Outside {
			out.WriteString(", shape=note")
		} else if n.Folded() {
			out.WriteString(", peripheries=2")
		}
		out.WriteString("];\n")
		for _, from := range n.From {
			fmt.Fprintf(&out, "  n%d -> n%d;\n", from, i)
		}
	}
	return out.String() + "}\n"
}

// A Rail is the drawing beside one node: on its own line, around its mark, and on any lines below.
type Rail struct{ Left, Right, Below string }

// Rails draws a graph as git draws a history. from[i] has the earlier nodes that node i hangs from.
func Rails(from [][]int) []Rail {
	waiting := make([]int, len(from))
	for _, parents := range from {
		for _, parent := range parents {
			waiting[parent]++
		}
	}
	const free = -1
	var lanes, above []int // the node that each lane leads from, now and on the line above
	rails := make([]Rail, len(from))
	for i, parents := range from {
		for _, parent := range parents {
			waiting[parent]--
		}
		own := slices.IndexFunc(lanes, func(node int) bool { return slices.Contains(parents, node) && waiting[node] == 0 })
		for lane := 0; own < 0; lane++ {
			if lane == len(lanes) {
				lanes, above = append(lanes, free), append(above, free)
			}
			// Marks that stand one above the other are always joined.
			if lanes[lane] == free && (above[lane] == free || above[lane] != i-1) {
				own = lane
			}
		}
		left, right := own, own
		for lane, node := range lanes {
			if slices.Contains(parents, node) {
				left, right = min(left, lane), max(right, lane)
			}
		}
		var line []rune
		for lane, node := range lanes {
			used := node != free
			line = append(line, joint(lane, left, right, used, slices.Contains(parents, node), used && waiting[node] > 0), ' ')
			if lane >= left && lane < right {
				line[len(line)-1] = '─'
			}
		}
		rails[i].Left, rails[i].Right = string(line[:2*own]), strings.TrimRight(string(line[2*own+1:]), " ")
		lanes[own] = i
		above = slices.Clone(lanes)
		for lane, node := range lanes {
			if node != free && waiting[node] > 0 {
				rails[i].Below += "│ "
			} else {
				lanes[lane] = free
				rails[i].Below += "  "
			}
		}
		rails[i].Below = strings.TrimRight(rails[i].Below, " ")
	}
	return rails
}

func joint(lane, left, right int, used, joins, goesOn bool) rune {
	switch {
	case joins:
		ends := []rune("╰┴╯")
		if goesOn {
			ends = []rune("├┼┤")
		}
		switch lane {
		case left:
			return ends[0]
		case right:
			return ends[2]
		}
		return ends[1]
	case used:
		return '│'
	case lane > left && lane < right:
		return '─'
	}
	return ' '
}
