package textual

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// spacedRows judges a file with no other separator. It gives the rows if
// spaces set its cells apart, and nil if it is one column.
func (in Input) spacedRows(top string) ([]row, error) {
	rows := in.split(top, ' ')
	// R's write.table quotes every name in the header.
	if len(rows) > 1 && len(rows[0].cells) > 1 && strings.HasPrefix(top, `"`+strings.Join(rows[0].cells, `" "`)+`"`) {
		if len(rows[1].cells) == len(rows[0].cells)+1 {
			rows[0].cells = slices.Insert(rows[0].cells, 0, "")
		}
		return rows, nil
	}
	at := slices.IndexFunc(rows, func(r row) bool { return r.hasValues() && !r.startsWithHash() })
	if len(in.Names) > 1 {
		return uncomment(rows), nil
	} else if at < 0 || len(in.Names) == 1 {
		return nil, nil
	}
	width, _ := commonest(rows[at:], row.filled)
	body := xslices.Filter(rows[at:], func(r row) bool { return len(r.cells) == width })
	above := slices.DeleteFunc(slices.Clone(rows[:at]), row.startsWithHash)
	named := width
	if len(above) > 0 {
		named = len(above[len(above)-1].cells)
	}
	if named < 2 || named != width && named != width-1 { // R does not name its column of row labels
		return nil, nil
	}
	numeric := 0
	for i := range width {
		if every(body, func(r row) bool { return isNumber(r.cells[i]) || slices.Contains(markers, r.cells[i]) }) {
			numeric++
		}
	}
	joined := func(r row) string { return strings.Join(r.cells, " ") }
	isOneValue := every(body, func(r row) bool { return isValue(joined(r)) })
	switch {
	case numeric == width && named == width && !isOneValue:
		return uncomment(rows), nil
	case numeric == width, numeric > 0 && named == width && len(above) < 2 && !isOneValue:
		return nil, fmt.Errorf("line %d: %s could be one cell, or %d with spaces between them; put commas between the columns, "+
			"or quotes round the name of a lone one, or read the file with table.import and set separator to space, "+
			"or to tab for one column",
			body[0].line, brief(joined(body[0])), width)
	}
	return nil, nil
}

// uncomment drops the comments at the top, except the "# x y" that numpy writes as a header.
func uncomment(rows []row) []row {
	at := slices.IndexFunc(rows, func(r row) bool { return !r.startsWithHash() })
	if at < 1 {
		return rows
	}
	last := &rows[at-1]
	if rows[at].hasValues() && last.cells[0] == "#" && len(last.cells) == len(rows[at].cells)+1 {
		last.cells, at = last.cells[1:], at-1
	} else if rows[at].hasValues() && len(last.cells) == len(rows[at].cells) && last.cells[0] != "#" {
		at-- // its first name is such as #id
	}
	return rows[at:]
}
