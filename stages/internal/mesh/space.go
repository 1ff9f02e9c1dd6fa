package mesh

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

// A Space holds the principal components of the coordinates of meshes in correspondence.
type Space struct {
	*pca.Model
	meshes []*Mesh
	// scores[i][k] is mesh i's place along component k, in standard deviations that divide by n.
	scores [][]float64
}

// NewSpace finds up to k components. The meshes have equally many vertices.
func NewSpace(meshes []*Mesh, k int) (*Space, error) {
	rows := coordinates(meshes)
	model, err := pca.Fit(rows, k)
	if err != nil {
		return nil, err
	}
	s := &Space{Model: model, meshes: meshes}
	n := float64(len(meshes))
	for _, row := range rows {
		scores := model.Project(row)
		for j := range scores {
			scores[j] /= math.Sqrt(model.Variances[j] * (n - 1) / n)
		}
		s.scores = append(s.scores, scores)
	}
	return s, nil
}

func coordinates(meshes []*Mesh) [][]float64 {
	rows := make([][]float64, len(meshes))
	for i, m := range meshes {
		rows[i] = make([]float64, 0, 3*len(m.Vertices))
		for _, v := range m.Vertices {
			rows[i] = append(rows[i], v.X, v.Y, v.Z)
		}
	}
	return rows
}

// Variance is that of the meshes' coordinates, summed.
func Variance(meshes []*Mesh) float64 {
	rows := coordinates(meshes)
	mean, sum := pca.Mean(rows), 0.0
	for _, row := range rows {
		floats.Sub(row, mean)
		sum += floats.Dot(row, row)
	}
	return sum / float64(len(rows)-1)
}

// At gives mean + Σ place·sd·axis, which is the sum of the meshes with the weights (1 + place·scores)/n.
// Its colours, if all meshes have them, are the sum with the same weights if blend is set, and otherwise the mean.
func (s *Space) At(place []float64, blend bool) *Mesh {
	first, n := s.meshes[0], float64(len(s.meshes))
	out := &Mesh{Vertices: make([]r3.Vec, len(first.Vertices)), Triangles: first.Triangles, Landmarks: first.Landmarks}
	colours := make([]float64, len(first.Colours))
	for i, m := range s.meshes {
		weight := (1 + floats.Dot(place, s.scores[i][:len(place)])) / n
		for v, p := range m.Vertices {
			out.Vertices[v] = r3.Add(out.Vertices[v], r3.Scale(weight, p))
		}
		colours = colours[:min(len(colours), len(m.Colours))]
		if !blend {
			weight = 1 / n
		}
		for c := range colours {
			colours[c] += weight * float64(m.Colours[c])
		}
	}
	out.Colours = xslices.Map(colours, func(v float64) byte { return byte(min(max(v, 0), 255) + 0.5) })
	return out
}
