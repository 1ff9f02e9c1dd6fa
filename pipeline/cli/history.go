package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/compare"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) historyVerb() *cli.Command {
	return &cli.Command{
		Name: "history", Usage: "list the runs, newest first",
		Description: "A run that changed nothing is listed only if it has a tag. Name one as @ID, @TAG or @~N.\n\n" +
			"  fovea history --limit 5\n  fovea show results@3",
		Flags: []cli.Flag{
			&cli.IntFlag{
				Name: "limit", Base: 10, Value: usualRows, Usage: "at most `N` runs", DefaultText: "20, or all as JSON",
				Action: atLeast(1, "--limit"),
			},
			&cli.BoolFlag{Name: "json", Usage: "print one JSON line for each run"},
		},
		Before: operands(0, 0),
		Action: a.history,
	}
}

func (a *app) history(c *cli.Context) error {
	proj, err := a.project(c)
	if err != nil {
		return err
	}
	ids, err := proj.History.IDs()
	if err != nil {
		return err
	} else if len(ids) == 0 && !c.Bool("json") {
		a.out.Printf("Nothing has run yet; start with: %s\n", a.command("run"))
		return nil
	}
	slices.Reverse(ids)
	shown := min(len(ids), c.Int("limit"))
	if c.Bool("json") && !c.IsSet("limit") {
		shown = len(ids)
	}
	var rows [][]terminal.Cell
	headlines := query.Headlines{From: proj.Offline().NewCache()}
	var metrics [][]string
	for i, id := range ids[:shown] {
		run, err := proj.History.Read(id)
		var before history.Header
		if i+1 < len(ids) {
			before, _ = proj.History.Header(ids[i+1]) // if damaged, it has its own warning
		}
		switch {
		case err != nil:
			a.warn(err.Error())
		case c.Bool("json"):
			newJSONLines(a.out).print(run.Header)
		default:
			rows, metrics = append(rows, historyRow(run, before)), append(metrics, headlines.Of(c.Context, run))
		}
	}
	if !c.Bool("json") {
		a.out.Print(a.out.Lines(a.withHeadlines(rows, metrics), a.out.Columns())...)
		a.more(len(ids)-shown, "run")
	}
	return nil
}

// withHeadlines puts the first metric before each row's last cell, and more while they leave that some room.
func (a *app) withHeadlines(rows [][]terminal.Cell, metrics [][]string) [][]terminal.Cell {
	const leastRoom = 30
	for k := 0; slices.ContainsFunc(metrics, func(texts []string) bool { return k < len(texts) }); k++ {
		var wider, tight [][]terminal.Cell
		for i, row := range rows {
			last, cell := len(row)-1, terminal.Cell{Style: terminal.Cyan}
			if k < len(metrics[i]) {
				cell.Text = metrics[i][k]
			}
			wider = append(wider, slices.Insert(slices.Clone(row), last, cell))
			tight = append(tight, append(slices.Clone(row[:last]), cell, terminal.Cell{Text: terminal.Cut(row[last].Text, leastRoom)}))
		}
		if k > 0 && !a.out.Fits(tight) {
			break
		}
		rows = wider
	}
	return rows
}

func historyRow(run *history.Run, before history.Header) []terminal.Cell {
	counts := terminal.Cell{Text: fmt.Sprintf("%d ran", run.Ran), Right: true}
	if run.Failed > 0 {
		counts = terminal.Cell{Text: fmt.Sprintf("%d failed", run.Failed), Style: terminal.Red, Right: true}
	}
	return []terminal.Cell{
		{Text: runTitle(run), Style: terminal.Bold}, {Text: run.Started.Local().Format("2006-01-02 15:04"), Style: terminal.Dim},
		{Text: terminal.Duration(time.Duration(run.Seconds * float64(time.Second))), Right: true}, counts,
		{Text: compare.Why(run, before)},
	}
}
