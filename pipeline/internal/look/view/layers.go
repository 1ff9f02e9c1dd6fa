package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// A Diagram is the stages of the pipeline file, or of one study, in layers from the top.
type Diagram struct {
	Width, Height int
	Boxes         []Box
	Edges         []Edge
	// Omitted counts the last nodes of a very large one.
	Omitted int
}

// A Box is a node in its place.
type Box struct {
	artifact.Node
	Title, Caption string
	X, Y, Width    int
}

// An Edge joins two boxes by an SVG path.
type Edge struct {
	From, To int
	Path     string
}

// Lengths are in CSS pixels.
const (
	boxHeight   = 44
	layerHeight = 78
	spacing     = 18
	// mostBoxes is the size beyond which a drawing tells nothing.
	mostBoxes = 400
)

// Layers lays out the nodes of a study, or of the pipeline file for "".
func Layers(nodes []artifact.Node, study string) Diagram {
	d := Diagram{Omitted: max(0, len(nodes)-mostBoxes)}
	for _, n := range nodes[:len(nodes)-d.Omitted] {
		title := terminal.Cut(strings.TrimPrefix(n.Name, study+"/"), 28)
		x := Box{Node: n, Title: title, Caption: terminal.Cut(n.Uses(), 24)}
		if n.Jobs > 1 {
			x.Caption += fmt.Sprintf(" ×%d", n.Jobs)
		}
		x.Width = 42 + int(max(7.4*float64(terminal.Width(x.Title)), 6.3*float64(terminal.Width(x.Caption))))
		d.Boxes = append(d.Boxes, x)
	}
	d.layOut()
	return d
}

// A slot is a box, or the place where the edges from one box pass through a layer.
type slot struct {
	layer    int
	x, width float64
	up, down []*slot
}

// halfWidths is how far apart the centres of two slots are when they touch.
func (s *slot) halfWidths(other *slot) float64 { return (s.width + other.width) / 2 }

// layOut is Sugiyama's method: layers, slots for long edges, and barycentres for both order and place.
func (d *Diagram) layOut() {
	depths := d.depths()
	layers := make([][]*slot, slices.Max(append(depths, 0))+1)
	add := func(layer int, width float64) *slot {
		s := &slot{layer: layer, width: width}
		layers[layer] = append(layers[layer], s)
		return s
	}
	join := func(above, below *slot) { above.down, below.up = append(above.down, below), append(below.up, above) }
	trunks := make([][]*slot, len(d.Boxes)) // a box, and the slots below it
	for i, x := range d.Boxes {
		trunks[i] = []*slot{add(depths[i], float64(x.Width))}
		for _, from := range x.From {
			for depths[from]+len(trunks[from]) < depths[i] {
				next := add(depths[from]+len(trunks[from]), 0)
				join(trunks[from][len(trunks[from])-1], next)
				trunks[from] = append(trunks[from], next)
			}
			join(trunks[from][depths[i]-depths[from]-1], trunks[i][0])
		}
	}
	left, right := arrange(layers)
	d.Width, d.Height = int(right-left)+2*spacing, (len(layers)-1)*layerHeight+boxHeight+2*spacing
	at := func(s *slot) (x, y int) { return int(s.x-left) + spacing, s.layer*layerHeight + spacing }
	for i := range d.Boxes {
		x, y := at(trunks[i][0])
		d.Boxes[i].X, d.Boxes[i].Y = x-d.Boxes[i].Width/2, y
		for _, from := range d.Boxes[i].From {
			route := append(slices.Clone(trunks[from][:depths[i]-depths[from]]), trunks[i][0])
			x, y := at(route[0])
			path := fmt.Sprintf("M%d %d", x, y+boxHeight)
			for k, s := range route[1:] {
				toX, toY := at(s)
				middle := toY - (layerHeight-boxHeight)/2
				path += fmt.Sprintf("C%d %d %d %[2]d %[3]d %d", x, middle, toX, toY)
				x = toX
				if k+2 < len(route) {
					path += fmt.Sprint("v", boxHeight)
				}
			}
			d.Edges = append(d.Edges, Edge{from, i, path})
		}
	}
}

// depths puts a box below all that it reads, and one that reads nothing just above its first reader.
func (d *Diagram) depths() []int {
	depths, highest := make([]int, len(d.Boxes)), slices.Repeat([]int{math.MaxInt}, len(d.Boxes))
	for i, x := range d.Boxes {
		for _, from := range x.From {
			depths[i] = max(depths[i], depths[from]+1)
		}
		for _, from := range x.From {
			highest[from] = min(highest[from], depths[i])
		}
	}
	for i, x := range d.Boxes {
		if len(x.From) == 0 && highest[i] < math.MaxInt {
			depths[i] = highest[i] - 1
		}
	}
	return depths
}

// arrange sweeps down and up, first to order each layer and then only to shorten the edges. It returns the extent.
func arrange(layers [][]*slot) (left, right float64) {
	const ordering, placing = 12, 30
	for sweep := range ordering + placing {
		for i := range layers {
			layer := layers[i]
			if sweep%2 == 1 {
				layer = layers[len(layers)-1-i]
			}
			for _, s := range layer {
				near := slices.Concat(s.up, s.down)
				if sweep < ordering {
					near = [][]*slot{s.up, s.down}[sweep%2]
				}
				if len(near) > 0 {
					s.x = 0
				}
				for _, other := range near {
					s.x += other.x / float64(len(near))
				}
			}
			if sweep < ordering {
				slices.SortStableFunc(layer, func(a, b *slot) int { return cmp.Compare(a.x, b.x) })
			}
			separate(layer)
		}
	}
	for range 4 {
		straighten(layers)
	}
	left, right = math.Inf(1), math.Inf(-1)
	for _, s := range slices.Concat(layers...) {
		left, right = min(left, s.x-s.width/2), max(right, s.x+s.width/2)
	}
	return min(left, right), max(left, right)
}

// straighten puts a slot that continues a single line right below it, as far as its neighbours allow.
func straighten(layers [][]*slot) {
	for _, layer := range layers {
		for i, s := range layer {
			if len(s.up) != 1 || s.width > 0 && len(s.up[0].down) > 1 {
				continue
			}
			s.x = s.up[0].x
			if i > 0 {
				s.x = max(s.x, layer[i-1].x+s.halfWidths(layer[i-1])+spacing)
			}
			if i+1 < len(layer) {
				s.x = min(s.x, layer[i+1].x-s.halfWidths(layer[i+1])-spacing)
			}
		}
	}
}

// separate moves slots as little as keeps them in order and apart, by pooling adjacent violators.
func separate(layer []*slot) {
	type pool struct{ sum, n float64 }
	var pools []pool
	offsets := make([]float64, len(layer))
	for i, s := range layer {
		if i > 0 {
			offsets[i] = offsets[i-1] + s.halfWidths(layer[i-1]) + spacing
		}
		p := pool{s.x - offsets[i], 1}
		for _, last := range slices.Backward(pools) {
			if last.sum/last.n <= p.sum/p.n {
				break
			}
			p = pool{p.sum + last.sum, p.n + last.n}
			pools = pools[:len(pools)-1]
		}
		pools = append(pools, p)
	}
	i := 0
	for _, p := range pools {
		for range int(p.n) {
			layer[i].x = p.sum/p.n + offsets[i]
			i++
		}
	}
}
