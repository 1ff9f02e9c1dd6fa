package cli

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) debugVerb() *cli.Command {
	return &cli.Command{
		Name: "debug", Usage: "open a shell in a job's folder, with its variables", ArgsUsage: "JOB",
		Description: "The folder is as the job's last failed try left it or, if the job has changed since,\n" +
			"as it would start. Nothing done there becomes a result.\n\n  fovea debug fit/alpha=0.1/seed=2",
		Flags:  []cli.Flag{setFlag()},
		Before: operands(1, 1),
		Action: func(c *cli.Context) error {
			name := c.Args().First()
			pipeline, err := a.load(c)
			if err != nil {
				return err
			}
			return engine.Debug(c.Context, pipeline, name, func(shell *exec.Cmd, failedBefore bool) error {
				state := "as it would start"
				if failedBefore {
					state = "as its failed try left it"
				}
				a.err.Printf("This is the folder of %s, %s.\nRun it with: %s\nLeave with: exit\n",
					name, state, a.err.Paint(terminal.Cyan, execute.RerunLine))
				shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr
				signal.Reset(os.Interrupt)
				signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is the shell's
				err := shell.Run()
				if _, exited := errors.AsType[*exec.ExitError](err); exited {
					return errReported
				}
				return err
			})
		},
	}
}
