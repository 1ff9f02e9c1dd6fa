package textual

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// findHeader passes over titles and comments: rows narrower than the table, above a row of names.
func (in Input) findHeader(rows []row) (row, error) {
	switch {
	case in.HeaderLine > 0 && (len(rows) == 0 || rows[0].line != in.HeaderLine):
		return row{}, fmt.Errorf("header_line is %d, and no row starts on that line", in.HeaderLine)
	case in.HeaderLine > 0:
		return rows[0], nil
	case len(rows) == 0:
		return row{}, errors.New("the file is empty, and a table needs at least a header")
	}
	width, _ := commonest(rows, row.filled)
	if widest, _ := commonest(rows, func(r row) int { return r.width }); widest > 1 {
		width = max(width, 2)
	}
	at := slices.IndexFunc(rows, func(r row) bool { return len(r.cells) >= width && !r.isComment(width) })
	if at < 0 || at > 0 && !isHeader(rows, at) {
		at = 0
	}
	header, below := rows[at], rows[at+1:]
	if len(below) > 1 && len(below[0].cells) >= width && header.couldBeTitleOf(below) {
		return header, fmt.Errorf(
			"the header could be line %d or line %d; delete what is above it, or read the file with table.import and set header_line",
			header.line, below[0].line)
	}
	if !in.AsText && len(in.Types)+len(in.Missing) == 0 && continuesHeader(below) {
		return header, fmt.Errorf("line %d has text where the rows below have numbers, as a row of units or a second header "+
			"does; delete it, or read the file with table.import and set header_line to %d if it is data, else to %d, "+
			"with names if need be",
			below[0].line, header.line, below[0].line)
	}
	if header.isData() {
		return header, fmt.Errorf("line %d holds numbers where a header should be; "+
			"add one, or read the file with table.import and set names, or header_line: %d if these are the names",
			header.line, header.line)
	}
	return header, nil
}

// isHeader judges the first row that is as wide as the table. With no numbers
// to tell names from data, what is above it must plainly be a title.
func isHeader(rows []row, at int) bool {
	r, width := rows[at], len(rows[at].cells)
	onlyTitles := every(rows[:at], func(above row) bool {
		return len(above.cells) == 1 || above.isComment(width) && len(above.cells) != width
	})
	return r.isNames() && (onlyTitles && !r.isProse() || r.afterBlank || slices.ContainsFunc(rows[at:], row.hasValues))
}

// isProse reports a space after the first separator, as in "Smith, John".
func (r row) isProse() bool { return len(r.cells) > 1 && strings.HasPrefix(r.cells[1], " ") }

// couldBeTitleOf reports a row that stands apart from those below, the first of which could be their header.
func (r row) couldBeTitleOf(rows []row) bool {
	next, rest := rows[0], rows[1:]
	apart := next.afterBlank && !rest[0].afterBlank || r.isProse() && !next.isProse()
	if !apart || !next.isNames() {
		return false
	}
	if rest[0].hasValues() {
		return true
	}
	// Among text alone, data shows in a cell like a.png or s01 above another like it, or one that comes again.
	for i, cell := range next.cells {
		marked := func(marks string) bool {
			return strings.ContainsAny(cell, marks) && i < len(rest[0].cells) && strings.ContainsAny(rest[0].cells[i], marks)
		}
		repeats := func(r row) bool { return i < len(r.cells) && r.cells[i] == cell }
		if marked("./") || marked("0123456789") || slices.ContainsFunc(rest, repeats) {
			return false
		}
	}
	return len(next.cells) > 1
}

// continuesHeader reports a first row with no number in it, and with text above a column of numbers.
func continuesHeader(rows []row) bool {
	if len(rows) < 3 || rows[0].hasValues() {
		return false
	}
	for i, cell := range rows[0].cells {
		cell = strings.TrimSpace(cell)
		if cell != "None" && !slices.Contains(markers, cell) &&
			every(rows[1:], func(r row) bool { return i < len(r.cells) && isNumber(strings.TrimSpace(r.cells[i])) }) {
			return true
		}
	}
	return false
}

// isComment leaves out a header whose first name is # or #id.
func (r row) isComment(width int) bool {
	return strings.HasPrefix(r.cells[0], "# ") || r.startsWithHash() && len(r.cells) != width
}

// isValue reports a time, or a number however it is padded: 007 is data, though its column will be text.
func isValue(cell string) bool {
	cell = strings.TrimSpace(cell)
	return readNumber(cell, '.', true).kind != text || readNumber(cell, ',', true).kind != text || isTime(cell)
}

func isTime(cell string) bool {
	return readTime(cell, "dmy").kind != text || readTime(cell, "mdy").kind != text
}

func (r row) hasValues() bool { return slices.ContainsFunc(r.cells, isValue) }

// isNames allows a first cell that is empty, as above the index that pandas writes.
func (r row) isNames() bool {
	for i, cell := range r.cells {
		cell = strings.TrimSpace(cell)
		if isNumber(cell) || isTime(cell) || i > 0 && slices.Contains(markers, cell) {
			return false
		}
	}
	return true
}

// isData reports numbers that are unlikely names. Likely are the 0, 1, 2 that
// pandas gives and, beside a word, years or three or more in even steps.
func (r row) isData() bool {
	var numbers []float64
	counts := true
	for _, cell := range r.cells {
		cell = strings.TrimSpace(cell)
		if isNumber(cell) {
			counts = counts && cell == strconv.Itoa(len(numbers))
			numbers = append(numbers, max(readNumber(cell, '.', false).x, readNumber(cell, ',', false).x))
		}
	}
	n, even := len(numbers), true
	for i, x := range numbers {
		even = even && (i == 0 || x > numbers[0] && x-numbers[i-1] == numbers[1]-numbers[0])
	}
	years := every(numbers, func(x float64) bool { return x >= 1800 && x <= 2100 && x == math.Trunc(x) })
	if n == len(r.cells) || n == 1 && r.cells[0] == "" {
		return !counts
	}
	return !years && (!even || n < 3) && (!counts || n < 2)
}
