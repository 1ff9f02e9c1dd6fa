// Package head is a procedural model of the human head. It is sculpted from
// curves, not learnt from people. Lengths are millimetres from the point between
// the pupils, with y up and z to the front; the head's own left is +x.
package head

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/stages/internal/mesh"
	"github.com/fovea-dag/fovea/stages/internal/render"
)

// A Model makes heads that all have the same vertices and triangles. It holds
// the left half: vertex 2i is point i, and vertex 2i+1 its mirror image.
type Model struct {
	skin      []skinPoint
	ear       []r3.Vec
	spokes    int
	triangles [][3]uint32
	landmarks []int
	moves     [len(AllTraits)][]move
	// exposure is the soft shadow on the average head, which every head is painted with.
	exposure []float64
}

type move struct {
	point int
	by    r3.Vec
}

// A skinPoint lies on the average head with its eyes shut.
type skinPoint struct {
	r3.Vec
	degrees  float64 // around the head, from the front
	outward  r3.Vec
	hairline float64
	marks
}

// New sculpts the average head. Its number of vertices grows as the square of detail.
func New(detail float64) *Model {
	m := &Model{spokes: 4 * int(math.Ceil(6*detail))}
	m.addSkin(detail)
	for _, ring := range earRings {
		for k := range m.spokes {
			m.ear = append(m.ear, earPoint(ring, 360*float64(k)/float64(m.spokes)))
		}
	}
	m.addFan(len(m.skin), len(earRings), true)
	m.addFan(len(m.skin)+len(m.ear), len(eyeRings), false)
	m.landmarks = m.findLandmarks()

	average := m.half(newEye(new(Traits)))
	for t, trait := range AllTraits {
		for i := 0; trait.move != nil && i < len(average); i++ {
			by := trait.move(average[i])
			if average[i].X < 1e-6 {
				by.X = 0 // the halves stay joined
			}
			by.Y *= ramp(average[i].Y, cutY, cutY+45) // the cut stays level
			if r3.Norm2(by) > 1e-8 {
				m.moves[t] = append(m.moves[t], move{i, by})
			}
		}
	}
	m.exposure = render.Exposure(&mesh.Mesh{Vertices: mirrored(average), Triangles: m.triangles}, r3.Unit(vec(0, 0.8, 1)))
	return m
}

// Rows and columns are closest over the eyes, nose and mouth.
var (
	rowGap = curve(lowestRow, 4, -130, 2.6, -90, 2.6, -76, 1.3, -58, 1.3, -52, 1.9, -45,
		1.1, -36, 1.2, -22, 2.6, -9, 2, -2, 1, 4, 1, 10, 1.3, 24, 1.3, 40, 3, 80, 2.8, 110, 6)
	columnGap = curve(0, 0.9, 13, 0.8, 20, 1.1, 38, 1.3, 52, 2, 90, 3, 120, 5, 180, 7)
)

// spaced runs from first to last, in steps of about gap/detail.
func spaced(first, last float64, gap func(float64) float64, detail float64) []float64 {
	values := []float64{first}
	for v := first; v < last; values = append(values, v) {
		v += gap(v) / detail
	}
	stretch := (last - first) / (values[len(values)-1] - first)
	for i, v := range values {
		values[i] = first + (v-first)*stretch
	}
	return values
}

func (m *Model) addSkin(detail float64) {
	// A pair of rows lies along the lips, and another along the lids, so that their edges are sharp at any detail.
	const slit = 0.15
	rows := slices.Concat(spaced(lowestRow, mouthY-slit, rowGap, detail),
		spaced(mouthY+slit, -slit, rowGap, detail), spaced(slit, crownRow, rowGap, detail))
	columns := spaced(0, 180, columnGap, detail)
	meridians := xslices.Map(columns, newMeridian)
	for r, row := range rows {
		for c, degrees := range columns {
			p := meridians[c].at(row)
			point := skinPoint{
				Vec:      p,
				degrees:  degrees,
				hairline: hairlineAt(degrees),
				outward:  r3.Unit(r3.Sub(p, vec(0, min(p.Y, 25), axisZ))),
			}
			if facing := ramp(p.Z, -60, -30); facing > 0 {
				point.marks = marksAt(p)
				point.Z += facing * relief(p)
				point.Y += lipLine(p.X) * band(p.Y, mouthY, 8)
			}
			point.whiskers = whiskersAt(p)
			m.skin = append(m.skin, point)
			if r == 0 || c == 0 {
				continue
			}
			i := len(m.skin) - 1
			if open := row == slit && p.Z > -40 && m.skin[i-1].X > eyeX+innerCorner && p.X < eyeX+outerCorner; !open {
				m.addQuad(i-len(columns)-1, i-len(columns), i, i-1)
			}
		}
	}
}

