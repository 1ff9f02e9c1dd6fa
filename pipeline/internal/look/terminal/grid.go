package terminal

import (
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// A Cell is one entry of a grid.
type Cell struct {
	Text  string
	Style Style
	Right bool
}

const gap = 2

func widths(rows [][]Cell) (widths []int) {
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(Clean(cell.Text)))
		}
	}
	return widths
}

func (s Stream) line(row []Cell, widths []int) string {
	line := ""
	for i, cell := range row[:min(len(row), len(widths))] {
		text := Cut(Clean(cell.Text), widths[i])
		space := strings.Repeat(" ", max(0, widths[i]-Width(text)))
		text = s.Paint(cell.Style, text)
		if cell.Right {
			line += space + text + "  "
		} else {
			line += text + space + "  "
		}
	}
	return strings.TrimRight(line, " ") + "\n"
}

func total(widths []int) (sum int) {
	for _, w := range widths {
		sum += w + gap
	}
	return sum - gap
}

// Fits reports whether rows can be printed whole.
func (s Stream) Fits(rows [][]Cell) bool {
	return total(widths(rows)) <= s.Columns()
}

func capped(widths []int, most int) []int {
	return xslices.Map(widths, func(width int) int { return min(width, most) })
}

// narrowed takes from the widest columns until they fit, or are all down to narrowest.
func narrowed(widths []int, room, narrowest int) []int {
	widths = capped(widths, room)
	for excess := total(widths) - room; excess > 0 && slices.Max(widths) > narrowest; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// Grid prints rows in columns. It narrows the widest, and then leaves out those before the last
// two, where a table's own data usually are, until they fit. It returns the indices of those left out.
func (s Stream) Grid(rows [][]Cell) (hidden []int) {
	const narrowest = 20
	room := s.Columns()
	widths := widths(rows)
	if len(widths) == 0 {
		return nil
	}
	least := capped(widths, narrowest)
	if total(least) > room && len(widths) > 1 {
		tail := max(len(widths)-2, 1)
		if total(least[tail:])+least[0]+2*gap+1 > room {
			tail = len(widths) - 1
		}
		head := 1
		for head < tail && total(least[:head+1])+total(least[tail:])+2*gap+1 <= room {
			head++
		}
		for i := head; i < tail; i++ {
			hidden = append(hidden, i)
		}
		if len(hidden) > 0 {
			rows, widths = slices.Clone(rows), slices.Concat(widths[:head], []int{1}, widths[tail:])
			for i, row := range rows {
				rows[i] = slices.Concat(row[:head], []Cell{{Text: "…", Style: Dim}}, row[tail:])
			}
		}
	}
	s.Print(s.lines(rows, narrowed(widths, room, 1))...)
	return hidden
}

// Lines sets rows in columns within a width. The first column is the last to be cut.
func (s Stream) Lines(rows [][]Cell, room int) []string {
	widths := widths(rows)
	if len(widths) > 1 {
		copy(widths[1:], narrowed(widths[1:], max(room-widths[0]-gap, 1), 8))
	}
	return s.lines(rows, widths)
}

func (s Stream) lines(rows [][]Cell, widths []int) []string {
	return xslices.Map(rows, func(row []Cell) string { return s.line(row, widths) })
}

// List prints rows in columns, and wraps the last column instead of cutting it.
func (s Stream) List(rows [][]Cell) {
	widths := widths(rows)
	if len(widths) == 0 {
		return
	}
	last := len(widths) - 1
	most := max(24, s.Columns()-total(widths[:last])-gap)
	var lines []string
	for _, row := range rows {
		if len(row) <= last || Width(row[last].Text) <= most {
			lines = append(lines, s.line(row, widths))
			continue
		}
		row = slices.Clone(row)
		for _, part := range Wrap(row[last].Text, most) {
			row[last].Text = part
			lines = append(lines, s.line(row, widths))
			clear(row[:last])
		}
	}
	s.Print(lines...)
}
