package jpeg

import "github.com/fovea-dag/fovea/internal/simd"

func accelerated() kernels {
	if !simd.AVX2 {
		return portable
	}
	return kernels{
		invert: func(t *transform, out []byte, stride int, b, quantiser *block) {
			out = out[:(t.side-1)*stride+8]
			invertAVX2(&out[0], stride, &b[0], &quantiser[0], &t.weights[0], &t.transposed[0], t.side, t.shift)
		},
		double: func(out, near, far []byte, evenBias, oddBias int) {
			inner := (len(near) - 2) &^ 15 // each sample needs both its neighbours
			if inner > 0 {
				doubleAVX2(&out[2], &near[1], &far[1], inner, evenBias, oddBias)
			}
			doubleSome(out, near, far, evenBias, oddBias, 0, 1)
			doubleSome(out, near, far, evenBias, oddBias, 1+inner, len(near))
		},
		toRGB: func(out, luma, blue, red []byte) {
			n := max(0, len(luma)-2) &^ 7 // it writes four bytes too many
			if n > 0 {
				toRGBAVX2(&out[0], &luma[0], &blue[0], &red[0], n)
			}
			toRGB(out[3*n:], luma[n:], blue[n:], red[n:])
		},
	}
}
