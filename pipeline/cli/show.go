package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/pipeline/internal/look/view"
	"github.com/fovea-dag/fovea/schemas"
)

func (a *app) showVerb() *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "look inside an artifact", ArgsUsage: "REF",
		Description: "REF is SELECTOR[:PORT][@RUN], or a path that starts with ./, ../ or /.\n" +
			"A sweep is shown as one table, and metrics with a column each.\n\n" +
			"  fovea show results\n  fovea show score/alpha=0.1@~1 --sort -value --limit 5\n  fovea show features --stats\n" +
			"  fovea show results --runs all --sort -accuracy\n" +
			"  fovea show guesses --where 'guess != label' --images photos --png wrong.png\n" +
			"  fovea show images --png sheet.png\n  fovea show ./table.parquet --format csv",
		Flags: append(queryFlags("20 for a table"),
			&cli.StringFlag{Name: "format", Value: "table", Usage: "print a `table`, or every row as csv or jsonl"},
			&cli.BoolFlag{Name: "all", Usage: "every metric, even if they fill more than two screens"},
			&cli.BoolFlag{Name: "stats", Usage: "describe each column: nulls, NaNs, range, mean and sd"},
			&cli.StringFlag{Name: "png", Usage: "draw a contact sheet, heat map or scatter in `FILE`"},
		),
		Before: operands(1, 1),
		Action: a.show,
	}
}

func queryFlags(usualLimit string) []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "columns", Usage: "only these columns: `A,B`"},
		&cli.StringFlag{Name: "where", Usage: "only the rows for which `EXPR` holds, as in table.filter"},
		&cli.StringFlag{Name: "runs", Usage: "stack it from the runs in `LIST`: all, 3..9 or 3,7,best"},
		&cli.StringFlag{Name: "images", Usage: "add the pictures of the table `REF`, by id"},
		&cli.StringSliceFlag{Name: "sort", Usage: "sort by these columns: `A,-B` is A up, then B down"},
		&cli.IntFlag{Name: "limit", Base: 10, Usage: "at most `N` rows", DefaultText: usualLimit, Action: atLeast(0, "--limit")},
	}
}

// How much is shown without --limit.
const (
	usualRows    = 20
	usualPivoted = 120
	usualListed  = 200
)

func (a *app) show(c *cli.Context) error {
	format, err := choice(c, "format", flagValues["show --format"]...)
	if err != nil {
		return err
	}
	if c.IsSet("png") && (c.Bool("stats") || c.IsSet("format")) {
		return project.Usagef("--png cannot go with --stats or --format")
	}
	found, q, err := a.queried(c)
	if err != nil {
		return err
	}
	checked := found.PreviewCheck()
	if len(q.Sort) > 0 || q.Where != "" || q.Limit < 0 && (format != "table" || c.Bool("stats")) {
		checked = artifact.VerifyAll
	}
	files, err := found.Files(c.Context, checked)
	if err != nil {
		return err
	}
	open := artifact.AsTable
	if format != "table" || c.Bool("stats") || q.Reshapes() {
		open = artifact.OpenTable
	}
	reader, err := open(files)
	if err == nil && reader != nil {
		if q.Images != nil && format == "table" && !c.Bool("stats") {
			checked = q.Images.PreviewCheck()
		}
		reader, q, err = q.Narrow(c.Context, found, reader, checked)
	}
	title := titleOf(found.Name, found)
	switch {
	case err != nil:
		return err
	case reader == nil && c.IsSet("png"):
		return a.saveDrawing(c.String("png"), found, func() (view.Drawing, error) {
			return view.DrawFiles(files, q.Limit, title)
		})
	case reader == nil:
		return a.showFiles(c, found, files, q)
	case format == "table" && !c.Bool("stats") && !c.IsSet("png"):
		return a.showTable(c, found, reader, q)
	}
	q, err = q.Resolve(reader)
	if err != nil {
		return project.Usage(err)
	}
	if c.IsSet("png") {
		return a.saveDrawing(c.String("png"), found, func() (view.Drawing, error) {
			return view.Draw(reader, q, title, artifact.Axes(files))
		})
	}
	rows := query.Until(c.Context, query.Rows(reader, q))
	if c.Bool("stats") {
		stats, err := query.Stats(c.Context, reader, q, map[string]int{"table": 4, "csv": 15, "jsonl": 15}[format])
		if err != nil {
			return err
		} else if format == "table" {
			a.tableHeading(found, reader)
			a.printBands(stats)
			return nil
		}
		rows = func(yield func(*schemas.Table, error) bool) { yield(stats.Table(), nil) }
	}
	if format == "jsonl" {
		return schemas.WriteJSONL(a.text(), rows)
	}
	return schemas.WriteCSV(a.text(), rows)
}

// text is stdout for a file's own text, which a pipe gets as it is.
func (a *app) text() io.Writer {
	if a.out.Interactive {
		return inert{a.out}
	}
	return a.out
}

