package dense

import (
	"math"

	"github.com/fovea-dag/fovea/internal/num"
)

type productKernel func(c Matrix, a []float64, rowStep, depthStep int, b Matrix)

// kernels is one implementation. The slices are not empty, and their lengths are multiples of lanes.
type kernels struct {
	name string
	// product sets c[i][j] to the sum over k of a[i·rowStep + k·depthStep]·b[k][j].
	product   productKernel
	tanh      func(values []float64)
	tanhSlope func(deltas, outputs []float64)
	softmax   func(values []float64, stride int)
	residual  func(outputs, targets []float64, weight float64)
	step      func(weights, velocity, gradient, decay []float64, momentum, rate float64)
}

// supported lists what this CPU can run, the fastest last.
var (
	supported = append([]kernels{{"portable", product, tanh, tanhSlope, softmax, residual, step}}, accelerated()...)
	active    = supported[len(supported)-1]
)

func product(c Matrix, a []float64, rowStep, depthStep int, b Matrix) {
	for i := range c.Rows {
		sums := c.Row(i)
		clear(sums)
		for k := range b.Rows {
			weight := a[i*rowStep+k*depthStep]
			for j, v := range b.Row(k)[:len(sums)] {
				sums[j] = math.FMA(weight, v, sums[j])
			}
		}
	}
}

func tanh(values []float64) {
	for i, v := range values {
		values[i] = num.Tanh(v)
	}
}

func tanhSlope(deltas, outputs []float64) {
	for i, h := range outputs {
		deltas[i] *= math.FMA(-h, h, 1)
	}
}

func softmax(values []float64, stride int) {
	for column := range stride {
		peak, sum := math.Inf(-1), 0.0
		for i := column; i < len(values); i += stride {
			peak = max(peak, values[i])
		}
		for i := column; i < len(values); i += stride {
			// The floor keeps what follows clear of subnormal numbers, which are slow.
			values[i] = float64(num.Exp(max(values[i]-peak, -300)))
			sum += values[i]
		}
		for i, share := column, 1/sum; i < len(values); i += stride {
			values[i] *= share
		}
	}
}

func residual(outputs, targets []float64, weight float64) {
	for i, target := range targets {
		outputs[i] = (outputs[i] - target) * weight
	}
}

func step(weights, velocity, gradient, decay []float64, momentum, rate float64) {
	for i, w := range weights {
		velocity[i] = math.FMA(-rate, math.FMA(decay[i], w, gradient[i]), momentum*velocity[i])
		weights[i] += velocity[i]
	}
}
