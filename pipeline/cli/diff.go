package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/compare"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) diffVerb() *cli.Command {
	return &cli.Command{
		Name: "diff", Usage: "compare two runs, or two artifacts", ArgsUsage: "[@RUN @RUN | REF REF]",
		Description: "Alone, it compares the latest run with the one before. One @RUN, or one REF, is compared with the latest.\n\n" +
			"  fovea diff\n  fovea diff @baseline @~1\n  fovea diff features@~1 features --tolerance 1e-9\n" +
			"  fovea diff ./old.parquet ./new.csv --key id",
		Flags: []cli.Flag{
			&cli.Float64Flag{Name: "tolerance", Usage: "take numbers at most `X` apart for equal"},
			&cli.StringSliceFlag{
				Name: "key", Usage: "match rows by these columns: `A,B`", DefaultText: "the first labels that tell them apart",
			},
			&cli.IntFlag{Name: "limit", Base: 10, Value: 30, Usage: "list at most `N` metrics of a table, or files"},
			&cli.BoolFlag{Name: "exit-code", Usage: "exit with 1 if they differ"},
		},
		Before: operands(0, 2),
		Action: a.diff,
	}
}

func (a *app) diff(c *cli.Context) error {
	args := c.Args().Slice()
	if !(c.Float64("tolerance") >= 0) || c.Int("limit") < 1 {
		return project.Usagef("--tolerance must be at least 0, and --limit at least 1")
	}
	isRun := func(arg string) bool { return strings.HasPrefix(arg, "@") }
	if len(args) == 2 && isRun(args[0]) != isRun(args[1]) {
		return project.Usagef("compare two runs, as in fovea diff @1 @2, or two artifacts, as in fovea diff results@1 results")
	}
	run := a.diffArtifacts
	if len(args) == 0 || isRun(args[0]) {
		run = a.diffRuns
	}
	differs, err := run(c, args)
	if err == nil && differs && c.Bool("exit-code") {
		return errReported
	}
	return err
}

func runTitle(run *history.Run) string {
	return strings.TrimSpace(fmt.Sprintf("@%d %s", run.ID, run.Tag))
}

func (a *app) diffRuns(c *cli.Context, args []string) (bool, error) {
	finder, err := a.finder(c)
	if err != nil {
		return false, err
	}
	if ids, _ := finder.History.IDs(); len(args) == 0 && len(ids) == 1 {
		a.out.Printf("There is only one run, @%d, so there is nothing to compare it with.\n", ids[0])
		return false, nil
	} else if len(args) == 0 {
		args = []string{"@~1"}
	}
	var runs [2]*artifact.Freshness
	for i, name := range append(args, "@")[:2] {
		run, err := finder.Run(name[1:])
		if err != nil {
			return false, project.Usage(err)
		}
		inherited := xslices.Filter(run.Jobs, func(job *history.Job) bool { return run.Inherited(job) })
		runs[i] = finder.Freshness(c.Context, run, inherited)
	}
	d := compare.Runs(c.Context, finder.Cache, runs[0], runs[1], c.Float64("tolerance"))
	a.heading(runTitle(d.Before)+" -> "+runTitle(d.After), "")
	if !d.Differs() {
		a.out.Printf("Nothing differs: %s alike.\n", terminal.Count(d.Unchanged+d.Untouched, "job"))
		return false, c.Err()
	}
	a.section("Parameters", d.Params)
	a.section("Sources and code", xslices.Few(d.Sources, c.Int("limit")))
	styles := map[string]terminal.Style{
		"added": terminal.Green, "mended": terminal.Green, "removed": terminal.Red, "failed": terminal.Red, "changed": terminal.Yellow,
	}
	var rows [][]terminal.Cell
	for _, change := range d.Jobs {
		row := []terminal.Cell{{}, {Text: change.How, Style: styles[change.How]}, {Text: change.Title()}}
		if len(change.Reasons) == 0 {
			rows = append(rows, row)
		}
		for _, reason := range change.Reasons {
			rows, row = append(rows, append(row, terminal.Cell{Text: reason})), make([]terminal.Cell, 3)
		}
	}
	a.subheading("Jobs", d.Tally())
	a.out.List(rows)
	for _, metrics := range d.Metrics {
		a.printMetricDiff("Metrics in "+metrics.Title, metrics, c.Int("limit"))
	}
	return true, c.Err()
}

func (a *app) section(title string, lines []string) {
	if len(lines) > 0 {
		a.subheading(title, "")
	}
	for _, line := range lines {
		a.out.Printf("  %s\n", terminal.Clean(line))
	}
}