// addFan joins rings of m.spokes points, the first of them at index first.
func (m *Model) addFan(first, rings int, reversed bool) {
	for r := range rings - 1 {
		for k := range m.spokes {
			a, b := first+r*m.spokes+k, first+r*m.spokes+(k+1)%m.spokes
			if reversed {
				a, b = b, a
			}
			m.addQuad(a, a+m.spokes, b+m.spokes, b)
		}
	}
}

// addQuad takes points in anticlockwise order, and adds their mirror image too.
func (m *Model) addQuad(a, b, c, d int) {
	for _, t := range [][3]int{{a, b, c}, {a, c, d}} {
		var left, right [3]uint32
		for k, i := range t {
			left[k], right[2-k] = m.vertex(i, 1), m.vertex(i, -1)
		}
		m.triangles = append(m.triangles, left, right)
	}
}

// vertex finds a point on one side. The halves share the midline, so that its normals are smooth.
func (m *Model) vertex(point int, side float64) uint32 {
	if side > 0 || point < len(m.skin) && m.skin[point].X < 1e-6 {
		return uint32(2 * point)
	}
	return uint32(2*point + 1)
}

// half lists the skin, the ear and the eyeball.
func (m *Model) half(e eye) []r3.Vec {
	points := make([]r3.Vec, len(m.skin), len(m.skin)+len(m.ear)+len(eyeRings)*m.spokes)
	for i := range m.skin {
		points[i] = m.skin[i].Vec
		if m.skin[i].nearEye {
			points[i] = e.around(points[i])
		}
	}
	points = append(points, m.ear...)
	for _, radius := range eyeRings {
		for k := range m.spokes {
			points = append(points, e.ball(radius, 2*math.Pi*float64(k)/float64(m.spokes)))
		}
	}
	return points
}

func mirrored(points []r3.Vec) []r3.Vec {
	vertices := make([]r3.Vec, 0, 2*len(points))
	for _, p := range points {
		vertices = append(vertices, p, vec(-p.X, p.Y, p.Z))
	}
	return vertices
}

// Head makes the head with the given traits. The seed places its markings and its slight asymmetry.
func (m *Model) Head(t *Traits, seed int, hair bool) *mesh.Mesh {
	l := newLook(t, seed, hair)
	points := m.half(l.eye)
	for k, p := range m.ear {
		points[len(m.skin)+k] = fitEar(p, t)
	}
	eyeball := slices.Clone(points[len(m.skin)+len(m.ear):])
	for trait, moves := range m.moves {
		for _, move := range moves {
			points[move.point] = r3.Add(points[move.point], r3.Scale(t[trait], move.by))
		}
	}
	head := &mesh.Mesh{Vertices: mirrored(points), Triangles: m.triangles, Landmarks: m.landmarks, Colours: make([]byte, 6*len(points))}
	for v := range head.Vertices {
		i, side, at := v/2, float64(1-v%2*2), &head.Vertices[v]
		var c rgb
		switch k := i - len(m.skin) - len(m.ear); {
		case i < len(m.skin):
			c = l.hair.cover(&m.skin[i], side, shadowed(l.paint(&m.skin[i], side, v), m.exposure[2*i]), at)
		case k < 0:
			c = shadowed(l.skin.tinted(blush, 0.5), m.exposure[2*i])
			if l.hair.long {
				at.X = 40 * side // out of sight
			}
		default:
			c = l.eye.colour(eyeball[k], eyeRings[k/m.spokes], side, speckle(l.seed, k%m.spokes, 0), l.iris)
		}
		l.skew(at)
		head.Colours[3*v], head.Colours[3*v+1], head.Colours[3*v+2] = level(c.r), level(c.g), level(c.b)
	}
	return head
}

func level(v float64) byte { return byte(255*clamp(v, 0, 1) + 0.5) }
