// Package mesh holds the kinds that read, make and draw 3D meshes.
package mesh

import (
	"encoding/binary"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

// Kinds lists the family.
func Kinds() []stage.Kind {
	return []stage.Kind{importKind, exportKind, gridKind, renderKind, headSampleKind, headMeshKind, headRenderKind}
}

func decode(row schemas.Mesh) *mesh.Mesh {
	m := &mesh.Mesh{
		Vertices: make([]r3.Vec, len(row.Vertices)/12), Triangles: make([][3]uint32, len(row.Triangles)/12),
		Colours: row.Colours, Landmarks: row.Landmarks,
	}
	triple := func(b []byte) [3]uint32 {
		return [3]uint32{binary.LittleEndian.Uint32(b), binary.LittleEndian.Uint32(b[4:]), binary.LittleEndian.Uint32(b[8:])}
	}
	float := func(bits uint32) float64 { return float64(math.Float32frombits(bits)) }
	for i := range m.Vertices {
		v := triple(row.Vertices[12*i:])
		m.Vertices[i] = r3.Vec{X: float(v[0]), Y: float(v[1]), Z: float(v[2])}
	}
	for i := range m.Triangles {
		m.Triangles[i] = triple(row.Triangles[12*i:])
	}
	return m
}

func encode(m *mesh.Mesh) schemas.Mesh {
	row := schemas.Mesh{
		Vertices: make([]byte, 0, 12*len(m.Vertices)), Triangles: make([]byte, 0, 12*len(m.Triangles)),
		Colours: m.Colours, Landmarks: m.Landmarks,
	}
	for _, v := range m.Vertices {
		row.Vertices = mesh.AppendVertex(row.Vertices, v)
	}
	for _, t := range m.Triangles {
		for _, v := range t {
			row.Triangles = binary.LittleEndian.AppendUint32(row.Triangles, v)
		}
	}
	return row
}
