package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/look/inspect"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

func (a *app) showVerb() *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "look inside an artifact", ArgsUsage: "REF",
		Description: "REF is SELECTOR[:PORT][@RUN], or a path that starts with ./, ../ or /.\nA sweep is shown as one table, and metrics with a column each.\n\n" +
			"  fovea show results\n  fovea show score/alpha=0.1@~1 --sort -value --limit 5\n  fovea show features --stats\n" +
			"  fovea show images --png sheet.png\n  fovea show ./table.parquet --format csv",
		Flags: append(queryFlags("20 for a table"),
			&cli.StringFlag{Name: "format", Value: "table", Usage: "print a `table`, or every row as csv or jsonl"},
			&cli.BoolFlag{Name: "all", Usage: "every metric, even if they fill more than two screens"},
			&cli.BoolFlag{Name: "stats", Usage: "describe each column: nulls, NaNs, range, mean and sd"},
			&cli.StringFlag{Name: "png", Usage: "draw a contact sheet, heat map or scatter in `FILE`"},
		),
		Action: a.show,
	}
}

func queryFlags(usualLimit string) []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "columns", Usage: "only these columns: `A,B`"},
		&cli.StringSliceFlag{Name: "sort", Usage: "sort by these columns: `A,-B` is A up, then B down"},
		&cli.IntFlag{Name: "limit", Base: 10, Usage: "at most `N` rows", DefaultText: usualLimit},
	}
}

func queryOf(c *cli.Context) (inspect.Query, error) {
	query := inspect.Query{Columns: list(c, "columns"), Sort: list(c, "sort"), Limit: -1}
	if c.Int("limit") < 0 {
		return query, engine.Usage(errors.New("--limit must be at least 0"))
	} else if c.IsSet("limit") {
		query.Limit = c.Int("limit")
	}
	return query, nil
}

// wholly has files of any size hashed before they are read.
const wholly = math.MaxInt64

// How much is shown without --limit.
const (
	usualRows    = 20
	usualPivoted = 120
	usualListed  = 200
)

func (a *app) show(c *cli.Context) error {
	args, err := operands(c, 1, 1)
	format, formatErr := choice(c, "format", "table", "csv", "jsonl")
	query, queryErr := queryOf(c)
	if err = errors.Join(err, formatErr, queryErr); err != nil {
		return err
	} else if c.IsSet("png") && (c.Bool("stats") || c.IsSet("format")) {
		return engine.Usage(errors.New("--png cannot go with --stats or --format"))
	}
	artifact, err := a.artifact(c, args[0])
	if err != nil {
		return err
	}
	checked := int64(inspect.Small)
	if len(query.Sort) > 0 || query.Limit < 0 && (format != "table" || c.Bool("stats")) {
		checked = wholly
	}
	files, err := artifact.Files(c.Context, checked)
	if err != nil {
		return err
	}
	open := inspect.AsTable
	if format != "table" || c.Bool("stats") || len(query.Columns)+len(query.Sort) > 0 {
		open = inspect.Table
	}
	reader, err := open(files)
	if err == nil && reader != nil {
		query.Marks, err = artifact.RowMarks(c.Context)
	}
	title := titleOf(artifact.Name, artifact)
	switch {
	case err != nil:
		return err
	case reader == nil && c.IsSet("png"):
		return a.saveDrawing(c.String("png"), artifact, func() (inspect.Drawing, error) {
			return inspect.DrawFiles(files, query.Limit, title)
		})
	case reader == nil:
		return a.showFiles(c, artifact, files, query)
	case format == "table" && !c.Bool("stats") && !c.IsSet("png"):
		return a.showTable(c, artifact, reader, query)
	}
	if query, err = query.Resolve(reader); err != nil {
		return engine.Usage(err)
	} else if c.IsSet("png") {
		return a.saveDrawing(c.String("png"), artifact, func() (inspect.Drawing, error) {
			return inspect.Draw(reader, query, title, inspect.Axes(files))
		})
	}
	rows := inspect.Until(c.Context, inspect.Rows(reader, query))
	if c.Bool("stats") {
		stats, err := inspect.Stats(c.Context, reader, query, map[string]int{"table": 4, "csv": 15, "jsonl": 15}[format])
		if err != nil {
			return err
		} else if format == "table" {
			a.tableHeading(artifact, reader)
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
		case b < ' ' && b != '\n' && b != '\t', b == 0x7f, b == 0xc2 && i+1 < len(data) && data[i+1] < 0xa0:
			_, _ = fmt.Fprintf(out, `\x%02x`, b) // Flush reports a failure
		case i > 0 && data[i-1] == 0xc2 && b < 0xa0:
			_, _ = fmt.Fprintf(out, `\x%02x`, b)
		default:
			_ = out.WriteByte(b)
		}
	}
	return len(data), out.Flush()
}

