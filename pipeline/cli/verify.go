package cli

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) verifyVerb() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "rebuild from nothing, and compare the bytes", ArgsUsage: "[SELECTOR...]",
		Description: "It compares with fovea.lock, or else with the latest run, and uses their --set.\n" +
			"No result, record or output is changed. A difference exits with 1.\n\n  fovea verify\n  fovea verify fit/seed=2",
		Flags: []cli.Flag{setFlag(), coresFlag("use `N` cores")},
		Action: func(c *cli.Context) error {
			proj, err := a.project(c)
			if err != nil {
				return err
			}
			display := a.newProgress(false)
			verdict, err := upkeep.Verify(c.Context, proj, a.library, c.StringSlice("set"), engine.RunOptions{
				Select: c.Args().Slice(), CPUs: c.Int("j"), Events: func(event engine.Event) { display.event(withoutPointers(event)) },
			})
			display.close()
			if err != nil {
				return err
			}
			return a.printVerdict(verdict)
		},
	}
}

// withoutPointers keeps a failure from pointing to a log and a folder that go with the scratch store.
func withoutPointers(event engine.Event) engine.Event {
	if e, is := event.(engine.Finished); is {
		if failure, is := errors.AsType[*execute.Failure](e.Err); is {
			text := failure.Error()
			for _, line := range failure.Tail {
				text += "\n  │ " + terminal.Cut(terminal.Clean(terminal.Unstyle(line)), 500)
			}
			e.Err = errors.New(text)
		}
		return e
	}
	return event
}

func (a *app) printVerdict(v *upkeep.Verdict) error {
	if len(v.Differences) == 0 {
		a.success("Verified", ": %s rebuilt to the same bytes as %s\n", terminal.Count(v.Same, "job"), v.Against)
		a.out.Print(unlessZero("%d of them did so although a source, code, parameter or tool has changed.\n", v.Rekeyed))
		if len(v.Confirmed) > 0 {
			a.out.Printf("That includes what had been accepted or resumed, which was really run: %s\n",
				terminal.Clean(strings.Join(xslices.Few(v.Confirmed, 6), ", ")))
		}
		if v.Rekeyed > 0 && v.Locked {
			a.out.Printf("Bring the lock up to date with: %s && %s\n", a.command("run"), a.command("lock"))
		}
		return nil
	}
	for _, d := range v.Differences[:min(len(v.Differences), upkeep.MostExplained)] {
		a.out.Printf("%s differs\n", a.out.Paint(terminal.Bold, terminal.Clean(d.Job)))
		var rows [][]terminal.Cell
		for _, cause := range d.Causes {
			rows = append(rows, []terminal.Cell{{Text: "  " + string(cause.Blame), Style: terminal.Yellow}, {Text: cause.Text}})
		}
		for _, line := range d.Outputs {
			rows = append(rows, []terminal.Cell{{Text: "  output", Style: terminal.Dim}, {Text: line}})
		}
		a.out.List(rows)
		a.out.Printf("\n")
	}
	if more := len(v.Differences) - upkeep.MostExplained; more > 0 {
		a.out.Printf("and %s, from %s\n\n", terminal.Count(more, "more job"), terminal.Clean(v.Differences[upkeep.MostExplained].Job))
	}
	counts := terminal.Count(len(v.Differences), "job") + unlessZero(", and %d more downstream", v.Below)
	a.out.Printf("%s from %s: %s; %d the same\n", a.out.Paint(terminal.Red, "Different"), v.Against, counts, v.Same)
	return errReported
}
