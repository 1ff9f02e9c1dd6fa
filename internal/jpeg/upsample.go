package jpeg

// A plane gives a component's rows at the size of the output.
type plane struct {
	*component
	kernels
	height, width int
	// A sample covers tall by wide pixels.
	tall, wide int
	smooth     bool
	buffer     []byte
}

// newPlane interpolates chroma that is halved, and repeats any other.
func (d *decoder) newPlane(c *component) *plane {
	p := &plane{
		component: c, kernels: d.kernels,
		height: ceilDiv(d.Height*c.v*c.side, 8*d.maxV), width: ceilDiv(d.Width*c.h*c.side, 8*d.maxH),
		tall: d.maxV * d.side / (c.v * c.side), wide: d.maxH * d.side / (c.h * c.side),
	}
	p.smooth = d.side > 1 && p.tall <= 2 && (p.wide == 1 || p.wide == 2 && p.width > 2)
	p.buffer = make([]byte, p.width*p.wide)
	return p
}

func (p *plane) stored(y int) []byte {
	return p.samples[min(max(y, 0), p.height-1)*p.stride:][:p.width]
}

// row weights the nearest sample by 3/4 and the next by 1/4, in each direction. The rounding alternates, so that it has no bias.
func (p *plane) row(y int) []byte {
	near := p.stored(y / p.tall)
	far := p.stored(y/2 - 1 + 2*(y%2))
	switch {
	case p.wide == 1 && (p.tall == 1 || !p.smooth):
		return near
	case !p.smooth:
		for x := range p.buffer {
			p.buffer[x] = near[x/p.wide]
		}
	case p.wide == 1:
		for x := range p.buffer {
			p.buffer[x] = byte((3*int(near[x]) + int(far[x]) + 1 + y%2) >> 2)
		}
	case p.tall == 1:
		p.double(p.buffer, near, near, 4, 8)
	default:
		p.double(p.buffer, near, far, 8, 7)
	}
	return p.buffer
}

func double(out, near, far []byte, evenBias, oddBias int) {
	doubleSome(out, near, far, evenBias, oddBias, 0, len(near))
}

func doubleSome(out, near, far []byte, evenBias, oddBias, from, to int) {
	column := func(x int) int { return 3*int(near[x]) + int(far[x]) }
	left, middle := column(max(from-1, 0)), column(from)
	for x := from; x < to; x++ {
		right := column(min(x+1, len(near)-1))
		out[2*x], out[2*x+1] = byte((3*middle+left+evenBias)>>4), byte((3*middle+right+oddBias)>>4)
		left, middle = middle, right
	}
}
