package draw

import (
	"math"
	"slices"
)

// obstacles is a spatial hash of the boxes that text must keep clear of, keyed by the squares of a coarse grid.
type obstacles map[[2]int][]box

func squares(b box) (all [][2]int) {
	const side = 12
	for x := math.Floor(b.left / side); x*side <= b.right; x++ {
		for y := math.Floor(b.bottom / side); y*side <= b.top; y++ {
			all = append(all, [2]int{int(x), int(y)})
		}
	}
	return all
}

func (c obstacles) add(b box) {
	for _, square := range squares(b) {
		c[square] = append(c[square], b)
	}
}

// addLine adds dots along the parts of a line that are within an area.
func (c obstacles) addLine(points []point, within box) {
	const pitch, most = 2, 500
	for i := 1; i < len(points); i++ {
		from, to := points[i-1], points[i]
		dots := min(math.Ceil(math.Hypot(to.x-from.x, to.y-from.y)/pitch), most)
		for dot := 0.0; dot < dots; dot++ {
			at := point{from.x + (to.x-from.x)*dot/dots, from.y + (to.y-from.y)*dot/dots}
			b := at.around(0.3, 0.3)
			if within.holds(at) && c.clear(b) {
				c.add(b)
			}
		}
	}
}

func (c obstacles) clear(b box) bool {
	return !slices.ContainsFunc(squares(b), func(square [2]int) bool { return slices.ContainsFunc(c[square], b.overlaps) })
}

// directions are where a label is tried, the most legible first.
var directions = []point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {0.7, 0.7}, {-0.7, 0.7}, {0.7, -0.7}, {-0.7, -0.7}}

// annotate writes text at the nearest spot that is not taken, or a little further off if lines cross that one.
// A thin line leads back to the point from afar. Text for which there is no room is left out, and counted in a note.
func (on panel) annotate(taken, crossed obstacles, at point, radius float64, s style, text string) {
	const near, far, mostUnlabelled = 7, 40, 2000
	if text == "" || !on.shows(at) {
		return
	}
	if on.unlabelled > mostUnlabelled {
		on.unlabelled++
		return
	}
	text = s.fit(text, longestName)
	half := point{s.width(text)/2 + 0.8, s.size*capHeight/2 + 1}
	for _, reach := range []float64{near, far} {
		for distance := radius + 0.7; distance < radius+reach; distance += 2 {
			for _, d := range directions {
				edge := point{at.x + d.x*distance, at.y + d.y*distance}
				centre := point{edge.x + math.Round(d.x)*half.x, edge.y + math.Round(d.y)*half.y}
				b := centre.around(half.x, half.y)
				if b.union(on.area) != on.area || !taken.clear(b) || reach == near && !crossed.clear(b) {
					continue
				}
				if distance > radius+near {
					on.line(pen{ink: s.ink, width: 0.25}, at, edge)
				}
				taken.add(b.grown(0.6))
				on.text(s, centred, centre, text)
				return
			}
		}
	}
	on.unlabelled++
}
