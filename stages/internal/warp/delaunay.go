// Package warp moves pixels between images by their landmarks.
package warp

import (
	"cmp"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// A Point is in pixels. The centres of pixels are whole numbers, and y points down.
type Point struct{ X, Y float64 }

// Points pairs up x0, y0, x1, y1, ...
func Points(xy []float64) []Point {
	return xslices.Generate(len(xy)/2, func(i int) Point { return Point{xy[2*i], xy[2*i+1]} })
}

// A Triangle holds indices of points.
type Triangle [3]int

// Delaunay triangulates the chosen points, which must be finite. Of points
// that coincide it uses the first, and points on one line give no triangles.
// Every triangle has a positive area.
func Delaunay(points []Point, chosen []int) []Triangle {
	triangles := sweep(points, chosen)
	for flip(points, triangles) {
	}
	return triangles
}

// sweep adds points from left to right, joining each to the edges of the hull that it can see.
func sweep(points []Point, chosen []int) (triangles []Triangle) {
	order := slices.Clone(chosen)
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(points[i].X, points[j].X), cmp.Compare(points[i].Y, points[j].Y))
	})
	order = slices.CompactFunc(order, func(i, j int) bool { return points[i] == points[j] })
	for _, side := range []float64{1, -1} {
		var hull []int
		for _, p := range order {
			for ; len(hull) >= 2; hull = hull[:len(hull)-1] {
				a, b := hull[len(hull)-2], hull[len(hull)-1]
				if side*area(points[a], points[b], points[p]) <= 0 {
					break
				}
				if side < 0 {
					a, b = b, a
				}
				triangles = append(triangles, Triangle{a, b, p})
			}
			hull = append(hull, p)
		}
	}
	return triangles
}

// flip makes one pass of Lawson's flips, and reports whether there were any.
func flip(points []Point, triangles []Triangle) (flipped bool) {
	type corner struct{ triangle, point int }
	facing := map[[2]int]corner{}
	spent := make([]bool, len(triangles))
	for t, triangle := range triangles {
		for k, c := range triangle {
			a, b := triangle[(k+1)%3], triangle[(k+2)%3]
			facing[[2]int{a, b}] = corner{t, c}
			other, shared := facing[[2]int{b, a}]
			d := other.point
			if shared && !spent[other.triangle] && inCircle(points[a], points[b], points[c], points[d]) &&
				area(points[a], points[d], points[c]) > 0 && area(points[b], points[c], points[d]) > 0 {
				triangles[t], triangles[other.triangle] = Triangle{a, d, c}, Triangle{b, c, d}
				spent[t], spent[other.triangle], flipped = true, true, true
				break
			}
		}
	}
	return flipped
}

// area is twice the signed area of a triangle.
func area(a, b, c Point) float64 {
	return float64((b.X-a.X)*(c.Y-a.Y)) - float64((b.Y-a.Y)*(c.X-a.X))
}

// inCircle reports that d is clearly inside the circle through a, b and c. The
// margin stops four points on one circle, as in any symmetric shape, from flipping for ever.
func inCircle(a, b, c, d Point) bool {
	far := func(p Point) float64 { return float64((p.X-d.X)*(p.X-d.X)) + float64((p.Y-d.Y)*(p.Y-d.Y)) }
	size := far(a) + far(b) + far(c)
	return float64(far(a)*area(d, b, c))+float64(far(b)*area(d, c, a))+float64(far(c)*area(d, a, b)) > 1e-12*size*size
}

// Outline lists the edges that belong to only one of the triangles.
func Outline(triangles []Triangle) (edges [][2]int) {
	inner := map[[2]int]bool{}
	for _, t := range triangles {
		for k := range t {
			edges = append(edges, [2]int{t[k], t[(k+1)%3]})
			inner[[2]int{t[(k+1)%3], t[k]}] = true
		}
	}
	return slices.DeleteFunc(edges, func(edge [2]int) bool { return inner[edge] })
}
