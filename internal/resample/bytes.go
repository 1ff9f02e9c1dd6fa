package resample

import (
	"math"

	"github.com/fovea-dag/fovea/internal/bytepool"
)

// weightBits leaves room in 32 for a sample, a sign and a filter's overshoot.
const weightBits = 22

func fixed(windows []window[float64]) []window[int32] {
	out, total := make([]window[int32], len(windows)), 0
	for _, w := range windows {
		total += len(w.weights)
	}
	all := make([]int32, 0, total)
	for i, w := range windows {
		for _, weight := range w.weights {
			all = append(all, int32(math.Round(weight*(1<<weightBits))))
		}
		out[i] = window[int32]{w.start, all[len(all)-len(w.weights):]}
	}
	return out
}

// Bytes scales a picture of 1 or 3 samples to a pixel: along its rows, rounding to 8 bits, and then down its columns.
func Bytes(in []byte, channels int, down, across Axis, f Filter) []byte {
	return best.resize(in, channels, down, across, f)
}

// kernels are the loops that have a version in assembly. Both give the same bytes.
type kernels struct {
	// across may read past the end of a row if the slice goes on, and write up to three bytes past the end of out.
	across func(windows []window[int32], channels int) func(out, in []byte)
	down   func(out, in []byte, stride int, weights []int32)
}

var (
	portable = kernels{across, down}
	best     = accelerated()
)

func (k kernels) resize(in []byte, channels int, down, across Axis, f Filter) []byte {
	rows, stride := fixed(down.windows(f)), across.Out*channels
	first, end := span(rows)
	between, scaleRow := bytepool.Get((end-first)*stride+3), k.across(fixed(across.windows(f)), channels)
	defer bytepool.Put(between)
	for y := first; y < end; y++ {
		scaleRow(between[(y-first)*stride:], in[y*across.In*channels:])
	}
	out := make([]byte, down.Out*stride)
	for y, w := range rows {
		k.down(out[y*stride:][:stride], between[(w.start-first)*stride:], stride, w.weights)
	}
	return out
}

func blendBytes(in []byte, step int, weights []int32) byte {
	sum := int32(1 << (weightBits - 1))
	for k, weight := range weights {
		sum += weight * int32(in[k*step])
	}
	return byte(min(max(sum>>weightBits, 0), 255))
}

func across(windows []window[int32], channels int) func(out, in []byte) {
	return func(out, in []byte) {
		for x, w := range windows {
			for c := range channels {
				out[x*channels+c] = blendBytes(in[w.start*channels+c:], channels, w.weights)
			}
		}
	}
}

func down(out, in []byte, stride int, weights []int32) {
	for x := range out {
		out[x] = blendBytes(in[x:], stride, weights)
	}
}
