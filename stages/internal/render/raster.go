package render

import (
	"math"
	"slices"
	"sync"

	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

// Corners snap to 1/256 of a pixel. Whole numbers make the test for being inside
// exact, so that no pixel falls between two triangles.
const (
	subpixelBits = 8
	pixel        = 1 << subpixelBits
	reach        = 1 << 29 // keeps the product of two coordinates within int64
)

type corner struct {
	x, y  int32
	depth float32
}

// A fragment is the nearest surface at one pixel.
type fragment struct {
	depth    float32
	triangle int32   // counted from 1; 0 is the background
	b, c     float32 // the weights of the second and third corners
}

// A zBuffer is pooled, since allocating one costs about as much as filling it.
type zBuffer struct {
	corners   []corner
	fragments []fragment
}

var zBuffers = sync.Pool{New: func() any { return new(zBuffer) }}

// rasterise draws both sides of every triangle, since scans are open and wound either way.
func (z *zBuffer) rasterise(m *mesh.Mesh, camera *Camera) {
	size := camera.Size
	z.corners = z.corners[:0]
	for _, v := range m.Vertices {
		p := camera.Project(v)
		z.corners = append(z.corners, corner{snap(p.X), snap(p.Y), float32(p.Z)})
	}
	z.fragments = slices.Grow(z.fragments[:0], size*size)[:size*size]
	clear(z.fragments)
	for i := range m.Triangles {
		t := &m.Triangles[i]
		a, b, c := z.corners[t[0]], z.corners[t[1]], z.corners[t[2]]
		left, right := covered(a.x, b.x, c.x, size)
		top, bottom := covered(a.y, b.y, c.y, size)
		if left > right || top > bottom {
			continue
		}
		bx := int64(b.x - a.x)
		by := int64(b.y - a.y)
		cx := int64(c.x - a.x)
		cy := int64(c.y - a.y)
		area := bx*cy - by*cx
		if area == 0 {
			continue
		}
		if area < 0 {
			area, bx, by, cx, cy = -area, -bx, -by, -cx, -cy
		}
		scale, px := 1/float32(area), int64(left*pixel)-int64(a.x)
		for y := top; y <= bottom; y++ {
			py := int64(y*pixel) - int64(a.y)
			wb, wc := px*cy-py*cx, py*bx-px*by
			row := z.fragments[y*size+left : y*size+right+1]
			for x := range row {
				if wb|wc|(area-wb-wc) >= 0 {
					u, v := float32(wb)*scale, float32(wc)*scale
					depth := a.depth + u*(b.depth-a.depth) + v*(c.depth-a.depth)
					if f := &row[x]; f.triangle == 0 || depth > f.depth {
						*f = fragment{depth, int32(i + 1), u, v}
					}
				}
				wb += pixel * cy
				wc -= pixel * by
			}
		}
	}
}

func snap(v float64) int32 {
	v *= pixel
	if v > -reach && v < reach {
		return int32(int64(v+reach+0.5) - reach)
	}
	return int32(math.Copysign(reach, v))
}

// covered gives the first and last pixel centre between three coordinates, within the picture.
func covered(a, b, c int32, size int) (first, last int) {
	return max(0, int(min(a, b, c)+pixel-1)>>subpixelBits), min(size-1, int(max(a, b, c))>>subpixelBits)
}
