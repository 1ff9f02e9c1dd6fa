package render

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

var (
	glossy = Style{Ambient: 0.1, Diffuse: 0.7, Specular: 0.2, Shininess: 20, Light: r3.Vec{Z: 1}, Samples: 1}
	flat   = Style{Ambient: 1, Shininess: 1, Light: r3.Vec{Z: 1}, Samples: 1}
)

// addBall adds a unit sphere, wound outwards.
func addBall(m *mesh.Mesh, centre r3.Vec) *mesh.Mesh {
	const n = 96
	first := uint32(len(m.Vertices))
	for i := range uint32(n + 1) {
		for j := range uint32(n) {
			sin, cos := math.Sincos(math.Pi * float64(i) / n)
			x, z := math.Sincos(2 * math.Pi * float64(j) / n)
			m.Vertices = append(m.Vertices, r3.Add(centre, r3.Vec{X: sin * x, Y: -cos, Z: sin * z}))
			if a, b := first+i*n+j, first+i*n+(j+1)%n; i < n {
				m.Triangles = append(m.Triangles, [3]uint32{a, b, b + n}, [3]uint32{a, b + n, a + n})
			}
		}
	}
	return m
}

func picture(m *mesh.Mesh, axes Axes, span float64, size int, style Style) []uint8 {
	return Draw(m, m.Normals(), Camera{Axes: axes, Span: span, Size: size}, style)
}

func TestASphereIsShadedAsTheFormulaSays(t *testing.T) {
	const size = 81
	outward, inward := addBall(new(mesh.Mesh), r3.Vec{}), addBall(new(mesh.Mesh), r3.Vec{})
	for i := range inward.Triangles {
		slices.Reverse(inward.Triangles[i][:])
	}
	for _, light := range []r3.Vec{{Z: 1}, {X: -1, Y: 2, Z: 2}} {
		style, l := glossy, r3.Unit(light)
		style.Light = light
		for _, ball := range []*mesh.Mesh{outward, inward} {
			for i, got := range picture(ball, Upright.Turned(30, 10, 50), 2.4, size, style) {
				x, y := float64(i%size-40)*2.4/size, float64(40-i/size)*2.4/size
				n, want := r3.Vec{X: x, Y: y, Z: math.Sqrt(1 - x*x - y*y)}, 0.0
				if math.Abs(math.Hypot(x, y)-1) < 0.03 {
					continue
				} else if x*x+y*y < 1 {
					want = 0.1 + 0.7*max(r3.Dot(n, l), 0) + 0.2*math.Pow(max(r3.Cos(n, r3.Add(l, r3.Vec{Z: 1})), 0), 20)
				}
				if math.Abs(float64(got)-255*want) > 2 {
					t.Fatalf("light %v, at (%.2f, %.2f): got %d, want %.1f", light, x, y, got, 255*want)
				}
			}
		}
	}
}

func TestTheNearerSurfaceHidesTheFarther(t *testing.T) {
	m := addBall(addBall(new(mesh.Mesh), r3.Vec{Z: 2}), r3.Vec{Z: -2})
	half := len(m.Vertices) / 2
	m.Colours = slices.Concat(slices.Repeat([]byte{200, 0, 0}, half), slices.Repeat([]byte{0, 0, 100}, half))
	style := flat
	style.Colour = true
	for yaw, want := range map[float64][]uint8{0: {200, 0, 0}, 180: {0, 0, 100}, 90: {0, 0, 0}} {
		if got := picture(m, Upright.Turned(yaw, 0, 0), 1, 1, style); !slices.Equal(got, want) {
			t.Errorf("yaw %v: got %v, want %v", yaw, got, want)
		}
	}
}

func TestAntialiasingMeasuresArea(t *testing.T) {
	style, sum := flat, 0.0
	style.Samples = 8
	for _, v := range picture(addBall(new(mesh.Mesh), r3.Vec{X: 0.13}), Upright, 3, 12, style) {
		sum += float64(v) / 255
	}
	if area := sum * 9 / 144; math.Abs(area-math.Pi) > 0.02 {
		t.Errorf("a unit disc has area %v", area)
	}
}

func TestTrianglesFarLargerThanThePictureLeaveNoGaps(t *testing.T) {
	for _, r := range []float64{2, 1e4, 1e30} {
		square := &mesh.Mesh{
			Vertices:  []r3.Vec{{X: -r, Y: -r}, {X: r, Y: -r}, {X: r, Y: r}, {X: -r, Y: r}},
			Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}},
		}
		if darkest := slices.Min(picture(square, Upright, 1, 33, flat)); darkest != 255 {
			t.Errorf("side %g: a pixel is %d", 2*r, darkest)
		}
	}
}

func TestTheSenseOfEachTurn(t *testing.T) {
	nose, crown := r3.Vec{Z: 1}, r3.Vec{Y: 1}
	for name, c := range map[string]struct {
		axes     Axes
		of, want r3.Vec
	}{
		"yaw takes the nose right":   {Upright.Turned(90, 0, 0), nose, r3.Vec{X: 2, Y: 1}},
		"pitch takes the nose up":    {Upright.Turned(0, 90, 0), nose, r3.Vec{X: 1}},
		"roll takes the crown left":  {Upright.Turned(0, 0, 90), crown, r3.Vec{Y: 1}},
		"z up and -y front is as is": {Facing(r3.Vec{Z: 1}, r3.Vec{Y: -1}), r3.Vec{X: 1, Z: 1}, r3.Vec{X: 2}},
	} {
		camera := Camera{Axes: c.axes, Span: 3, Size: 3}
		if got := camera.Project(c.of); r3.Norm(r3.Sub(got, c.want)) > 1e-12 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestOneBallShadesAnother(t *testing.T) {
	m := addBall(addBall(new(mesh.Mesh), r3.Vec{}), r3.Vec{Y: 2.1})
	exposure := Exposure(m, r3.Vec{Y: 1})
	if under, top := exposure[len(exposure)/2-200], exposure[len(exposure)-200]; under > 0.3 || top < 0.97 {
		t.Errorf("the tops of the lower and upper balls have exposure %v and %v", under, top)
	}
}

func BenchmarkDraw(b *testing.B) {
	ball := addBall(new(mesh.Mesh), r3.Vec{})
	normals := ball.Normals()
	for b.Loop() {
		Draw(ball, normals, Camera{Axes: Upright, Span: 2.4, Size: 400}, glossy)
	}
}
