package textual

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// A layout is where a CSV file's table is, and how its cells are set apart.
type layout struct {
	separator  rune
	headerLine int  // 0 if there is no header
	padded     bool // the header has spaces around its cells, so they are no part of any cell
	oldMac     bool // lines end in CR alone
	names      []string
}

// A row is one record from the top of a file.
type row struct {
	cells      []string // up to the last that is not blank
	width      int      // counting those that are
	line       int
	afterBlank bool
}

func (r row) filled() int { return len(r.cells) }

func (r row) startsWithHash() bool { return strings.HasPrefix(r.cells[0], "#") }

const (
	sampleLines = 100
	sampleBytes = 4 << 20
)

func (in Input) findLayout() (l layout, err error) {
	var sample strings.Builder
	err = in.read(func(r *bufio.Reader) error {
		for lines := 0; lines < sampleLines+in.HeaderLine && sample.Len() < sampleBytes; {
			piece, err := r.ReadSlice('\n')
			sample.Write(piece)
			if err == nil {
				lines++
			} else if !errors.Is(err, bufio.ErrBufferFull) {
				return err
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, io.EOF) {
		return l, err
	}
	top := sample.String()
	first, _, _ := strings.Cut(top, "\n")
	if strings.Contains(strings.TrimRight(first, "\r"), "\r") && strings.Count(top, "\r") > 2*strings.Count(top, "\n") {
		l.oldMac, top = true, strings.ReplaceAll(top, "\r", "\n")
	}
	if strings.ContainsRune(top, 0) {
		return l, checkEncoding(top, 1+strings.Count(top[:strings.IndexByte(top, 0)], "\n"))
	}
	var rows []row
	l.separator, rows, err = in.findSeparator(top)
	if err != nil {
		return l, err
	}
	if len(in.Names) > 0 && in.HeaderLine == 0 {
		l.names = in.Names
		return l, nil
	}
	header, err := in.findHeader(rows)
	if err != nil {
		return l, err
	}
	l.headerLine = header.line
	for _, cell := range header.cells {
		l.padded = l.padded || cell != strings.TrimSpace(cell)
		l.names = append(l.names, unescape(strings.TrimSpace(cell)))
	}
	if len(in.Names) > 0 {
		l.names = in.Names
	}
	return l, checkEncoding(strings.Join(header.cells, ""), header.line)
}

// findSeparator takes the one that splits the most rows into equally many cells.
// A semicolon wins a tie with a comma, which may be a decimal mark.
func (in Input) findSeparator(top string) (separator rune, rows []row, err error) {
	if in.Separator == ' ' {
		return ' ', uncomment(in.split(top, ' ')), nil
	} else if in.Separator != 0 {
		return in.Separator, in.split(top, in.Separator), nil
	}
	separator, best := ',', 0
	for _, candidate := range "\t;,|" {
		if !strings.ContainsRune(top, candidate) {
			continue
		}
		split := in.split(top, candidate)
		width, count := commonest(split, func(r row) int { return r.width })
		first := slices.IndexFunc(split, func(r row) bool { return r.width > 1 })
		// Below a header of one cell, 1,5 is one number.
		if candidate == ',' && first > 0 && width == 2 && isNumber(strings.Join(split[first].cells, ",")) {
			width = 1
		}
		if width == 1 && first != 0 {
			continue
		}
		if width == 1 {
			count = 1
		}
		if count > best {
			separator, rows, best = candidate, split, count
		}
	}
	if best > 0 {
		return separator, rows, nil
	}
	if strings.Contains(top, " ") {
		rows, err = in.spacedRows(top)
		if rows != nil || err != nil {
			return ' ', rows, err
		}
	}
	if in.Format == "tsv" || slices.ContainsFunc(in.split(top, ','), func(r row) bool { return r.width > 1 }) {
		separator = '\t' // one column, in which commas are part of the cells
	}
	return separator, in.split(top, separator), nil
}

func (in Input) split(top string, separator rune) (rows []row) {
	r := csv.NewReader(strings.NewReader(top))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.LazyQuotes = true
	r.TrimLeadingSpace = separator == ' '
	for end := 0; ; {
		cells, err := r.Read()
		if err != nil {
			return rows
		}
		line, _ := r.FieldPos(0)
		if filled := trimBlanks(cells); len(filled) > 0 && line >= in.HeaderLine && (in.LastLine == 0 || line <= in.LastLine) {
			rows = append(rows, row{filled, len(cells), line, line > end+1})
			end = line + strings.Count(strings.Join(cells, ""), "\n")
		}
	}
}

func trimBlanks(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// commonest gives the measure that most rows have, the largest if there is a tie.
func commonest(rows []row, measure func(row) int) (value, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		m := measure(r)
		counts[m]++
		if counts[m] > count || counts[m] == count && m > value {
			value, count = m, counts[m]
		}
	}
	return value, count
}
