package mesh

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/mesh"
	"github.com/fovea-dag/fovea/stages/internal/render"
)

func lightFrom(direction []float64) (r3.Vec, error) {
	if len(direction) == 3 {
		if light := (r3.Vec{X: direction[0], Y: direction[1], Z: direction[2]}); r3.Norm2(light) > 0 {
			return light, nil
		}
	}
	return r3.Vec{}, errors.New("light is three numbers, not all 0: [right, up, towards the viewer]")
}

// atOnce is how many pictures to draw before writing: enough to keep the cores busy, and few enough to keep memory flat.
func atOnce(job *stage.Job, size, samples int) (int, error) {
	side := size * samples
	n := min(max(1<<22/(side*side), 1), 32)
	return n, job.Need(float64(n*side*side)*render.BytesPerSample, fmt.Sprintf("size %d with antialias %d", size, samples))
}

func draw(m *mesh.Mesh, normals []r3.Vec, camera render.Camera, style render.Style) schemas.LandmarkedImage {
	picture := schemas.LandmarkedImage{Image: schemas.Image{
		Bytes:  render.Draw(m, normals, camera, style),
		Height: camera.Size,
		Width:  camera.Size,
		Dtype:  "uint8",
	}}
	for _, v := range m.Landmarks {
		p := camera.Project(m.Vertices[v])
		picture.XY = append(picture.XY, p.X, p.Y)
	}
	return picture
}
