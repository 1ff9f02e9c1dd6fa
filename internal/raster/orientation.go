package raster

// An Orientation is EXIF's number, 1 to 8, for the mirroring and turn that put stored pixels upright.
type Orientation int

const upright Orientation = 1

// Turned reports whether the picture is shown otherwise than it is stored.
func (h Header) Turned() bool { return h.Orientation != upright }

// UprightSize is the size of the picture as it is shown.
func (h Header) UprightSize() (height, width int) {
	if h.Orientation >= 5 {
		return h.Width, h.Height
	}
	return h.Height, h.Width
}

// UprightPoint moves a point from the stored picture to the one shown. Pixel centres are whole numbers.
func (h Header) UprightPoint(x, y float64) (float64, float64) {
	switch h.Orientation {
	case 2, 3, 7, 8:
		x = float64(h.Width-1) - x
	}
	switch h.Orientation {
	case 3, 4, 6, 7:
		y = float64(h.Height-1) - y
	}
	if h.Orientation >= 5 {
		return y, x
	}
	return x, y
}

// Upright returns the picture as it is shown.
func (m Image) Upright(o Orientation) Image {
	h := Header{Height: m.Height, Width: m.Width, Orientation: o}
	if !h.Turned() {
		return m
	}
	turned, size := m, m.Channels*m.Depth
	turned.Height, turned.Width = h.UprightSize()
	turned.Bytes = make([]byte, len(m.Bytes))
	offset := func(x, y float64) int {
		u, v := h.UprightPoint(x, y)
		return (int(v)*turned.Width + int(u)) * size
	}
	start := offset(0, 0)
	right, down := offset(1, 0)-start, offset(0, 1)-start

	const strip = 32 // columns at a time, so that the rows which they become stay in the cache
	for left := 0; left < m.Width; left += strip {
		for y := range m.Height {
			from, to := m.Bytes[(y*m.Width+left)*size:][:min(strip, m.Width-left)*size], start+y*down+left*right
			for ; len(from) > 0; from, to = from[size:], to+right {
				for i, b := range from[:size] {
					turned.Bytes[to+i] = b
				}
			}
		}
	}
	return turned
}
