package draw

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Sheet is a contact sheet.
type Sheet struct {
	Page
	Tiles []Tile
	// Captions, if set, stand under the tiles.
	Captions []string
	// Row and Column place the tiles. With one of them, the tiles of a level follow each other.
	Row, Column Labels
	// Wrap is how many tiles stand in a row if neither is given. Zero chooses.
	Wrap    int
	Shading Shading
	// Scale is "shared" to spread the values of all the tiles over the palette, or "each" to do so tile by tile.
	// Otherwise tiles that have a white are shown as they are, and the rest share a scale.
	Scale string
}

// Draw lays the figure out.
func (s Sheet) Draw() (*Picture, error) {
	shape, all := 0.0, emptySpan
	for _, t := range s.Tiles {
		shape += float64(t.full.Y) / float64(t.full.X) / float64(len(s.Tiles))
		if !s.unscaled(t) {
			all = all.union(t.values)
		}
	}
	shape = clamp(cmp.Or(shape, 1), 0.15, 6)
	g, err := s.arrange(shape)
	if err != nil {
		return nil, err
	}
	s.Shading.Palette = cmp.Or(s.Shading.Palette, "grey")
	shared := s.Shading.over(all)
	width := min(max(480/float64(g.columns), 36), 150, max(150/shape, 36))
	s.Height = 0
	return s.sized(g, point{width, width * shape}, func(p *Picture, size point) {
		l := layout{g, size, point{2.5, 2.5}}
		caption := smallStyle
		caption.size = clamp(caption.size*(size.x-3)/caption.widest(s.Captions), 5, caption.size)
		if len(s.Captions) > 0 {
			l.gap.y += caption.size + 4
		}
		p.inked = l.whole()
		for _, c := range g.cells {
			i, in, shader := c.members[0], l.at(c.row, c.column), shared
			if t := s.Tiles[i]; s.unscaled(t) {
				shader = s.Shading.over(span{0, t.white})
			} else if s.Scale == "each" {
				shader = s.Shading.over(t.values)
			}
			s.Tiles[i].paint(p, in, shader)
			if len(s.Captions) > 0 {
				p.text(caption, below, point{in.centre().x, in.bottom - 2.5}, caption.fit(s.Captions[i], size.x-2))
			}
		}
		if len(s.Tiles) == 0 {
			p.text(smallStyle, centred, l.whole().centre(), "no images")
		}
		l.rowHeads(p, -1)
		l.columnHeads(p)
		if s.Scale != "each" && slices.ContainsFunc(s.Tiles, func(t Tile) bool { return t.channels == 1 && !s.unscaled(t) }) {
			newKey(p, l.whole()).bar(shared)
		}
	})
}

func (s Sheet) unscaled(t Tile) bool {
	return t.white > 0 && s.Scale != "shared" && s.Scale != "each" && !s.Shading.Signed && len(s.Shading.Range) == 0
}

func (s Sheet) arrange(shape float64) (grid, error) {
	g := grid{rows: 1, columns: 1, rowHead: s.Row.levels(), columnHead: s.Column.levels()}
	n := len(s.Tiles)
	wrap := cmp.Or(s.Wrap, int(math.Ceil(math.Sqrt(1.5*float64(n)*shape))))
	if s.Wrap == 0 && n <= 8 {
		wrap = n
	}
	filled, inLevel := map[[2]int]bool{}, map[int]int{}
	for i := range n {
		c := cell{row: g.rowHead.of(i), column: g.columnHead.of(i), members: []int{i}}
		switch level := c.row + c.column; {
		case !g.rowHead.given() && !g.columnHead.given():
			c.row, c.column = i/wrap, i%wrap
		case !g.columnHead.given():
			c.column = inLevel[level]
			inLevel[level]++
		case !g.rowHead.given():
			c.row = inLevel[level]
			inLevel[level]++
		case filled[[2]int{c.row, c.column}]:
			return g, fmt.Errorf("there are several images where %s is %q and %s is %q; filter them, or give only one of row and column",
				s.Row.Name, s.Row.Values[i], s.Column.Name, s.Column.Values[i])
		}
		filled[[2]int{c.row, c.column}] = true
		g.cells = append(g.cells, c)
		g.rows = max(g.rows, c.row+1)
		g.columns = max(g.columns, c.column+1)
	}
	return g, nil
}
