package raster

import (
	"encoding/binary"
	"io"
)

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
	h := Header{m.Height, m.Width, o}
	if !h.Turned() {
		return m
	}
	turned, size := m, m.Channels*m.Depth
	turned.Height, turned.Width = h.UprightSize()
	turned.Bytes = make([]byte, len(m.Bytes))
	for y := range m.Height {
		for x := range m.Width {
			u, v := h.UprightPoint(float64(x), float64(y))
			copy(turned.Bytes[(int(v)*turned.Width+int(u))*size:][:size], m.Bytes[(y*m.Width+x)*size:])
		}
	}
	return turned
}

// jpegOrientation looks for an Exif segment ahead of the pixels. As in viewers, damaged metadata means upright.
func jpegOrientation(file io.ReaderAt) Orientation {
	const app1, startOfScan = 0xe1, 0xda
	var head [10]byte
	for at := int64(2); ; {
		if _, err := file.ReadAt(head[:], at); err != nil || head[0] != 0xff || head[1] == startOfScan {
			return upright
		}
		length := int64(binary.BigEndian.Uint16(head[2:]))
		switch {
		case head[1] == 0xff: // padding
			at++
		case head[1] == app1 && string(head[4:]) == "Exif\x00\x00" && length > 8:
			return exifOrientation(io.NewSectionReader(file, at+10, length-8))
		default:
			at += 2 + length
		}
	}
}

// pngOrientation looks for an eXIf chunk ahead of the pixels.
func pngOrientation(file io.ReaderAt) Orientation {
	var head [8]byte
	for at := int64(8); ; {
		if _, err := file.ReadAt(head[:], at); err != nil || string(head[4:]) == "IDAT" {
			return upright
		}
		length := int64(binary.BigEndian.Uint32(head[:]))
		if string(head[4:]) == "eXIf" {
			return exifOrientation(io.NewSectionReader(file, at+8, length))
		}
		at += length + 12
	}
}

func exifOrientation(exif io.ReaderAt) Orientation {
	first, _ := readDirectory(exif, 0) // a truncated directory may still hold the orientation
	return first.orientation()
}
