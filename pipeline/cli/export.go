package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/dataset"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) exportVerb() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "write an artifact as Parquet, Arrow, CSV, NumPy, PNGs or a data set", ArgsUsage: "REF FILE",
		Description: "FILE ends in .parquet, .arrow, .csv, .jsonl or .npy, or in / for a folder of PNGs.\n" +
			"What is no table is copied. A file is replaced only by a whole new one.\n\n" +
			"  fovea export results results.csv\n  fovea export features@~1 features.npy\n  fovea export images pictures/\n" +
			"  fovea export split release/ --as huggingface",
		Flags: append(queryFlags("all"),
			&cli.StringFlag{Name: "as", Usage: "write images as a data set in `FORMAT`: " + strings.Join(dataset.Formats, ", ")},
			&cli.StringFlag{Name: "label", Value: "label", Usage: "with --as, the `COLUMN` of classes"},
			&cli.StringFlag{Name: "split", Value: "split", Usage: "with --as, the `COLUMN` that names each row's split"}),
		Before: operands(2, 2),
		Action: a.export,
	}
}

func (a *app) export(c *cli.Context) error {
	args := c.Args().Slice()
	if !c.IsSet("as") && (c.IsSet("label") || c.IsSet("split")) {
		return project.Usagef("--label and --split go with --as")
	}
	found, q, err := a.queried(c)
	if err != nil {
		return err
	}
	var what string
	if c.IsSet("as") {
		what, err = a.exportDataset(c, found, q, args[1])
	} else {
		what, err = query.Export(c.Context, found, q, args[1])
	}
	if err == nil {
		a.out.Printf("Wrote %s: %s\n", terminal.Clean(args[1]), terminal.Clean(what))
	}
	return err
}

// exportDataset adds the lineage, which the kind dataset.export cannot see.
func (a *app) exportDataset(c *cli.Context, found *artifact.Artifact, q query.Query, to string) (string, error) {
	format, err := choice(c, "as", dataset.Formats...)
	if err != nil {
		return "", err
	}
	options := dataset.Options{Format: format, Split: c.String("split"), Label: c.String("label"), ShardBytes: dataset.UsualShardBytes}
	if found.Run != nil {
		finder, err := a.finder(c)
		if err != nil {
			return "", err
		}
		options.Lineage = artifact.Spell(finder.Lineage(found.Run, found.Jobs(), false))
	}
	return query.ExportDataset(c.Context, found, q, to, options, func(format string, args ...any) {
		a.warn(terminal.Clean(fmt.Sprintf(format, args...)))
	})
}
