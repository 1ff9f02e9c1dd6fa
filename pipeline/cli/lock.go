package cli

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) lockVerb() *cli.Command {
	return &cli.Command{
		Name: "lock", Usage: "write the digest of every source and output to fovea.lock",
		Description: "Every job must be built. The lock holds the --set of the latest run too.\n\n" +
			"  fovea run && fovea lock && git add fovea.lock",
		Before: operands(0, 0),
		Action: func(c *cli.Context) error {
			proj, err := a.project(c)
			if err != nil {
				return err
			}
			l, changed, err := upkeep.WriteLock(c.Context, proj, a.library, a.waiting)
			if unbuilt, is := errors.AsType[*upkeep.UnbuiltError](err); is {
				return project.Usagef("%w; build it with: %s", err, a.command("run", setArguments(unbuilt.Set)...))
			} else if err != nil {
				return err
			}
			verdict, with := "Wrote", ""
			if !changed {
				verdict = "Unchanged"
			}
			if len(l.Set) > 0 {
				with = ", with " + terminal.Clean(strings.Join(setArguments(l.Set), " "))
			}
			a.success(verdict, " %s: %s, %s%s\n", filepath.Base(lock.Path(proj.File)),
				terminal.Count(len(l.Jobs), "job"), terminal.Count(len(l.Sources), "source"), with)
			vouched := xslices.Filter(l.Jobs, func(job lock.Job) bool { return job.Vouched() != "" })
			a.noteVouched(len(vouched))
			return nil
		},
	}
}

func setArguments(set []string) (args []string) {
	for _, each := range set {
		args = append(args, "--set", each)
	}
	return args
}
