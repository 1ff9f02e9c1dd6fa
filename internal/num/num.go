// Package num is arithmetic that gives the same bits on every x86-64 CPU.
// math.Exp, and Tanh, Pow and Erf through it, depend on whether the CPU has FMA;
// gonum's floats.Sum, and stat.Mean through it, on the address of the slice.
package num

import (
	"errors"
	"math"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// ErrOverflow is for finite values whose squares are not.
var ErrOverflow = errors.New("the values are too large to square; scale them down")

// Sum adds from left to right.
func Sum(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum
}

// Mean is NaN for no values.
func Mean(values []float64) float64 { return Sum(values) / float64(len(values)) }

// IsFinite reports that a value is neither NaN nor infinite.
func IsFinite(v float64) bool { return v-v == 0 }

// Finite reports that no value is NaN or infinite.
func Finite(values []float64) bool {
	for _, v := range values {
		if !IsFinite(v) {
			return false
		}
	}
	return true
}

// Power is base to the n, by repeated squaring, for n of at least 0.
func Power(base float64, n int) float64 {
	result := 1.0
	for ; n > 0; n, base = n>>1, base*base {
		if n&1 == 1 {
			result *= base
		}
	}
	return result
}

// Zeros returns a table of zeros.
func Zeros(rows, columns int) [][]float64 {
	return xslices.Generate(rows, func(int) []float64 { return make([]float64, columns) })
}

// Exp is within an ulp or two of e^x. With x = k ln 2 + r and |r| ≤ ln 2 / 2, it is 2^k (1 + expm1(r)).
func Exp(x float64) float64 {
	switch {
	case x != x:
		return x
	case x > 710:
		return math.Inf(1)
	case x < -746:
		return 0
	}
	k, m := reduce(x)
	if k < -1022 || k > 1023 {
		return math.Ldexp(1+m, k)
	}
	return (1 + m) * powerOfTwo(k)
}

// Tanh is e / (e + 2) with e = expm1(2x), which keeps its precision near 0.
func Tanh(x float64) float64 {
	if x != x {
		return x
	}
	k, m := reduce(2 * min(math.Abs(x), 20))
	e := math.FMA(m, powerOfTwo(k), powerOfTwo(k)-1)
	return math.Copysign(e/(e+2), x)
}

// reduce returns k and expm1(r), by Taylor's series to r^13.
func reduce(x float64) (int, float64) {
	const ln2High, ln2Low = 0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56
	k := math.RoundToEven(x * math.Log2E)
	r := math.FMA(k, -ln2Low, math.FMA(k, -ln2High, x))
	p := 1.0 / 6227020800
	for _, c := range [...]float64{1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880,
		1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2} {
		p = math.FMA(p, r, c)
	}
	return int(k), math.FMA(p*r, r, r)
}

func powerOfTwo(k int) float64 { return math.Float64frombits(uint64(k+1023) << 52) }
