// Package mesh is the geometry of triangle meshes.
package mesh

import (
	"encoding/binary"
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A Mesh is a surface. Meshes may share slices, so none is changed in place.
type Mesh struct {
	Vertices  []r3.Vec
	Triangles [][3]uint32
	// Colours is empty, or red, green and blue for each vertex.
	Colours []byte
	// Landmarks are indices of vertices.
	Landmarks []int
}

// AppendVertex adds x, y and z as little-endian float32, which is how tables and PLY files store them.
func AppendVertex(out []byte, v r3.Vec) []byte {
	for _, coordinate := range [...]float64{v.X, v.Y, v.Z} {
		out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(coordinate)))
	}
	return out
}

// Normals gives each vertex the area-weighted mean of its triangles' normals, or zero if it has none.
func (m *Mesh) Normals() []r3.Vec {
	normals := make([]r3.Vec, len(m.Vertices))
	for _, t := range m.Triangles {
		a := m.Vertices[t[0]]
		n := r3.Cross(r3.Sub(m.Vertices[t[1]], a), r3.Sub(m.Vertices[t[2]], a))
		for _, v := range t {
			normals[v] = r3.Add(normals[v], n)
		}
	}
	for i, n := range normals {
		if square := r3.Norm2(n); square > 0 {
			normals[i] = r3.Scale(1/math.Sqrt(square), n)
		}
	}
	return normals
}

// Bounds is the box around the vertices that triangles use.
func (m *Mesh) Bounds() r3.Box {
	first := m.Vertices[m.Triangles[0][0]]
	low, high := first, first
	used := make([]bool, len(m.Vertices))
	for _, t := range m.Triangles {
		used[t[0]], used[t[1]], used[t[2]] = true, true, true
	}
	for i, v := range m.Vertices {
		if used[i] {
			low = r3.Vec{X: min(low.X, v.X), Y: min(low.Y, v.Y), Z: min(low.Z, v.Z)}
			high = r3.Vec{X: max(high.X, v.X), Y: max(high.Y, v.Y), Z: max(high.Z, v.Z)}
		}
	}
	return r3.Box{Min: low, Max: high}
}

// SharedEdges is the share of b's edges that join the same two vertices in a.
// Another order of triangles leaves it at 1, other diagonals in quads at 2/3 or
// more, and another order of vertices near 0.
func SharedEdges(a, b *Mesh) float64 {
	edge := func(t [3]uint32, k int) [2]uint32 { return [2]uint32{min(t[k], t[(k+1)%3]), max(t[k], t[(k+1)%3])} }
	known := make(map[[2]uint32]bool, 2*len(a.Triangles))
	for _, t := range a.Triangles {
		for k := range 3 {
			known[edge(t, k)] = true
		}
	}
	shared := 0
	for _, t := range b.Triangles {
		for k := range 3 {
			if known[edge(t, k)] {
				shared++
			}
		}
	}
	return float64(shared) / float64(3*len(b.Triangles))
}
