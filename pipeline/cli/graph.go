package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/pipeline/internal/look/view"
)

func (a *app) graphVerb() *cli.Command {
	return &cli.Command{
		Name: "graph", Usage: "draw the stages, and what a run would do about each", ArgsUsage: "[STUDY]",
		Description: "A sweep is one node, and so is a study or another pipeline file; name its stage to see inside.\n\n" +
			"  fovea graph --set sigma=0.8\n  fovea graph fractals\n  fovea graph --format dot | dot -Tsvg >graph.svg",
		Flags:  []cli.Flag{setFlag(), &cli.StringFlag{Name: "format", Value: "text", Usage: "draw it as `text`, or write mermaid or dot"}},
		Before: operands(0, 1),
		Action: a.graph,
	}
}

func (a *app) graph(c *cli.Context) error {
	format, err := choice(c, "format", flagValues["graph --format"]...)
	if err != nil {
		return err
	}
	pipeline, err := a.load(c)
	if err != nil {
		return err
	}
	inside := strings.TrimSuffix(c.Args().First(), "/")
	var studies []string
	for _, stage := range pipeline.Stages {
		if stage.Aliases != nil {
			studies = append(studies, stage.Name)
		}
	}
	if inside != "" && !slices.Contains(studies, inside) {
		return project.Usagef("%q is not a stage that uses a study or a pipeline file%s", inside, suggest.HintOrList(inside, studies))
	}
	statuses, _, err := plan.Statuses(c.Context, pipeline, c.Args().Slice(), nil)
	if err != nil {
		return err
	}
	jobs := make([]artifact.Vertex, len(statuses))
	for i, s := range statuses {
		jobs[i] = artifact.Planned(s.Job, string(s.State), pipeline.Sources)
	}
	switch nodes := artifact.Outline(pipeline.Stages, jobs, inside); format {
	case "mermaid":
		a.out.Print(view.Mermaid(nodes))
	case "dot":
		a.out.Print(view.Dot(nodes))
	default:
		a.printGraph(nodes, inside)
	}
	return nil
}

func markOf(n artifact.Node) terminal.Cell {
	style := stateStyles[plan.State(n.State())]
	switch {
	case n.Stage == nil || n.Outside:
		return terminal.Cell{Text: "○"}
	case n.Folded():
		return terminal.Cell{Text: "■", Style: style}
	}
	return terminal.Cell{Text: "●", Style: style}
}

func (a *app) printGraph(nodes []artifact.Node, inside string) {
	from, marks, rows := make([][]int, len(nodes)), make([]terminal.Cell, len(nodes)), make([][]terminal.Cell, len(nodes))
	for i, n := range nodes {
		from[i], marks[i] = n.From, markOf(n)
		name, size := n.Name, ""
		if inside != "" {
			name = strings.TrimPrefix(name, inside+"/")
		}
		if n.Jobs > 1 {
			size = fmt.Sprintf("×%d", n.Jobs)
		}
		rows[i] = []terminal.Cell{
			{Text: name, Style: terminal.Bold}, {Text: size, Right: true},
			{Text: n.Uses(), Style: terminal.Dim}, {Text: n.Tally(), Style: marks[i].Style},
		}
	}
	a.out.Print(a.rails(from, marks, rows, nil))
	if i := slices.IndexFunc(nodes, func(n artifact.Node) bool { return n.Folded() && !n.Outside }); i >= 0 {
		a.footnote("See inside a ■ with: " + a.command("graph", nodes[i].Name))
	}
}
