package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
)

func (a *app) tagVerb() *cli.Command {
	return &cli.Command{
		Name: "tag", Usage: "name a run, and keep it from gc", ArgsUsage: "[@RUN] NAME",
		Description: "Without @RUN it names the latest. A name that another run has moves to this one.\n\n" +
			"  fovea tag @9 best\n  fovea tag --delete best",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "delete", Usage: "free the name, so that gc may take its run"}},
		Before: operands(1, 2),
		Action: a.tag,
	}
}

func (a *app) tag(c *cli.Context) error {
	proj, err := a.project(c)
	if err != nil {
		return err
	}
	args := append([]string{""}, c.Args().Slice()...)
	name, tag := strings.TrimPrefix(args[len(args)-2], "@"), strings.TrimPrefix(args[len(args)-1], "@")
	if c.Bool("delete") && c.NArg() > 1 {
		return project.Usagef("--delete takes only the name, as in fovea tag --delete best")
	}
	if !c.Bool("delete") && (strings.HasPrefix(args[len(args)-1], "@") || tag == "all") {
		return project.Usagef("end with a name for the run, other than all and without an @, as in fovea tag @9 best")
	}
	if c.Bool("delete") {
		id, err := upkeep.Untag(c.Context, proj, tag, a.waiting)
		if err == nil {
			a.success("Deleted", " the tag %s of run @%d\n", tag, id)
		}
		return err
	}
	run, from, err := upkeep.Tag(c.Context, proj, name, tag, a.waiting)
	if err != nil {
		return err
	}
	a.success("Tagged", " run @%d as @%s%s\n", run.ID, tag, unlessZero(", which was @%d", slices.Max(append(from, 0))))
	return nil
}