func (a *app) tableHeading(artifact *inspect.Artifact, reader *schemas.Reader) {
	facts := []string{terminal.Count(reader.Len(), "row"), terminal.Count(len(reader.Shape().Names()), "column"), humanize.Bytes(uint64(artifact.Size()))}
	if len(artifact.Parts) > 1 {
		facts = append(facts, fmt.Sprintf("from %d jobs", len(artifact.Parts)))
	}
	a.heading(titleOf(artifact.Name, artifact), strings.Join(facts, ", "))
	a.out.Printf("\n")
}

func (a *app) showTable(c *cli.Context, artifact *inspect.Artifact, reader *schemas.Reader, query inspect.Query) error {
	metrics, err := inspect.ReadMetrics(reader, query.Marks)
	if err != nil {
		return err
	} else if metrics.Pivots(query) {
		a.tableHeading(artifact, reader)
		a.showPivot(c, metrics, query)
		return nil
	} else if query, err = query.Resolve(reader); err != nil {
		return engine.Usage(err)
	}
	if query.Limit < 0 && metrics != nil {
		query.Limit = usualPivoted
	} else if query.Limit < 0 {
		query.Limit = usualRows
	}
	view, err := inspect.Preview(reader, query)
	if err != nil {
		return err
	}
	a.tableHeading(artifact, reader)
	a.printView(view)
	a.more(reader.Len()-len(view.Rows), "row")
	return nil
}

func (a *app) more(n int, noun string) {
	if n > 0 {
		a.remark("… and " + terminal.Count(n, "more "+noun) + "; see --limit")
	}
}

func (a *app) saveDrawing(file string, artifact *inspect.Artifact, draw func() (inspect.Drawing, error)) error {
	const dpi = 200
	ext := strings.ToLower(filepath.Ext(file))
	if ext != ".png" && ext != ".svg" {
		return engine.Usage(fmt.Errorf("--png needs a name that ends in .png or .svg, not %q", file))
	}
	drawing, err := draw()
	if err != nil {
		return fmt.Errorf("%s cannot be drawn: %w", artifact.Name, err)
	}
	write := drawing.WriteSVG
	if ext == ".png" {
		write = func(w io.Writer) error { return drawing.WritePNG(w, dpi) }
	}
	if err := inspect.Save(file, write); err != nil {
		return err
	}
	a.out.Printf("Wrote %s: %s\n", terminal.Clean(file), terminal.Clean(drawing.What))
	return nil
}

// textOf returns the start of a file that is text for a person, or nil.
func textOf(file inspect.Leaf) ([]byte, error) {
	in, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(in, inspect.Small))
	if len(text) == inspect.Small {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	if len(text) == 0 || !utf8.Valid(text) || bytes.ContainsRune(text, 0) || file.Ext() == ".svg" {
		return nil, err
	}
	return text, err
}

// showFiles prints one text file, and otherwise lists what there is.
func (a *app) showFiles(c *cli.Context, artifact *inspect.Artifact, files []inspect.Leaf, query inspect.Query) error {
	if query.Limit < 0 {
		query.Limit = usualListed
	}
	if len(files) == 1 && !artifact.HasFolder() {
		text, err := textOf(files[0])
		if err != nil {
			return err
		} else if text != nil {
			lines := slices.Collect(bytes.Lines(text))
			if c.IsSet("limit") || a.out.Interactive {
				text = bytes.Join(lines[:min(len(lines), query.Limit)], nil)
			}
			_, err = a.text().Write(text)
			if rest := files[0].Size - int64(len(text)); rest > 0 {
				a.err.Printf("… and %s more; see --limit, or fovea export\n", humanize.Bytes(uint64(rest)))
			}
			return err
		}
	}
	marks, err := artifact.FileMarks(c.Context)
	if err != nil {
		return err
	}
	var size int64
	var rows [][]terminal.Cell
	for i, file := range files {
		size += file.Size
		if i >= query.Limit {
			continue
		}
		row := []terminal.Cell{{Text: humanize.Bytes(uint64(file.Size)), Right: true}, {Text: file.Place()}}
		if marks != nil {
			row = append(row, terminal.Cell{Text: marks.At(i), Style: terminal.Yellow})
		}
		rows = append(rows, row)
	}
	a.heading(titleOf(artifact.Name, artifact), terminal.Count(len(files), "file")+", "+humanize.Bytes(uint64(size)))
	a.out.Printf("\n")
	a.out.List(rows)
	a.more(len(files)-len(rows), "file")
	if artifact.Run != nil && len(files) > 0 {
		to := "copy/"
		if len(files) == 1 {
			to = filepath.Base(files[0].Name)
		}
		a.out.Printf("\n")
		a.remark("Get a copy with: " + a.command("export", c.Args().First(), to))
	}
	return nil
}
