package julia

import "github.com/fovea-dag/fovea/internal/simd"

func accelerated() (found []kernel) {
	if simd.AVX2 {
		found = append(found, kernel{"AVX2", surviveAVX2})
	}
	if simd.AVX512 {
		found = append(found, kernel{"AVX512", surviveAVX512})
	}
	return found
}
