// Package julia renders slices of quaternion Julia sets by escape time.
package julia

// A Set is the iteration q ← q² + c, started from q = (x, y, ZJ, ZK) at each pixel.
type Set struct{ C1, CI, CJ, CK, ZJ, ZK float64 }

// A View is the square image to draw, and the rule by which its pixels are counted.
type View struct {
	Size                     int
	Left, Right, Bottom, Top float64 // the centres of the outermost pixels
	// A pixel is the least n below Iterations for which |q|² > Bailout after n-1 steps, or else Inside.
	Iterations int
	Bailout    float64
	Inside     int
}

// A Renderer draws one set a row at a time.
type Renderer struct {
	set    Set
	view   View
	x      []float64
	counts []int64
}

// NewRenderer needs a view of at least 2 pixels and 2 iterations.
func NewRenderer(set Set, view View) *Renderer {
	padded := (view.Size + block - 1) / block * block
	r := &Renderer{set, view, make([]float64, padded), make([]int64, padded)}
	for i := range r.x {
		r.x[i] = view.Left + float64(float64(min(i, view.Size-1))*((view.Right-view.Left)/float64(view.Size-1)))
	}
	return r
}

// Row returns the pixels of a row, counted from the top. The next call overwrites them.
func (r *Renderer) Row(row int) []int64 {
	s, v, counts := r.set, r.view, r.counts
	y := v.Top - float64(float64(row)*((v.Top-v.Bottom)/float64(v.Size-1)))
	active.survive(counts, r.x, &orbit{s.C1, s.CI, s.CJ, s.CK, s.ZJ, s.ZK, y, v.Bailout}, v.Iterations-1)
	for i, steps := range counts {
		steps++
		if steps == int64(v.Iterations) {
			steps = int64(v.Inside)
		}
		counts[i] = steps
	}
	return counts[:v.Size]
}
