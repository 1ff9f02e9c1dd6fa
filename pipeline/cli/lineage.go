package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) lineageVerb() *cli.Command {
	return &cli.Command{
		Name: "lineage", Usage: "trace an artifact back to its sources", ArgsUsage: "REF",
		Description: "It lists each stage on the way, with its parameters. A path is looked up by its\n" +
			"bytes, so a renamed copy of any run's output is found.\n\n" +
			"  fovea lineage fit/seed=2\n  fovea lineage results@~1\n  fovea lineage ../paper/figure3.svg",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "every stage and parameter, even if they fill more than two screens"}},
		Before: operands(1, 1),
		Action: a.lineage,
	}
}

func (a *app) lineage(c *cli.Context) error {
	name := c.Args().First()
	finder, err := a.finder(c)
	if err != nil {
		return err
	}
	found, err := a.artifact(c, name)
	if err != nil {
		jobs, run, jobsErr := finder.Jobs(name)
		unbuilt := slices.ContainsFunc(jobs, func(job *history.Job) bool { return job.Key.IsZero() })
		if jobsErr != nil || unbuilt || strings.Contains(name, ":") {
			return err
		}
		a.freshness(c, finder, run, jobs)
		a.printLineage(c, finder, name, run, jobs) // a stage's ports all have one lineage
		return nil
	}
	if found.Run != nil {
		a.printLineage(c, finder, found.Name, found.Run, found.Jobs())
		return nil
	}
	matches, digest, err := finder.Identify(c.Context, name)
	if err != nil {
		return err
	} else if len(matches) == 0 {
		return project.Usagef("no run of this project made the bytes of %s (sha256 %s); "+
			"it is a source, or was edited, exported or made elsewhere",
			name, digest.Short())
	}
	match := matches[0]
	a.freshness(c, finder, match.Run, []*history.Job{match.Job})
	a.printLineage(c, finder, name+" is "+match.Name, match.Run, []*history.Job{match.Job})
	var others []string
	for _, other := range matches[1:] {
		others = append(others, other.Name)
	}
	if others != nil {
		a.footnote("The same bytes are also " + strings.Join(xslices.Few(others, 4), ", "))
	}
	return nil
}

// printLineage folds the studies if it is too long for a glance, and then leaves out the parameters.
func (a *app) printLineage(c *cli.Context, finder artifact.Finder, title string, run *history.Run, jobs []*history.Job) {
	a.heading(title, fmt.Sprintf("in run %s, %s", runTitle(run), run.Started.Local().Format("2006-01-02 15:04")))
	a.out.Printf("\n")
	steps := finder.Lineage(run, jobs, false)
	text := a.lineageText(steps)
	long := func() bool { return strings.Count(text, "\n") > a.glance(c) }
	var omitted []string
	if long() {
		all := len(steps)
		steps = finder.Lineage(run, jobs, true)
		if len(steps) < all {
			text, omitted = a.lineageText(steps), []string{"the stages inside each ■"}
		}
	}
	if long() {
		for i := range steps {
			steps[i].Settings = nil
		}
		text, omitted = a.lineageText(steps), append(omitted, "the parameters")
	}
	a.out.Print(text)
	if len(omitted) > 0 {
		a.footnote("Left out to fit: " + strings.Join(omitted, ", and ") + ".")
		a.remark("See them with: " + a.command("lineage", c.Args().First(), "--all"))
	}
}

// lineageText turns the graph over, so that it reads from the artifact down to the sources.
func (a *app) lineageText(steps []artifact.Step) string {
	last := len(steps) - 1
	from, notes := make([][]int, len(steps)), make([][]string, len(steps))
	marks, rows := make([]terminal.Cell, len(steps)), make([][]terminal.Cell, len(steps))
	for i, step := range steps {
		for _, parent := range step.From {
			from[last-parent] = append(from[last-parent], last-i)
		}
		about := strings.TrimSuffix(step.Uses()+", "+step.Size(), ", ")
		marks[last-i], notes[last-i] = markOf(step.Node), slices.Concat(step.Remarks, step.Settings)
		rows[last-i] = []terminal.Cell{{Text: step.Name, Style: terminal.Bold}, {Text: about, Style: terminal.Dim}}
		marks[last-i].Style = terminal.Cyan
	}
	return a.rails(from, marks, rows, notes)
}
