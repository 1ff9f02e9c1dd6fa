package cli

import (
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/report"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) reportVerb() *cli.Command {
	return &cli.Command{
		Name: "report", Usage: "write a run's results, figures, graph and logs as one HTML file", ArgsUsage: "[@RUN]",
		Description: "The file works offline and can be mailed. It holds parameters, first rows and the ends of logs.\n\n" +
			"  fovea report\n  fovea report @baseline -o baseline.html",
		Flags:  []cli.Flag{&cli.StringFlag{Name: "o", Value: "report.html", Usage: "write to `FILE`"}},
		Before: operands(0, 1),
		Action: a.report,
	}
}

func (a *app) report(c *cli.Context) error {
	name, isRun := strings.CutPrefix(c.Args().First(), "@")
	if c.Args().Present() && !isRun {
		return project.Usagef("%q is not a run, such as @3 or @~1; name the file with -o", name)
	}
	file := c.String("o")
	if ext := artifact.Ext(file); ext != ".html" && ext != ".htm" {
		return project.Usagef("-o needs a name that ends in .html, not %q", file)
	}
	finder, err := a.finder(c)
	if err != nil {
		return err
	}
	run, err := finder.Run(name)
	if err != nil {
		return project.Usage(err)
	}
	if err := query.Save(file, func(w io.Writer) error { return report.Write(c.Context, w, finder, run) }); err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err == nil {
		a.out.Printf("Wrote %s: run %s, %s\n", terminal.Clean(file), runTitle(run), bytesText(info.Size()))
	}
	return err
}
