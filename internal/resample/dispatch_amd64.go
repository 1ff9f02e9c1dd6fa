package resample

import "github.com/fovea-dag/fovea/internal/simd"

func accelerated() kernels {
	if !simd.AVX2 {
		return portable
	}
	return kernels{vectorAcross, vectorDown}
}

// vectorAcross lays out a weight for each byte that the assembly reads, and gives every window as many.
func vectorAcross(windows []window[int32], channels int) func(out, in []byte) {
	kernel, tapsInStep, steps := acrossGreyAVX2, 8/channels, 0
	if channels == 3 {
		kernel = acrossRGBAVX2
	}
	for _, w := range windows {
		steps = max(steps, (len(w.weights)+tapsInStep-1)/tapsInStep)
	}
	starts, weights := make([]int32, len(windows)), make([]int32, len(windows)*steps*8)
	for x, w := range windows {
		starts[x] = int32(w.start * channels)
		for k, weight := range w.weights {
			for c := range channels {
				weights[(x*steps+k/tapsInStep)*8+k%tapsInStep*channels+c] = weight
			}
		}
	}
	padded := make([]byte, int(starts[len(starts)-1])+8*steps)
	return func(out, in []byte) {
		if len(in) < len(padded) {
			copy(padded, in)
			in = padded
		}
		out = out[:len(windows)*channels+3]
		kernel(&out[0], &in[0], &starts[0], &weights[0], len(windows), steps)
	}
}

func vectorDown(out, in []byte, stride int, weights []int32) {
	const vector = 32
	if len(out) < vector {
		down(out, in, stride, weights)
		return
	}
	in = in[:(len(weights)-1)*stride+len(out)]
	downAVX2(&out[0], &in[0], len(out)&^(vector-1), stride, &weights[0], len(weights))
	last := len(out) - vector
	downAVX2(&out[last], &in[last], vector, stride, &weights[0], len(weights))
}
