package schemas

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/fovea-dag/fovea/schemas/internal/arrays"
	"github.com/fovea-dag/fovea/schemas/internal/textual"
)

// WriteCSV streams a table as CSV with a header. A null is an empty cell and a
// vector is a JSON list. Text that a spreadsheet would run as a formula gets an
// apostrophe in front, which [Open] takes off again.
func WriteCSV(w io.Writer, batches iter.Seq2[*Table, error]) error {
	out := bufio.NewWriter(w)
	started := false
	err := eachBatch(batches, func(t *Table) error {
		cells := t.Names()
		if !started {
			for i, name := range cells {
				cells[i] = textual.Escape(name)
			}
			started = true
			if err := writeCells(out, cells); err != nil {
				return err
			}
		}
		isText := perColumn(t, Holds[string])
		for row := range t.rows {
			for i, c := range t.columns {
				cells[i] = exportedText(c.Array, row)
				if isText[i] {
					cells[i] = textual.Escape(cells[i])
				}
			}
			if err := writeCells(out, cells); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, out.Flush())
}

// writeCells quotes more than encoding/csv does: a spreadsheet may split at a
// semicolon or tab, and a lone empty cell would be a blank line.
func writeCells(out *bufio.Writer, cells []string) error {
	for i, cell := range cells {
		if strings.ContainsAny(cell, ",;|\t\"\r\n") || cell == "" && len(cells) == 1 {
			cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
	}
	_, err := out.WriteString(strings.Join(cells, ",") + "\n")
	return err
}

// WriteJSONL streams a table as one JSON object a line. JSON has no NaN or infinity, so they are null.
func WriteJSONL(w io.Writer, batches iter.Seq2[*Table, error]) error {
	out := bufio.NewWriter(w)
	err := eachBatch(batches, func(t *Table) error {
		keys := perColumn(t, func(c Column) string { return textual.Quote(c.Name) + ":" })
		var line []byte
		for row := range t.rows {
			line = append(line[:0], '{')
			for i, c := range t.columns {
				if i > 0 {
					line = append(line, ',')
				}
				line = appendJSON(append(line, keys[i]...), c.Array, row, false)
			}
			if _, err := out.Write(append(line, "}\n"...)); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, out.Flush())
}

// WriteArrow streams a table as an Arrow IPC file, which is also Feather version 2.
func WriteArrow(w io.Writer, batches iter.Seq2[*Table, error]) error {
	out := &counter{Writer: bufio.NewWriter(w)}
	var file *ipc.FileWriter
	err := eachBatch(batches, func(t *Table) (err error) {
		// A copy, because a slice of an array does not give the same bytes as an equal array.
		t, err = t.Take(arrays.Span(0, t.rows))
		if err != nil {
			return err
		}
		if err := checkUTF8(t); err != nil {
			return err
		}
		if file == nil {
			file, err = ipc.NewFileWriter(out, ipc.WithSchema(t.schema()))
			if err != nil {
				return err
			}
		}
		return file.Write(t.record())
	})
	if err != nil {
		return err
	} else if file == nil {
		return errNoColumns
	}
	return errors.Join(file.Close(), out.Flush())
}

// A counter answers the only seek that Arrow's writer makes, which asks where it is.
type counter struct {
	*bufio.Writer
	written int64
}

func (c *counter) Write(bytes []byte) (int, error) {
	c.written += int64(len(bytes))
	return c.Writer.Write(bytes)
}

func (c *counter) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return c.written, nil
}

func eachBatch(batches iter.Seq2[*Table, error], write func(*Table) error) error {
	for t, err := range batches {
		if err == nil {
			err = write(t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
