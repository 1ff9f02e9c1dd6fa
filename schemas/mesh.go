package schemas

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Mesh is a row of the contract "meshes". NumPy reads one with
// frombuffer(vertices, "<f4").reshape(-1, 3) and frombuffer(triangles, "<u4").reshape(-1, 3).
type Mesh struct {
	Vertices  []byte `col:"vertices" doc:"x, y and z of each vertex, as little-endian float32."`
	Triangles []byte `col:"triangles" doc:"Three vertices for each triangle, counted from 0, as little-endian uint32."`
	Colours   []byte `col:"colours" doc:"Red, green and blue of each vertex, as uint8; no bytes for an uncoloured mesh."`
	Landmarks []int  `col:"landmark_vertices" doc:"The vertices that are landmarks, counted from 0; it may be empty."`
}

// Validate reports columns that disagree, and coordinates that are not finite.
func (m Mesh) Validate() error {
	if len(m.Vertices) == 0 || len(m.Vertices)%12 != 0 || len(m.Triangles) == 0 || len(m.Triangles)%12 != 0 {
		return fmt.Errorf("a mesh has vertices and triangles of 12 bytes each, and this one has %d and %d bytes of them",
			len(m.Vertices), len(m.Triangles))
	}
	n := len(m.Vertices) / 12
	if len(m.Colours) != 0 && len(m.Colours) != 3*n {
		return fmt.Errorf("the colours of %d vertices take %d bytes, or none, and this mesh has %d", n, 3*n, len(m.Colours))
	}
	for i := 0; i < len(m.Vertices); i += 4 {
		if v := math.Float32frombits(binary.LittleEndian.Uint32(m.Vertices[i:])); v-v != 0 {
			return fmt.Errorf("vertex %d is NaN or infinite", i/12)
		}
	}
	for i := 0; i < len(m.Triangles); i += 4 {
		if v := int(binary.LittleEndian.Uint32(m.Triangles[i:])); v >= n {
			return fmt.Errorf("triangle %d uses vertex %d, and the vertices are 0 to %d", i/12, v, n-1)
		}
	}
	for _, v := range m.Landmarks {
		if v < 0 || v >= n {
			return fmt.Errorf("a landmark is vertex %d, and the vertices are 0 to %d", v, n-1)
		}
	}
	return nil
}
