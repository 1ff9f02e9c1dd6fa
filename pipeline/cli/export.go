package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) exportVerb() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "write an artifact as Parquet, Arrow, CSV, NumPy or PNGs", ArgsUsage: "REF FILE",
		Description: "FILE ends in .parquet, .arrow, .csv, .jsonl or .npy, or in / for a folder of PNGs.\n" +
			"What is no table is copied. A file is replaced only by a whole new one.\n\n" +
			"  fovea export results results.csv\n  fovea export features@~1 features.npy\n  fovea export images pictures/",
		Flags:  queryFlags("all"),
		Before: operands(2, 2),
		Action: a.export,
	}
}

func (a *app) export(c *cli.Context) error {
	args := c.Args().Slice()
	found, err := a.artifact(c, args[0])
	if err != nil {
		return err
	}
	what, err := query.Export(c.Context, found, queryOf(c), args[1])
	if err == nil {
		a.out.Printf("Wrote %s: %s\n", terminal.Clean(args[1]), terminal.Clean(what))
	}
	return err
}
