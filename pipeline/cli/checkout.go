package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) checkoutVerb() *cli.Command {
	return &cli.Command{
		Name: "checkout", Usage: "write a run's pipeline files and sources into a new folder", ArgsUsage: "@RUN DIR",
		Description: "Every run keeps its pipeline files and its small sources, and any that keep: names.\n" +
			"Nothing is overwritten.\n\n  fovea checkout @best ../best",
		Before: operands(2, 2),
		Action: a.checkout,
	}
}

func (a *app) checkout(c *cli.Context) error {
	proj, err := a.project(c)
	if err != nil {
		return err
	}
	run, err := proj.History.Find(strings.TrimPrefix(c.Args().First(), "@"))
	if err != nil {
		return project.Usage(err)
	}
	dir := c.Args().Get(1)
	written, lacking, err := upkeep.Checkout(c.Context, proj, run, dir)
	if err != nil {
		return err
	}
	a.success("Wrote", " %s of run %s to %s\n", terminal.Count(written, "file"), runTitle(run), terminal.Clean(dir))
	if run.Commit != "" {
		a.out.Printf("Git was at %s.\n", run.Commit)
	}
	if len(lacking) > 0 {
		a.warn("these were not kept or are lost, so copy or link them yourself: " +
			terminal.Clean(strings.Join(xslices.Few(lacking, 12), ", ")) +
			"; to keep a large source from now on, name it under keep:")
	}
	there := app{flags: " -C " + shellWord(dir)}
	if name := filepath.Base(proj.File); name != project.DefaultFile {
		there.flags += " -f " + shellWord(name)
	}
	if slices.ContainsFunc(run.Jobs, func(job *history.Job) bool { return job.Vouched != "" }) {
		a.warn("that run had results that were accepted or resumed, which a run of these files will make anew")
	}
	set := proj.SetOf(run.Header, proj.Dir)
	a.out.Printf("Run it with: %s\n", a.out.Paint(terminal.Cyan, terminal.Clean(there.command("run", setArguments(set)...))))
	return nil
}