func (a *app) printMetricDiff(title string, d compare.MetricDiff, limit int) {
	a.subheading(title, d.Tally())
	for _, table := range d.Largest(limit) {
		if !a.out.Fits(gridOf(table)) {
			table.Heads = table.Heads[:len(table.Heads)-1] // the share follows from the rest
		}
		a.rule(table.Title)
		a.printBands(table)
	}
	rest := len(d.Rows) - d.Shown(limit)
	if d.Shown(limit) < d.Shown(len(d.Rows)) {
		a.remark(fmt.Sprintf("… and %d that moved by a smaller share; see --limit", rest))
	} else if rest > 0 {
		a.remark(fmt.Sprintf("… and %d more from an earlier run", rest))
	}
}

func (a *app) diffArtifacts(c *cli.Context, args []string) (bool, error) {
	if len(args) == 1 {
		if source.IsPath(args[0]) {
			return false, project.Usagef("name a second file or artifact to compare it with")
		}
		stage, _, dated := strings.Cut(args[0], "@")
		args = append(args, stage)
		if !dated {
			args[0] += "@~1"
		}
	}
	found, err := xslices.TryMap(args, func(arg string) (*artifact.Artifact, error) { return a.artifact(c, arg) })
	if err != nil {
		return false, err
	}
	sides, err := compare.Open(c.Context, found[0], found[1])
	if err != nil {
		return false, err
	}
	title := titleOf(args[0], found[0]) + " -> " + titleOf(args[1], found[1])
	if sides[0].Reader == nil || sides[1].Reader == nil {
		return a.diffFiles(c, title, sides[0].Contents.Files, sides[1].Contents.Files)
	}
	tolerance := c.Float64("tolerance")
	d, err := compare.Rows(c.Context, sides, list(c, "key"), tolerance)
	if err != nil {
		return false, err
	}
	a.heading(title, "")
	a.printTableDiff(d, tolerance)
	before, _ := query.ReadMetrics(sides[0].Reader, sides[0].Marks) // they have just been read
	after, _ := query.ReadMetrics(sides[1].Reader, sides[1].Marks)
	if before != nil && after != nil && d.Differs() {
		a.printMetricDiff("Metrics", compare.Metrics(before, after, tolerance), c.Int("limit"))
	}
	return d.Differs(), nil
}

func (a *app) printTableDiff(d *compare.TableDiff, tolerance float64) {
	matched := "matched by position"
	if len(d.Key) > 0 {
		matched = "matched by " + strings.Join(d.Key, ", ")
	}
	if d.Reordered {
		matched += ", in another order"
	}
	if tolerance > 0 {
		matched += ", to within " + query.Number(tolerance)
	}
	if !d.Differs() {
		a.out.Printf("Nothing differs: %s, %s.\n", terminal.Count(d.Same, "row"), terminal.Clean(matched))
		return
	}
	a.section("Columns", d.Schema)
	a.subheading("Rows", fmt.Sprintf("%d added, %d removed, %d changed, %d the same; %s",
		d.Added, d.Removed, d.Changed, d.Same, matched))
	for _, name := range d.FewAdded {
		a.out.Printf("  %s %s\n", a.out.Paint(terminal.Green, "+"), terminal.Clean(name))
	}
	for _, name := range d.FewRemoved {
		a.out.Printf("  %s %s\n", a.out.Paint(terminal.Red, "-"), terminal.Clean(name))
	}
	if d.Changed > 0 {
		a.out.Printf("\n")
		a.printBands(d.Columns())
	}
}

// diffFiles compares two texts line by line, and anything else file by file.
func (a *app) diffFiles(c *cli.Context, title string, before, after []artifact.File) (bool, error) {
	changes, err := compare.Files(c.Context, before, after)
	if err != nil {
		return false, err
	}
	a.heading(title, "")
	if len(changes) == 0 {
		a.out.Printf("Nothing differs: %s with the same bytes.\n", terminal.Count(len(after), "file"))
		return false, nil
	}
	if len(before) == 1 && len(after) == 1 && max(before[0].Size, after[0].Size) < artifact.Small {
		was, _ := before[0].Text() // both have just been hashed
		is, _ := after[0].Text()
		if was != nil && is != nil {
			for _, line := range compare.Lines(was, is) {
				style := map[byte]terminal.Style{'+': terminal.Green, '-': terminal.Red, '@': terminal.Dim}[line[0]]
				a.out.Printf("%s\n", a.out.Paint(style, terminal.Clean(strings.ReplaceAll(line, "\t", "    "))))
			}
			return true, nil
		}
	}
	a.section("Files", xslices.Few(changes, c.Int("limit")))
	return true, nil
}