// inert shows the bytes that could steer a terminal.
type inert struct{ to io.Writer }

func (w inert) Write(data []byte) (int, error) {
	out := bufio.NewWriter(w.to)
	for i, b := range data {
		switch {
		case b == '\r' && (i+1 == len(data) || data[i+1] == '\n'):
		case b < ' ' && b != '\n' && b != '\t', b == 0x7f,
			b == 0xc2 && i+1 < len(data) && data[i+1] < 0xa0, i > 0 && data[i-1] == 0xc2 && b < 0xa0: // the two bytes of a C1 control
			_, _ = fmt.Fprintf(out, `\x%02x`, b) // Flush reports a failure
		default:
			_ = out.WriteByte(b)
		}
	}
	return len(data), out.Flush()
}

func (a *app) tableHeading(found *artifact.Artifact, reader *schemas.Reader) {
	facts := []string{terminal.Count(reader.Len(), "row"), terminal.Count(len(reader.Shape().Names()), "column"), bytesText(found.Size())}
	if found.Runs != nil {
		facts = append(facts, "from "+terminal.Count(found.Runs.Len(), "run"))
	} else if len(found.Parts) > 1 {
		facts = append(facts, fmt.Sprintf("from %d jobs", len(found.Parts)))
	}
	a.heading(titleOf(found.Name, found), strings.Join(facts, ", "))
	a.out.Printf("\n")
}

func (a *app) showTable(c *cli.Context, found *artifact.Artifact, reader *schemas.Reader, q query.Query) error {
	metrics, err := query.ReadMetrics(reader, q.Marks)
	if err != nil {
		return err
	}
	if metrics.Pivots(q) {
		a.tableHeading(found, reader)
		a.showPivot(c, metrics, q)
		return nil
	}
	q, err = q.Resolve(reader)
	if err != nil {
		return project.Usage(err)
	}
	if q.Limit < 0 && metrics != nil {
		q.Limit = usualPivoted
	} else if q.Limit < 0 {
		q.Limit = usualRows
	}
	table, err := query.Preview(reader, q)
	if err != nil {
		return err
	}
	a.tableHeading(found, reader)
	a.printView(table)
	a.more(reader.Len()-len(table.Rows), "row")
	return nil
}

func (a *app) more(n int, noun string) {
	if n > 0 {
		a.remark("… and " + terminal.Count(n, "more "+noun) + "; see --limit")
	}
}

func (a *app) saveDrawing(file string, found *artifact.Artifact, draw func() (view.Drawing, error)) error {
	const dpi = 200
	ext := artifact.Ext(file)
	if ext != ".png" && ext != ".svg" {
		return project.Usagef("--png needs a name that ends in .png or .svg, not %q", file)
	}
	drawing, err := draw()
	if err != nil {
		return fmt.Errorf("%s cannot be drawn: %w", found.Name, err)
	}
	write := drawing.WriteSVG
	if ext == ".png" {
		write = func(w io.Writer) error { return drawing.WritePNG(w, dpi) }
	}
	if err := query.Save(file, write); err != nil {
		return err
	}
	a.out.Printf("Wrote %s: %s\n", terminal.Clean(file), terminal.Clean(drawing.What))
	return nil
}

// showFiles prints one text file, and otherwise lists what there is.
func (a *app) showFiles(c *cli.Context, found *artifact.Artifact, files []artifact.File, q query.Query) error {
	if q.Limit < 0 {
		q.Limit = usualListed
	}
	if len(files) == 1 && !found.HasFolder() {
		text, err := files[0].Text()
		if err != nil {
			return err
		} else if text != nil {
			lines := slices.Collect(bytes.Lines(text))
			if c.IsSet("limit") || a.out.Interactive {
				text = bytes.Join(lines[:min(len(lines), q.Limit)], nil)
			}
			_, err = a.text().Write(text)
			if rest := files[0].Size - int64(len(text)); rest > 0 {
				a.err.Printf("… and %s more; see --limit, or fovea export\n", bytesText(rest))
			}
			return err
		}
	}
	marks, err := found.FileMarks(c.Context)
	if err != nil {
		return err
	}
	var size int64
	var rows [][]terminal.Cell
	for i, file := range files {
		size += file.Size
		if i >= q.Limit {
			continue
		}
		row := []terminal.Cell{{Text: bytesText(file.Size), Right: true}, {Text: file.Place()}}
		if marks != nil {
			row = append(row, terminal.Cell{Text: marks.At(i), Style: terminal.Yellow})
		}
		rows = append(rows, row)
	}
	a.heading(titleOf(found.Name, found), terminal.Count(len(files), "file")+", "+bytesText(size))
	a.out.Printf("\n")
	a.out.List(rows)
	a.more(len(files)-len(rows), "file")
	if found.Run != nil && len(files) > 0 {
		to := "copy/"
		if len(files) == 1 {
			to = filepath.Base(files[0].Name)
		}
		a.footnote("Get a copy with: " + a.command("export", c.Args().First(), to))
	}
	return nil
}
