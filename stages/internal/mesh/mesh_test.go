package mesh

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/num"
)

func cloud(random *num.Rand) *Mesh {
	m := &Mesh{Vertices: make([]r3.Vec, 20)}
	for i := range m.Vertices {
		m.Vertices[i] = r3.Vec{X: random.Normal(), Y: random.Normal(), Z: random.Normal()}
	}
	return m
}

func TestAlignUndoesASimilarityButNotAMirror(t *testing.T) {
	random := num.NewRand(1)
	for range 20 {
		target, turn := cloud(random), r3.NewRotation(7*random.Float(), cloud(random).Vertices[0])
		for mirror, undone := range map[float64]bool{1: true, -1: false} {
			var moved []r3.Vec
			for _, p := range target.Vertices {
				moved = append(moved, r3.Add(r3.Scale(25.4*mirror, turn.Rotate(p)), r3.Vec{X: 100}))
			}
			if left := Variance([]*Mesh{target, {Vertices: Align(moved, target.Vertices)}}); (left < 1e-20) != undone {
				t.Fatalf("mirror %v leaves a variance of %g", mirror, left)
			}
		}
	}
}

func TestAPlaceIsTheMeanPlusSingularVectors(t *testing.T) {
	random, place := num.NewRand(2), []float64{-1.2, 2}
	var meshes []*Mesh
	for range 9 {
		meshes = append(meshes, cloud(random))
	}
	space, err := NewSpace(meshes, 2)
	if err != nil {
		t.Fatal(err)
	}
	centred := mat.NewDense(9, 60, nil)
	for i, row := range coordinates(meshes) {
		floats.SubTo(centred.RawRowView(i), row, space.Mean)
	}
	var svd mat.SVD
	var v mat.Dense
	svd.Factorize(centred, mat.SVDThin)
	svd.VTo(&v)
	want := append([]float64(nil), space.Mean...)
	for k, steps := range place {
		axis := mat.Col(nil, k, &v)
		floats.AddScaled(want, math.Copysign(1, floats.Max(axis)+floats.Min(axis))*steps*svd.Values(nil)[k]/3, axis)
	}
	if got := coordinates([]*Mesh{space.At(place, false)})[0]; !floats.EqualApprox(got, want, 1e-10) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNormalsAreWeightedByArea(t *testing.T) {
	m := Mesh{Vertices: []r3.Vec{{}, {X: 4}, {Y: 1}, {Z: 3}, {X: 50}}, Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}}
	if n := m.Normals(); r3.Norm(r3.Sub(n[0], r3.Vec{X: 0.6, Z: 0.8})) > 1e-15 || n[4] != (r3.Vec{}) {
		t.Errorf("the normals are %v", n)
	}
	if box := m.Bounds(); box.Max != (r3.Vec{X: 4, Y: 1, Z: 3}) {
		t.Errorf("the bounds %v count a vertex that is not drawn", box)
	}
}
