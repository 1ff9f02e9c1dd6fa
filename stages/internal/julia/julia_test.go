package julia

import (
	"slices"
	"testing"

	"github.com/fovea-dag/fovea/internal/num"
)

func render(k kernel, set Set, view View) (pixels []int64) {
	defer func(before kernel) { active = before }(active)
	active = k
	renderer := NewRenderer(set, view)
	for row := range view.Size {
		pixels = append(pixels, renderer.Row(row)...)
	}
	return pixels
}

func TestAssemblyGivesThePortablePixels(t *testing.T) {
	if len(supported) == 1 {
		t.Skip("this CPU runs only the portable kernel")
	}
	r := num.NewRand(1)
	for i := range 200 {
		set := Set{r.Float() - 1, r.Normal() / 4, r.Normal() / 4, r.Normal() / 4, r.Normal() / 8, r.Normal() / 8}
		// Under the small bailout an orbit can leave and come back; under the large one it overflows.
		bailout := []float64{64, 0.5, 1e308}[i%3]
		view := View{Size: 2 + i%67, Left: -2, Right: 1.7, Bottom: -1.5, Top: 1.2, Iterations: 2 + 3*i, Bailout: bailout}
		want := render(supported[0], set, view)
		for _, k := range supported[1:] {
			if !slices.Equal(render(k, set, view), want) {
				t.Fatalf("%s differs for %+v in %+v", k.name, set, view)
			}
		}
	}
}

func BenchmarkImage(b *testing.B) {
	defer func(before kernel) { active = before }(active)
	view := View{Size: 256, Left: -2, Right: 2, Bottom: -1.5, Top: 1.5, Iterations: 150, Bailout: 64, Inside: 1}
	for _, active = range supported {
		b.Run(active.name, func(b *testing.B) {
			for b.Loop() {
				renderer := NewRenderer(Set{C1: -0.745, CJ: 0.113, CK: 0.05}, view)
				for row := range view.Size {
					renderer.Row(row)
				}
			}
		})
	}
}
