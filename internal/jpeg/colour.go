package jpeg

import "github.com/fovea-dag/fovea/internal/bytepool"

// A space is what the components mean.
type space int

const (
	greyscale space = iota
	yCbCr
	rgb
	cmyk // with 255 for no ink, as Adobe's programs write it
	ycck // brightness and chroma of 255 less those three inks, and the same black
)

func (d *decoder) space() space {
	c := d.components
	switch {
	case len(c) == 1:
		return greyscale
	case len(c) == 4 && d.adobeTransform != 0:
		return ycck
	case len(c) == 4:
		return cmyk
	case d.isJFIF:
		return yCbCr
	case d.isAdobe && d.adobeTransform == 0, !d.isAdobe && c[0].id == 'R' && c[1].id == 'G' && c[2].id == 'B':
		return rgb
	}
	return yCbCr
}

// image finishes the picture, once all scans are read.
func (d *decoder) image() Image {
	m := Image{Height: ceilDiv(d.Height*d.side, 8), Width: ceilDiv(d.Width*d.side, 8)}
	var planes []*plane
	for _, c := range d.components {
		if c.side == 0 {
			continue
		}
		across := d.mcusAcross * c.h
		for i := range c.blocks {
			d.paint(c, &c.blocks[i], i/across, i%across)
		}
		c.blocks, planes = nil, append(planes, d.newPlane(c))
	}
	m.Channels = min(len(planes), 3)
	m.Bytes = bytepool.Get(m.Height * m.Width * m.Channels)

	var in [4][]byte
	for y := range m.Height {
		for i, p := range planes {
			in[i] = p.row(y)[:m.Width]
		}
		d.convert(m.Bytes[y*m.Width*m.Channels:][:m.Width*m.Channels], in[:len(planes)])
	}
	for _, p := range planes {
		bytepool.Put(p.samples)
	}
	return m
}

func (d *decoder) convert(out []byte, in [][]byte) {
	space := d.space()
	switch {
	case len(in) == 1:
		copy(out, in[0])
	case space == yCbCr || space == ycck:
		d.toRGB(out, in[0], in[1], in[2])
	default:
		for x := range in[0] {
			out[3*x], out[3*x+1], out[3*x+2] = in[0][x], in[1][x], in[2][x]
		}
	}
	if len(in) < 4 {
		return
	}
	for i, ink := range out {
		if space == cmyk {
			ink = ^ink
		}
		paper := int(in[3][i/3])
		out[i] = byte(paper - (int(ink)*paper+127)/255)
	}
}

// toRGB has the weights of JFIF, times 2^16.
func toRGB(out, luma, blue, red []byte) {
	for x, brightness := range luma {
		y, cb, cr := int32(brightness)<<16+1<<15, int32(blue[x])-128, int32(red[x])-128
		pixel := out[3*x : 3*x+3]
		pixel[0], pixel[1], pixel[2] = clamp((y+91881*cr)>>16), clamp((y-22554*cb-46802*cr)>>16), clamp((y+116130*cb)>>16)
	}
}
