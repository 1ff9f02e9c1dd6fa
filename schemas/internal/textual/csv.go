package textual

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// CSV is a file of delimited text whose columns have been typed.
type CSV struct {
	in Input
	layout
	guesses []*guess // nil for a column with neither a name nor a value
	rows    int
	listed  map[int]bool // the columns with a cell such as 1,2,3, whose commas are no decimal marks
}

// totals are what a spreadsheet's last row is called. A program's "total" is more likely a result.
var totals = []string{"Total", "Totals", "TOTAL", "Grand Total", "Sum", "SUM", "Summe", "Gesamt", "Totale", "Totaal"}

// OpenCSV reads the whole file, to type its columns.
func OpenCSV(in Input) (*CSV, error) {
	l, err := in.findLayout()
	if err != nil {
		return nil, err
	}
	f := &CSV{in: in, layout: l, listed: map[int]bool{}}
	if err := f.nameColumns(); err != nil {
		return nil, err
	}
	var last place
	err = f.scan(func(cells []string, line int) error {
		f.rows++
		last = place{line, cmp.Or(cells...)}
		for i, cell := range cells {
			if err := f.see(i, cell, line); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if in.LastLine == 0 && f.rows > 2 && slices.Contains(totals, strings.TrimRight(last.cell, ": ")) &&
		slices.ContainsFunc(f.columns(), (*guess).endsInSum) {
		return nil, fmt.Errorf("line %d is a total of the rows above it; "+
			"delete it, or read the file with table.import and set last_line to %d, or to %d to keep it", last.line, last.line-1, last.line)
	}
	separator := f.separator
	if len(f.names) == 1 {
		separator = ','
	}
	return f, resolveReadings(f.columns(), separator)
}

func (f *CSV) nameColumns() error {
	if len(f.names) > maxColumns {
		return fmt.Errorf("line %d has %d cells, and a table may have %d columns", f.headerLine, len(f.names), maxColumns)
	}
	f.guesses = make([]*guess, len(f.names))
	seen := map[string]bool{}
	for i, name := range f.names {
		if seen[name] {
			return fmt.Errorf("line %d names two columns %q; rename one, or read the file with table.import and set names or header_line",
				f.headerLine, name)
		}
		if name != "" {
			f.guesses[i], seen[name] = newGuess(name, f.in), true
		}
	}
	return f.in.checkTypes(append(slices.Clone(f.names), f.indexName()))
}

// indexName is for a first column that has no name, which is how pandas and R write their row labels.
func (f *CSV) indexName() string { return freeName("index", f.names) }

func (f *CSV) see(column int, cell string, line int) error {
	if err := checkEncoding(cell, line); err != nil {
		return err
	}
	if f.guesses[column] == nil {
		switch {
		case strings.TrimSpace(cell) == "":
			return nil
		case column > 0:
			return fmt.Errorf("line %d has %s in column %d, which has no name on line %d; "+
				"name it, or read the file with table.import and set header_line or names", line, brief(cell), column+1, f.headerLine)
		}
		f.guesses[0] = newGuess(f.indexName(), f.in)
	}
	if f.in.AsText && strings.Count(cell, ",") > 1 && strings.Trim(cell, "0123456789,- ") == "" {
		f.listed[column] = true
	}
	return f.guesses[column].see(cell, line)
}

func (f *CSV) columns() []*guess {
	return xslices.Filter(f.guesses, func(g *guess) bool { return g != nil })
}

// scan visits each row below the header, with one cell for each name.
func (f *CSV) scan(visit func(cells []string, line int) error) error {
	return f.in.read(func(text *bufio.Reader) error {
		if f.oldMac {
			text = bufio.NewReader(returnsAsNewlines{text})
		}
		above := max(0, f.headerLine-1) // skipped as lines, since a title's quotes need not balance
		for range above {
			if _, err := text.ReadString('\n'); err != nil {
				return err
			}
		}
		r := csv.NewReader(text)
		r.Comma = f.separator
		r.FieldsPerRecord = -1
		r.ReuseRecord = true
		r.TrimLeadingSpace = f.padded && f.separator != '\t' || f.separator == ' '
		for atHeader := f.headerLine > 0; ; atHeader = false {
			cells, err := r.Read()
			line, err := startLine(r, err, above)
			if errors.Is(err, io.EOF) || f.in.LastLine > 0 && line > f.in.LastLine {
				return nil
			} else if err != nil {
				return err
			}
			isNull := len(f.names) == 1 && slices.Equal(cells, []string{""}) // written as "", unlike a blank line
			if atHeader || len(trimBlanks(cells)) == 0 && !isNull {
				continue
			}
			cells, err = f.tidy(cells, line)
			if err == nil {
				err = visit(cells, line)
			}
			if err != nil {
				return err
			}
		}
	})
}

// startLine places the record that was just read, or failed to be.
func startLine(r *csv.Reader, err error, above int) (int, error) {
	if quoting, ok := errors.AsType[*csv.ParseError](err); ok {
		line := above + quoting.StartLine
		return line, fmt.Errorf("line %d has a quotation mark that is unclosed or out of place; "+
			`put the whole cell in quotes, and double those inside it: "5"" disk"`, line)
	} else if err != nil {
		return 0, err
	}
	line, _ := r.FieldPos(0)
	return above + line, nil
}

func (f *CSV) tidy(cells []string, line int) ([]string, error) {
	if len(cells) < len(f.names) || len(trimBlanks(cells)) > len(f.names) {
		return nil, fmt.Errorf("line %d has %d cells between %q, and %d columns are named; "+
			"correct the line, put quotes round a cell that holds the separator, or read the file with table.import and set "+
			"separator, header_line or last_line",
			line, len(cells), f.separator, len(f.names))
	}
	cells = cells[:len(f.names)]
	for i, cell := range cells {
		if f.padded {
			cell = strings.TrimSpace(cell)
		}
		cells[i] = unescape(cell)
	}
	if len(cells) > 1 && f.in.HeaderLine == 0 && slices.Equal(cells, f.names) && !every(cells, isNumber) {
		return nil, fmt.Errorf("line %d repeats the header; delete it, or give the parts as separate files", line)
	}
	return cells, nil
}

type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	for i, c := range into[:n] {
		if c == '\r' {
			into[i] = '\n'
		}
	}
	return n, err
}

// Rows is the number of rows.
func (f *CSV) Rows() int { return f.rows }

// Schema lists the columns.
func (f *CSV) Schema() *arrow.Schema {
	var fields []arrow.Field
	for _, g := range f.columns() {
		fields = append(fields, arrays.Field(g.name, g.dataType()))
	}
	return arrow.NewSchema(fields, nil)
}

// KeepAsText undoes the typing of the columns whose names, in NFC, are in isText.
func (f *CSV) KeepAsText(isText map[string]bool) {
	for _, g := range f.columns() {
		if isText[nfc.Of(g.name)] {
			g.keepAsText()
		}
	}
}

// Read hands the rows to use in batches, until it returns an error.
func (f *CSV) Read(use func(arrow.Record) error) error {
	b := newBatcher(f.Schema(), use)
	err := f.scan(func(cells []string, _ int) error {
		column, bytes := 0, 0
		for i, cell := range cells {
			if f.in.AsText && f.separator == ';' && !f.listed[i] {
				cell = withPoint(cell)
			}
			if f.guesses[i] != nil {
				f.guesses[i].add(b.Field(column), cell)
				column++
				bytes += len(cell)
			}
		}
		return b.endRow(bytes)
	})
	return b.finish(err)
}
