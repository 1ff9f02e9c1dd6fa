// Package jpeg decodes the 8-bit Huffman-coded JPEG files of ITU-T T.81, sequential and progressive, at full size or
// at 1/2, 1/4 or 1/8 of it. The standard leaves rounding and the interpolation of chroma open. Here they are those of
// libjpeg-turbo, so that the pixels equal Pillow's.
package jpeg

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/fovea-dag/fovea/internal/bytepool"
)

// A Header is what a file says ahead of its pixels.
type Header struct {
	Height, Width int
	EXIF, XMP     []byte
}

// An Image is rows of pixels from the top, grey or RGB. Its bytes come from [bytepool].
type Image struct {
	Bytes                   []byte
	Height, Width, Channels int
	// Unended reports a file that has all its pixels, but not the marker of its end.
	Unended bool
}

// An UnsupportedError names a feature of a valid file.
type UnsupportedError string

func (e UnsupportedError) Error() string { return "a JPEG with " + string(e) }

func damaged(how string) error { return errors.New("damaged JPEG: " + how) }

var errPixels = damaged("its compressed pixels are corrupt")

// Inspect reads as far as the first scan. For a file that is cut short, it and [Decode] return [io.ErrUnexpectedEOF].
func Inspect(file io.Reader) (Header, error) {
	var d decoder
	_, err := d.toScan(bufio.NewReader(file))
	return d.Header, err
}

// mostScans is many times what an encoder writes. Each costs a pass over the picture, for a few bytes of the file.
const mostScans = 200

// Decode reads the pixels, with each side divided by shrink and rounded up. That is 1, 2, 4 or 8.
// With grey, a picture that is stored as brightness and chroma gives only the first.
func Decode(file []byte, shrink int, grey bool) (Image, error) {
	return decode(file, shrink, grey, best)
}

func decode(file []byte, shrink int, grey bool, k kernels) (Image, error) {
	d := &decoder{kernels: k}
	rest := file
	for scans := 0; ; scans++ {
		reader := bytes.NewReader(rest)
		header, err := d.toScan(reader)
		switch {
		case scans > 0 && errors.Is(err, errEnd) && d.hasAllComponents():
			return d.image(), nil
		case err != nil:
			return Image{}, err
		case scans == mostScans:
			return Image{}, UnsupportedError(fmt.Sprintf("more than %d scans", mostScans))
		}
		rest = rest[len(rest)-reader.Len():]
		if scans == 0 {
			if err := d.allocate(8/shrink, grey, len(rest)); err != nil {
				return Image{}, err
			}
		}
		rest, err = d.readScan(header, rest)
		if err != nil {
			return Image{}, err
		}
		if !d.progressive && d.hasAllComponents() {
			m := d.image()
			m.Unended = len(rest) <= 1
			return m, nil
		}
	}
}

type decoder struct {
	Header
	kernels
	components  []*component
	progressive bool
	// The picture is mcusDown by mcusAcross minimum coded units, each of maxV by maxH blocks at full resolution.
	maxH, maxV, mcusDown, mcusAcross int
	// side is that of a block in the output.
	side int

	quantisers      [4]*block
	dc, ac          [4]*huffman
	restartInterval int
	isJFIF, isAdobe bool
	adobeTransform  byte

	bits    bitReader
	scratch [2 * len(block{})]int16
}

// A component is one channel, as it is stored.
type component struct {
	id, quantiserSlot byte
	// h and v are its blocks in a minimum coded unit.
	h, v      int
	quantiser *block
	// unread counts, for each coefficient in zigzag order, the low bits that no scan has given.
	unread [64]byte

	// side is that of one of its blocks in samples, or 0 if those are not needed.
	side, stride int
	samples      []byte
	// A progressive file fills blocks over several scans. Bit k of nonzero is for a block's coefficient k, in zigzag order.
	blocks  []block
	nonzero []uint64
}

const allBits = 0xff

func (d *decoder) hasAllComponents() bool {
	for _, c := range d.components {
		if c.unread[0] == allBits {
			return false
		}
	}
	return true
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// allocate first refuses a size that the file cannot hold, at one bit a block.
func (d *decoder) allocate(side int, grey bool, bytesLeft int) error {
	blocks := 0
	for _, c := range d.components {
		blocks += ceilDiv(d.Height*c.v, 8*d.maxV) * ceilDiv(d.Width*c.h, 8*d.maxH)
	}
	if blocks > 8*bytesLeft {
		return io.ErrUnexpectedEOF
	}

	d.side = side
	for i, c := range d.components {
		if i > 0 && grey && d.space() == yCbCr {
			continue
		}
		// Chroma that is stored smaller is shrunk less, rather than shrunk and then enlarged.
		c.side = side
		for c.side < 8 && d.maxH*side%(2*c.h*c.side) == 0 && d.maxV*side%(2*c.v*c.side) == 0 {
			c.side *= 2
		}
		c.stride = d.mcusAcross*c.h*c.side + 8 // the transform may write 8 samples, whatever the side
		c.samples = bytepool.Get(d.mcusDown * c.v * c.side * c.stride)
	}
	if d.progressive {
		for _, c := range d.components {
			c.blocks = make([]block, d.mcusDown*c.v*d.mcusAcross*c.h)
			c.nonzero = make([]uint64, len(c.blocks))
		}
	}
	return nil
}
