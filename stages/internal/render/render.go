package render

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

// A Style shades a point of colour c and normal n as
//
//	c·(Ambient + Diffuse·n·l) + Specular·(n·h)^Shininess
//
// where l points at the light, and h lies halfway between l and the viewer.
type Style struct {
	Ambient, Diffuse, Specular float64
	Shininess                  int
	// Light points at the light, as the viewer sees it, and is not zero.
	Light      r3.Vec
	Background float64
	// Samples is how many are averaged along each side of a pixel.
	Samples int
	// Colour gives red, green and blue, instead of grey.
	Colour bool
}

// BytesPerSample bounds the memory that Draw takes.
const BytesPerSample = 16 + 3*8 + 3

// Draw gives the picture's samples, row by row from the top. normals are m.Normals().
func Draw(m *mesh.Mesh, normals []r3.Vec, camera Camera, style Style) []uint8 {
	size, n := camera.Size, style.Samples
	camera.Size *= n
	z := zBuffers.Get().(*zBuffer)
	defer zBuffers.Put(z)
	z.rasterise(m, &camera)

	toMesh := func(v r3.Vec) r3.Vec {
		return r3.Add(r3.Add(r3.Scale(v.X, camera.Right), r3.Scale(v.Y, camera.Up)), r3.Scale(v.Z, camera.Front))
	}
	s := shader{Style: style, mesh: m, normals: normals, viewer: camera.Front, light: toMesh(r3.Unit(style.Light))}
	s.halfway = r3.Add(s.light, s.viewer)
	if r3.Norm2(s.halfway) > 0 {
		s.halfway = r3.Unit(s.halfway)
	}
	picture := make([]uint8, 0, size*size*3)
	share := 255 / float64(n*n)
	background := r3.Vec{X: style.Background, Y: style.Background, Z: style.Background}
	for y := range size {
		for x := range size {
			var sum r3.Vec
			for dy := range n {
				for _, f := range z.fragments[((y*n+dy)*size+x)*n:][:n] {
					if f.triangle == 0 {
						sum = r3.Add(sum, background)
					} else {
						sum = r3.Add(sum, s.shade(f))
					}
				}
			}
			if style.Colour {
				picture = append(picture, uint8(share*sum.X+0.5), uint8(share*sum.Y+0.5), uint8(share*sum.Z+0.5))
			} else {
				picture = append(picture, uint8(share*(0.299*sum.X+0.587*sum.Y+0.114*sum.Z)+0.5))
			}
		}
	}
	return picture
}

// A shader holds its directions in the coordinates of the mesh, so that normals need not be turned.
type shader struct {
	Style
	mesh                   *mesh.Mesh
	normals                []r3.Vec
	viewer, light, halfway r3.Vec
}

// shade gives red, green and blue as X, Y and Z.
func (s *shader) shade(f fragment) r3.Vec {
	t := &s.mesh.Triangles[f.triangle-1]
	b, c := float64(f.b), float64(f.c)
	a := 1 - b - c
	n := r3.Add(r3.Add(r3.Scale(a, s.normals[t[0]]), r3.Scale(b, s.normals[t[1]])), r3.Scale(c, s.normals[t[2]]))
	unit := math.Copysign(1/math.Sqrt(r3.Norm2(n)+1e-30), r3.Dot(n, s.viewer))
	lit, gloss := s.Ambient, 0.0
	if cos := unit * r3.Dot(n, s.light); cos > 0 {
		lit += s.Diffuse * cos
		gloss = s.Specular * num.Power(unit*r3.Dot(n, s.halfway), s.Shininess)
	}
	if len(s.mesh.Colours) == 0 {
		grey := clip(lit + gloss)
		return r3.Vec{X: grey, Y: grey, Z: grey}
	}
	p := s.mesh.Colours[3*t[0]:][:3]
	q := s.mesh.Colours[3*t[1]:][:3]
	r := s.mesh.Colours[3*t[2]:][:3]
	lit /= 255
	a, b, c = a*lit, b*lit, c*lit
	return r3.Vec{
		X: clip(a*float64(p[0]) + b*float64(q[0]) + c*float64(r[0]) + gloss),
		Y: clip(a*float64(p[1]) + b*float64(q[1]) + c*float64(r[1]) + gloss),
		Z: clip(a*float64(p[2]) + b*float64(q[2]) + c*float64(r[2]) + gloss),
	}
}

func clip(v float64) float64 {
	if v > 1 {
		return 1
	}
	return v
}
