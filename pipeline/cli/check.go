package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) checkVerb() *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "find what is wrong with the pipeline file, without running anything", ArgsUsage: " ",
		Description: "  fovea check\n  fovea -f other.yaml check --set photos=./photos",
		Flags:       []cli.Flag{setFlag()},
		Before:      operands(0, 0),
		Action: func(c *cli.Context) error {
			pipeline, err := a.load(c)
			if err == nil {
				a.out.Printf("%s is valid: %s, %s\n",
					c.String("f"), terminal.Count(len(pipeline.Stages), "stage"), terminal.Count(len(pipeline.Jobs), "job"))
			}
			return err
		},
	}
}
