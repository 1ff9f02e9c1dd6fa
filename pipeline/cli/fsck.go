package cli

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) fsckVerb() *cli.Command {
	return &cli.Command{
		Name: "fsck", Usage: "check every byte of the store and the history",
		Description: "Damage exits with 1. A repair removes it, and the next run fills the gap.\n\n" +
			"  fovea fsck\n  fovea fsck --repair && fovea run",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "repair", Usage: "remove what is damaged"}},
		Before: operands(0, 0),
		Action: func(c *cli.Context) error {
			s, project, err := a.storeOf(c)
			if err != nil {
				return err
			}
			found, err := upkeep.Check(c.Context, s, project, c.Bool("repair"), func() { a.err.Printf("waiting for gc to end\n") })
			if err != nil {
				return err
			}
			cwd, _ := os.Getwd() // without it, paths are shown whole
			for _, fault := range found.Faults {
				path := terminal.Clean(strings.TrimPrefix(fault.Path, cwd+"/"))
				a.out.Printf("%s\n  %s\n", terminal.Clean(fault.Text), a.out.Paint(terminal.Dim, path))
			}
			faults := terminal.Count(len(found.Faults), "fault")
			switch {
			case len(found.Faults) == 0:
				a.success("Clean", ": %s (%s), %s, %s\n", terminal.Count(found.Objects, "object"), bytesText(found.Bytes),
					terminal.Count(found.Results, "result"), terminal.Count(found.Runs, "run"))
			case c.Bool("repair"):
				a.out.Printf("\n%s: %s\n", a.out.Paint(terminal.Green, "Repaired"), faults)
			default:
				a.out.Printf("\n%s: %s; repair with: %s\n", a.out.Paint(terminal.Red, "Damaged"), faults, a.command("fsck", "--repair"))
				return errReported
			}
			if len(found.Lost) > 0 {
				a.out.Printf("The store lacks %s of the latest run; rebuild with: %s\n",
					terminal.Count(len(found.Lost), "job"), a.command("run"))
			}
			return nil
		},
	}
}
