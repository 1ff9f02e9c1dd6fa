package render

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

// Exposure gives, for each vertex of an outward-wound mesh, the share of the
// light that the rest of the mesh does not block. The sky is brightest in the
// unit direction of sun, and is sampled by one depth map for each of 64 directions.
func Exposure(m *mesh.Mesh, sun r3.Vec) []float64 {
	const directions, size, goldenAngle = 64, 256, 2.399963229728653
	normals, box := m.Normals(), m.Bounds()
	camera := Camera{Centre: box.Center(), Span: r3.Norm(box.Size()), Size: size}
	lift := 1.2 * camera.Span / size // keeps a surface from shading itself
	received := make([]float64, len(normals))
	offered := make([]float64, len(normals))
	var z zBuffer
	for k := range directions {
		// Pairs of mirror images keep a symmetric mesh symmetric.
		y := 1 - float64(k|1)/directions
		sin, cos := math.Sincos(goldenAngle * float64(k/2))
		from := r3.Vec{X: math.Sqrt(1-y*y) * sin * float64(1-k%2*2), Y: y, Z: math.Sqrt(1-y*y) * cos}
		brightness := 0.05 + num.Power((1+r3.Dot(from, sun))/2, 3)
		camera.Axes = Facing(r3.Unit(r3.Cross(from, r3.Vec{Y: 1})), from)
		z.rasterise(m, &camera)
		for i, n := range normals {
			light := brightness * r3.Dot(n, from)
			if light <= 0 {
				continue
			}
			offered[i] += light
			p := camera.Project(r3.Add(m.Vertices[i], r3.Scale(lift, n)))
			at := func(v float64) int { return min(max(int(v+0.5), 0), size-1) }
			if f := z.fragments[at(p.Y)*size+at(p.X)]; f.triangle == 0 || float64(f.depth) < p.Z+0.5 {
				received[i] += light
			}
		}
	}
	for i := range received {
		received[i] = (received[i] + 1e-9) / (offered[i] + 1e-9)
	}
	return received
}
