package draw

import "slices"

// Plot is what the figures with axes have.
type Plot struct {
	Page
	Panels
	XAxis, YAxis Axis
	// FreeX and FreeY give each panel its own range, instead of one for all.
	FreeX, FreeY bool
}

// marks is what one type of plot puts on its axes.
type marks struct {
	count int
	// extent covers the places of some observations.
	extent func(members []int) (x, y span)
	paint  func(on panel)
	key    func(p *Picture, beside box)
	// spare is the share of the data's extent that is added at each end.
	spare point
	// shape is a panel's usual height over its width.
	shape float64
	// widest, if set, limits a panel's usual width.
	widest float64
	// equal makes a unit as long on both axes.
	equal bool
	// filled panels have neither grid lines nor axis lines.
	filled bool
}

func (pl Plot) draw(m marks) (*Picture, error) {
	g, err := pl.arrange(m.count)
	if err != nil {
		return nil, err
	}
	panels := make([]panel, len(g.cells))
	allX, allY, aspect := emptySpan, emptySpan, 0.0
	for i, c := range g.cells {
		panels[i] = panel{cell: c, xAxis: pl.XAxis, yAxis: pl.YAxis}
		panels[i].x, panels[i].y = m.extent(c.members)
		allX, allY = allX.union(panels[i].x), allY.union(panels[i].y)
	}
	for i := range panels {
		on := &panels[i]
		if !pl.FreeX {
			on.x = allX
		}
		if !pl.FreeY {
			on.y = allY
		}
		on.x = pl.XAxis.limits(on.x, m.spare.x)
		on.y = pl.YAxis.limits(on.y, m.spare.y)
		aspect = max(aspect, on.y.length()/on.x.length())
	}
	if m.equal {
		m.shape = clamp(aspect, 0.6, 1)
	}
	if m.equal && (pl.FreeX || pl.FreeY) { // either range may have to grow to match the other
		pl.FreeX, pl.FreeY = true, true
	}
	width := clamp(450/float64(g.columns), 56, 250)
	if len(panels) > 1 {
		width = min(width, 190, max(640/float64(g.rows)/m.shape, 120))
	}
	if m.widest > 0 {
		width = min(width, m.widest)
	}
	size := point{max(width, roomFor(pl.XAxis)), max(width*m.shape, roomFor(pl.YAxis))}
	return pl.sized(g, size, func(p *Picture, size point) { pl.compose(p, layout{grid: g, cell: size}, slices.Clone(panels), m) })
}

// roomFor is the length at which an axis shows all its names, if they are few enough to read.
func roomFor(a Axis) float64 {
	if len(a.Names) > 50 {
		return 0
	}
	return float64(len(a.Names)) * (smallStyle.size + 2)
}

func (pl Plot) compose(p *Picture, l layout, panels []panel, m marks) {
	l.gap = point{9, 9}
	for i := range panels {
		on := &panels[i]
		if m.equal {
			unit := max(on.x.length()/l.cell.x, on.y.length()/l.cell.y)
			on.x = on.x.grown((unit*l.cell.x - on.x.length()) / 2)
			on.y = on.y.grown((unit*l.cell.y - on.y.length()) / 2)
		}
		on.xTicks = pl.XAxis.ticks(on.x, l.cell.x, true)
		on.yTicks = pl.YAxis.ticks(on.y, l.cell.y, false)
		l.gap.x = max(l.gap.x, on.overhang(l.cell.x)+4)
		if pl.FreeY {
			l.gap.x = max(l.gap.x, smallStyle.widest(labelsOf(on.yTicks))+14)
		}
		if pl.FreeX {
			l.gap.y = max(l.gap.y, on.footroom(l.cell.x)+9)
		}
	}
	if len(pl.Panel.Values) > 0 {
		l.gap.y += 12
	}
	p.inked = l.whole()
	for i, on := range panels {
		on.Picture, on.area = p, l.at(on.row, on.column)
		if !m.filled {
			on.rule()
		}
		m.paint(on)
		on.drawX(pl.FreeX || i+l.columns >= len(panels), !m.filled)
		on.drawY(pl.FreeY || on.column == 0, !m.filled)
		p.text(headStyle, above, point{on.area.centre().x, on.area.top + 5}, headStyle.fit(on.title, l.cell.x+l.gap.x-4))
	}
	whole := l.whole()
	if m.count == 0 {
		p.text(smallStyle, centred, whole.centre(), "no data")
	}
	xLabel := labelStyle.fit(pl.XAxis.Label, max(whole.width(), 200))
	yLabel := labelStyle.fit(pl.YAxis.Label, max(whole.height(), 200))
	p.text(labelStyle, below, point{whole.centre().x, p.inked.bottom - 5}, xLabel)
	p.text(labelStyle, anchor{0.5, 0, 90}, point{p.inked.left - 7, whole.centre().y}, yLabel)
	l.rowHeads(p, 1)
	l.columnHeads(p)
	m.key(p, whole)
}
