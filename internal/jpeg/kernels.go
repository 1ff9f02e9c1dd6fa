package jpeg

// kernels are the loops that have a version in assembly. Both give the same bytes for any input.
type kernels struct {
	invert func(t *transform, out []byte, stride int, b, quantiser *block)
	double func(out, near, far []byte, evenBias, oddBias int)
	toRGB  func(out, luma, blue, red []byte)
}

var (
	portable = kernels{invert, double, toRGB}
	best     = accelerated()
)
