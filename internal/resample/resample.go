// Package resample scales pictures with a filter that widens as they shrink, so that nothing aliases.
// For samples of 8 bits it has Pillow's arithmetic, and gives Pillow's bytes.
package resample

import "math"

// A Filter weights the pixels around a point.
type Filter struct {
	reach  float64
	weight func(x float64) float64
}

// Filters holds them by name. The casts keep products from being fused with sums, which only some processors would do.
var Filters = map[string]Filter{
	"nearest": {},
	"box": {0.5, func(x float64) float64 {
		if x > -0.5 && x <= 0.5 {
			return 1
		}
		return 0
	}},
	"bilinear": {1, func(x float64) float64 { return max(0, 1-math.Abs(x)) }},
	"bicubic": {2, func(x float64) float64 { // Keys (1981), with a = -1/2
		switch x = math.Abs(x); {
		case x < 1:
			return float64((float64(1.5*x)-2.5)*x*x) + 1
		case x < 2:
			return -0.5 * (float64((float64((x-5)*x)+8)*x) - 4)
		}
		return 0
	}},
	"lanczos": {3, func(x float64) float64 {
		if x < -3 || x >= 3 {
			return 0
		}
		return sinc(x) * sinc(x/3)
	}},
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(x*math.Pi) / (x * math.Pi)
}

// An Axis maps the stretch From to To of In pixels onto Out pixels. Pixel i lies between i and i+1.
type Axis struct {
	In, Out  int
	From, To float32
}

// Whole maps all of one length onto another.
func Whole(in, out int) Axis { return Axis{in, out, 0, float32(in)} }

// Scale is the length of an output pixel, in those of the input.
func (a Axis) Scale() float64 { return float64(a.To-a.From) / float64(a.Out) }

// A window is the input pixels that make one of the output.
type window[W int32 | float64] struct {
	start   int
	weights []W
}

func (a Axis) windows(f Filter) []window[float64] {
	if f.weight == nil || a == Whole(a.Out, a.Out) {
		return a.nearest()
	}
	windows, scale := make([]window[float64], a.Out), a.Scale()
	width := max(scale, 1)
	reach := float64(f.reach * width)
	all := make([]float64, 0, a.Out*min(a.In, 2*int(reach)+2))
	for i := range windows {
		centre := float64(a.From) + float64((float64(i)+0.5)*scale)
		start, first, sum := min(max(0, int(centre-reach+0.5)), a.In-1), len(all), 0.0
		for x := start; x < min(max(start+1, int(centre+reach+0.5)), a.In); x++ {
			weight := f.weight((float64(x) - centre + 0.5) * (1 / width))
			all, sum = append(all, weight), sum+weight
		}
		for k := first; k < len(all) && sum != 0; k++ {
			all[k] /= sum
		}
		windows[i] = window[float64]{start, all[first:]}
	}
	return windows
}

func (a Axis) nearest() []window[float64] {
	windows, one := make([]window[float64], a.Out), []float64{1}
	centre := float64(a.From) + float64(a.Scale()*0.5)
	for i := range windows {
		windows[i] = window[float64]{min(int(centre), a.In-1), one}
		centre += a.Scale()
	}
	return windows
}

// span is the pixels that any window has.
func span[W int32 | float64](windows []window[W]) (first, end int) {
	last := windows[len(windows)-1]
	return windows[0].start, last.start + len(last.weights)
}

// Floats scales a picture whose rows are read as they are needed. A NaN spreads to all that it has a weight in.
func Floats(row func(y int) []float64, channels int, down, across Axis, f Filter) []float64 {
	rows, columns := down.windows(f), across.windows(f)
	first, end := span(rows)
	stride := across.Out * channels
	between := make([]float64, (end-first)*stride)
	for y := first; y < end; y++ {
		in, out := row(y), between[(y-first)*stride:]
		for x, w := range columns {
			for c := range channels {
				out[x*channels+c] = blend(in[w.start*channels+c:], channels, w.weights)
			}
		}
	}
	out := make([]float64, down.Out*stride)
	for y, w := range rows {
		for x := range stride {
			out[y*stride+x] = blend(between[(w.start-first)*stride+x:], stride, w.weights)
		}
	}
	return out
}

func blend(in []float64, step int, weights []float64) (sum float64) {
	for k, weight := range weights {
		if weight != 0 {
			sum += float64(weight * in[k*step])
		}
	}
	return sum
}
