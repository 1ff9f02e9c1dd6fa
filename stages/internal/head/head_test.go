package head

import (
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/stages/internal/render"
)

var model = sync.OnceValue(func() *Model { return New(1) })

func someone(random *num.Rand, spread float64) *Traits {
	var t Traits
	for k := range t {
		t[k] = clamp(spread*random.Normal(), -Limit, Limit)
	}
	return &t
}

func TestEveryTraitChangesTheHead(t *testing.T) {
	average := model().Head(new(Traits), 1, true)
	for k, trait := range AllTraits {
		var traits Traits
		traits[k] = 2
		changed, moved, painted := model().Head(&traits, 1, true), 0.0, 0
		for v, p := range changed.Vertices {
			moved = max(moved, r3.Norm(r3.Sub(p, average.Vertices[v])))
		}
		for c, level := range changed.Colours {
			painted = max(painted, int(max(level, average.Colours[c])-min(level, average.Colours[c])))
		}
		if moved < 0.8 && painted < 8 {
			t.Errorf("%s moves the surface by %.2f mm and its colour by %d levels", trait.Name, moved, painted)
		}
	}
}

func TestLandmarksAreInTheTemplatesOrder(t *testing.T) {
	random := num.NewRand(1)
	leftToRight := [][]int{
		{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}, {17, 18, 19, 20, 21, 22, 23, 24, 25, 26}, {31, 32, 33, 34, 35},
		{0, 36, 37, 38, 39, 27, 42, 43, 44, 45, 16}, {36, 41, 40, 39, 42, 47, 46, 45},
		{48, 49, 50, 51, 52, 53, 54}, {48, 59, 58, 57, 56, 55, 54}, {48, 60, 61, 62, 63, 64, 54}, {60, 67, 66, 65, 64},
	}
	topToBottom := [][]int{{19, 37, 41, 31}, {24, 44, 46, 35}, {27, 28, 29, 30, 33, 51, 62, 66, 57, 8}, {0, 1, 2, 3, 4, 5, 6, 7}}
	for _, m := range []*Model{New(0.5), model()} {
		for seed := range 20 {
			h := m.Head(someone(random, 1), seed, true)
			if len(h.Landmarks) != 68 {
				t.Fatalf("there are %d landmarks", len(h.Landmarks))
			}
			for along, chains := range map[r3.Vec][][]int{{X: 1}: leftToRight, {Y: -1}: topToBottom} {
				for _, chain := range chains {
					for i, k := range chain[1:] {
						if r3.Dot(along, r3.Sub(h.Vertices[h.Landmarks[k]], h.Vertices[h.Landmarks[chain[i]]])) <= 0 {
							t.Errorf("head %d: landmark %d is not beyond %d along %v", seed, k, chain[i], along)
						}
					}
				}
			}
		}
	}
}

func TestLandmarksLieOnWhatTheyMark(t *testing.T) {
	random := num.NewRand(2)
	camera := render.Camera{Axes: render.Upright.Turned(8, 0, 0), Span: 200, Size: 400}
	for seed := range 12 {
		traits := someone(random, 1)
		traits[beard] = 0
		h := model().Head(traits, seed, true)
		picture := render.Draw(h, h.Normals(), camera, render.Style{Ambient: 1, Light: vec(0, 0, 1), Samples: 1})
		// darkest looks within a pixel or two of the landmarks' mean.
		darkest := func(landmarks ...int) float64 {
			var p r3.Vec
			for _, k := range landmarks {
				p = r3.Add(p, r3.Scale(1/float64(len(landmarks)), camera.Project(h.Vertices[h.Landmarks[k]])))
			}
			least := uint8(255)
			for dy := range 3 {
				least = min(least, slices.Min(picture[(int(p.Y+0.5)+dy-1)*400+int(p.X+0.5)-1:][:3]))
			}
			return float64(least)
		}
		skin := darkest(28)
		if pupil := max(darkest(37, 38, 40, 41), darkest(43, 44, 46, 47)); pupil > 20 {
			t.Errorf("head %d: between the lids the level is %v, which is no pupil", seed, pupil)
		}
		if lips, lashes := darkest(62, 66), darkest(37); max(lips, lashes) > 0.5*skin {
			t.Errorf("head %d: the skin is %v, the line of the lips %v, and the lashes %v", seed, skin, lips, lashes)
		}
	}
}

func TestNoBackgroundShowsThroughTheFace(t *testing.T) {
	random := num.NewRand(3)
	for seed := range 12 {
		h := model().Head(someone(random, 2), seed, true)
		h.Colours = nil
		// Only triangles near the face are drawn, or the back of the skull would fill any hole.
		h.Triangles = slices.DeleteFunc(slices.Clone(h.Triangles), func(t [3]uint32) bool { return h.Vertices[t[0]].Z < -70 })
		camera := render.Camera{Axes: render.Upright, Centre: vec(0, -30, 0), Span: 84, Size: 300}
		picture := render.Draw(h, h.Normals(), camera, render.Style{Ambient: 1, Light: vec(0, 0, 1), Samples: 1})
		if i := slices.Index(picture, 0); i >= 0 {
			t.Errorf("head %d has a hole at row %d, column %d", seed, i/300, i%300)
		}
	}
}

func BenchmarkHead(b *testing.B) {
	m, traits := model(), someone(num.NewRand(1), 1)
	for b.Loop() {
		m.Head(traits, 1, true)
	}
}
