package draw

import (
	"fmt"
	"math"
)

// Page is what every figure has.
type Page struct {
	Title string
	// Note is a small line at the foot.
	Note string
	// Width and Height are the whole figure's, in millimetres. Zero fits the content.
	Width, Height float64
}

const millimetre = 72 / 25.4

// sized draws the figure with cells of the usual size, and again with whatever size makes the page as large as asked.
// If only its width is asked for, cells keep their shape.
func (pg Page) sized(g grid, cell point, draw func(p *Picture, cell point)) (*Picture, error) {
	const smallest, rounds = 12, 4
	shape := cell.y / cell.x
	for round := 0; ; round++ {
		p := &Picture{}
		draw(p, cell)
		pg.caption(p)
		var short point
		if pg.Width > 0 {
			short.x = pg.Width*millimetre - p.page().width()
		}
		if pg.Height > 0 {
			short.y = pg.Height*millimetre - p.page().height()
		}
		if round == rounds || math.Hypot(short.x, short.y) < 0.1 {
			p.inked.right += max(short.x, 0)
			p.inked.bottom -= max(short.y, 0)
			return p, nil
		}
		cell = point{cell.x + short.x/float64(g.columns), cell.y + short.y/float64(g.rows)}
		if pg.Height == 0 {
			cell.y = cell.x * shape
		}
		if min(cell.x, cell.y) < smallest {
			return nil, fmt.Errorf("%d rows and %d columns, with their labels, do not fit in that size; raise it or leave it out",
				g.rows, g.columns)
		}
	}
}

func (pg Page) caption(p *Picture) {
	lines := titleStyle.wrap(pg.Title, max(p.inked.width(), 120))
	corner := point{p.inked.left, p.inked.top + 9}
	for i, line := range lines {
		p.text(titleStyle, anchor{}, point{corner.x, corner.y + 12*float64(len(lines)-1-i)}, line)
	}
	notes := []string{pg.Note}
	if p.unlabelled > 0 {
		notes = append(notes, fmt.Sprintf("Labels left out for lack of room: %d.", p.unlabelled))
	}
	for _, note := range notes {
		p.text(smallStyle, anchor{0, 1, 0}, point{corner.x, p.inked.bottom - 7}, note)
	}
}

// Panels splits a figure by Panel, or by Row and Column.
type Panels struct {
	Panel, Row, Column Labels
	// Wrap is how many levels of Panel stand in a row. Zero chooses.
	Wrap int
}

type grid struct {
	rows, columns       int
	cells               []cell
	rowHead, columnHead levels
}

type cell struct {
	row, column int
	title       string
	members     []int
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// arrange deals n observations to panels. There is always at least one.
func (ps Panels) arrange(n int) (grid, error) {
	const most = 400
	panel := ps.Panel.levels()
	g := grid{rowHead: ps.Row.levels(), columnHead: ps.Column.levels()}
	g.rows = max(len(g.rowHead.names), 1)
	g.columns = max(len(g.columnHead.names), 1)
	count := g.rows * g.columns
	index := func(i int) int { return g.rowHead.of(i)*g.columns + g.columnHead.of(i) }
	if panel.given() {
		count, index = len(panel.names), panel.of
		g.columns = min(ps.Wrap, count)
		if ps.Wrap == 0 {
			g.columns = max(int(math.Ceil(math.Sqrt(float64(count)))), min(count, 3))
			if count == 4 {
				g.columns = 2
			}
		}
		g.rows = (count + g.columns - 1) / g.columns
	}
	if count > most {
		return g, fmt.Errorf("there would be %d panels, and the limit is %d; split by a column with fewer values", count, most)
	}
	g.cells = make([]cell, count)
	for i := range g.cells {
		g.cells[i] = cell{row: i / g.columns, column: i % g.columns}
		if panel.numeric {
			g.cells[i].title = panel.title + " = " + panel.names[i]
		} else if panel.given() {
			g.cells[i].title = panel.names[i]
		}
	}
	for i := range n {
		g.cells[index(i)].members = append(g.cells[index(i)].members, i)
	}
	return g, nil
}

// A layout places a grid with its top left corner at the origin.
type layout struct {
	grid
	cell, gap point
}

func (l layout) at(row, column int) box {
	left := float64(column) * (l.cell.x + l.gap.x)
	top := -float64(row) * (l.cell.y + l.gap.y)
	return box{left, top - l.cell.y, left + l.cell.x, top}
}

func (l layout) whole() box { return l.at(0, 0).union(l.at(l.rows-1, l.columns-1)) }

// columnHeads names the columns, above them.
func (l layout) columnHeads(p *Picture) {
	if !l.columnHead.given() {
		return
	}
	slanted := labelStyle.widest(l.columnHead.names) > l.cell.x+l.gap.x-3
	for column, name := range l.columnHead.names {
		at := point{l.at(0, column).centre().x, 5}
		if slanted {
			p.text(labelStyle, anchor{0, 0, 35}, at, labelStyle.fit(name, longestName))
		} else {
			p.text(labelStyle, above, at, name)
		}
	}
	p.text(headStyle, above, point{l.whole().centre().x, p.inked.top + 6}, l.columnHead.title)
}

// rowHeads names the rows, on the left for a side of -1 and on the right for 1.
func (l layout) rowHeads(p *Picture, side float64) {
	if !l.rowHead.given() {
		return
	}
	edge := func() float64 { return p.inked.centre().x + side*(p.inked.width()/2+5) }
	x := edge()
	for row, name := range l.rowHead.names {
		p.text(labelStyle, anchor{(1 - side) / 2, 0.5, 0}, point{x, l.at(row, 0).centre().y}, labelStyle.fit(name, longestName))
	}
	p.text(headStyle, anchor{0.5, 0, -90 * side}, point{edge() + side*2, l.whole().centre().y}, l.rowHead.title)
}
