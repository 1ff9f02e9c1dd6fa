package inspect

import "fmt"

// Changes is [TableDiff.Columns] as one sentence a column.
func (d *TableDiff) Changes() (lines []string) {
	for _, c := range d.columns {
		if c.cells == 0 {
			continue
		}
		line := fmt.Sprintf("column %s differs in %d of %d rows", c.name, c.cells, d.Changed+d.Same)
		if c.largest >= 0 {
			line += ", by up to " + significant(c.largest, 4)
		}
		lines = append(lines, fmt.Sprintf("%s (%s: %s)", line, c.where, c.example))
	}
	return lines
}
