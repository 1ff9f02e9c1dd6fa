package filter

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
)

// A Kernel is a square filter, as a sum of separable terms: h(y, x) = Σ down(y)·across(x).
type Kernel []struct{ down, across []float64 }

// LoG is the Laplacian of Gaussian by MATLAB's convention: with g a Gaussian that sums to 1,
// h = g·(r² - 2σ²)/σ⁴, less its mean. That is a(y)g(x) + g(y)a(x) - mean, where a(x) = g(x)·(x² - σ²)/σ⁴.
func LoG(size int, sigma float64) Kernel {
	g := make([]float64, size)
	a := make([]float64, size)
	variance := float64(sigma * sigma)
	for i := range g {
		x := float64(2*i-size+1) / 2
		g[i] = num.Exp(-x * x / (2 * variance))
		a[i] = (float64(x*x) - variance) / (variance * variance)
	}
	floats.Scale(1/num.Sum(g), g)
	floats.Mul(a, g)
	mean := 2 * num.Sum(a) / float64(size*size)
	return Kernel{{a, g}, {g, a}, {slices.Repeat([]float64{-mean}, size), slices.Repeat([]float64{1}, size)}}
}

// A field weighs consecutive pixels along one axis.
type field struct {
	first   int
	weights []float64
}

// Tiles gives the kernel's dot product with each whole tile, every stride pixels from the top left, row by row.
func (k Kernel) Tiles(pixels []float64, width, stride int) []float64 {
	along := func(length int) func([]float64) []field {
		return func(taps []float64) (fields []field) {
			for first := 0; first+len(taps) <= length; first += stride {
				fields = append(fields, field{first, taps})
			}
			return fields
		}
	}
	return k.respond(pixels, width, along(len(pixels)/width), along(width))
}

// Pool correlates the image with the kernel, repeating its border, and gives the mean over each of
// rows x columns equal cells. A pixel that a cell partly covers counts by that part.
func (k Kernel) Pool(pixels []float64, width, rows, columns int) []float64 {
	along := func(length, cells int) func([]float64) []field {
		return func(taps []float64) []field {
			return xslices.Generate(cells, func(cell int) field { return pooled(taps, length, cell, cells) })
		}
	}
	return k.respond(pixels, width, along(len(pixels)/width, rows), along(width, columns))
}

// pooled folds the mean over a cell into the taps, so that the filtered image is never formed.
func pooled(taps []float64, length, cell, cells int) field {
	// In units of 1/cells of a pixel, every edge is a whole number.
	from, to := cell*length, (cell+1)*length
	source := func(pixel, tap int) int { return min(max(pixel+tap-(len(taps)-1)/2, 0), length-1) }
	firstPixel, lastPixel := from/cells, (to-1)/cells
	f := field{first: source(firstPixel, 0)}
	f.weights = make([]float64, source(lastPixel, len(taps)-1)-f.first+1)
	for pixel := firstPixel; pixel <= lastPixel; pixel++ {
		share := float64(min(to, (pixel+1)*cells)-max(from, pixel*cells)) / float64(length)
		for tap, weight := range taps {
			f.weights[source(pixel, tap)-f.first] += float64(share * weight)
		}
	}
	return f
}

func (k Kernel) respond(pixels []float64, width int, down, across func(taps []float64) []field) (responses []float64) {
	line := make([]float64, width)
	for _, term := range k {
		rows, columns := down(term.down), across(term.across)
		if responses == nil {
			responses = make([]float64, len(rows)*len(columns))
		}
		for r, row := range rows {
			clear(line)
			for i, weight := range row.weights {
				floats.AddScaled(line, weight, pixels[(row.first+i)*width:][:width])
			}
			for c, column := range columns {
				responses[r*len(columns)+c] += floats.Dot(column.weights, line[column.first:][:len(column.weights)])
			}
		}
	}
	return responses
}
