package dense

import "github.com/fovea-dag/fovea/internal/simd"

func accelerated() (found []kernels) {
	if simd.AVX2 {
		found = append(found, kernels{"AVX2", byFours(false), tanhAVX2, tanhSlopeAVX2, softmaxAVX2, residualAVX2, stepAVX2})
	}
	if simd.AVX512 {
		found = append(found, kernels{"AVX512", byFours(true), tanhAVX512, tanhSlopeAVX512, softmaxAVX512, residualAVX512, stepAVX512})
	}
	return found
}

// byFours hands the assembly four rows at a time, repeating the last row to make up the number.
func byFours(wide bool) productKernel {
	return func(c Matrix, a []float64, rowStep, depthStep int, b Matrix) {
		var to, from [4]*float64
		for first := 0; first < c.Rows; first += len(to) {
			for r := range to {
				i := min(first+r, c.Rows-1)
				to[r], from[r] = &c.data[i*c.stride], &a[i*rowStep]
			}
			// A call through a variable would move both arrays to the heap.
			if wide {
				productAVX512(&to, &from, depthStep, &b.data[0], b.stride, b.Rows)
			} else {
				productAVX2(&to, &from, depthStep, &b.data[0], b.stride, b.Rows)
			}
		}
	}
}
