package raster

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
)

func init() {
	for magic, name := range map[string]string{"P2": "pgm", "P5": "pgm", "P3": "ppm", "P6": "ppm"} {
		image.RegisterFormat(name, magic, decodeNetpbm, func(r io.Reader) (image.Config, error) {
			file, err := openNetpbm(r)
			return image.Config{ColorModel: color.RGBA64Model, Width: file.width, Height: file.height}, err
		})
	}
}

// netpbm is a PGM or PPM file, read as far as its first sample.
type netpbm struct {
	*bufio.Reader
	plain, colour        bool
	width, height, white int
	last                 byte // the space that ended the last number
}

func openNetpbm(r io.Reader) (netpbm, error) {
	f := netpbm{Reader: bufio.NewReader(r)}
	var magic [2]byte
	_, err := io.ReadFull(f, magic[:])
	f.plain = magic[1] <= '3'
	f.colour = magic[1] == '3' || magic[1] == '6'
	for _, field := range []*int{&f.width, &f.height, &f.white} {
		if err == nil {
			*field, err = f.number()
		}
	}
	if err == nil && (f.white < 1 || f.white > 0xffff) {
		err = fmt.Errorf("its white is %d, outside 1 to 65535", f.white)
	}
	return f, err
}

// number reads a decimal number and the one space that ends it. A comment counts as a space.
func (f *netpbm) number() (int, error) {
	value, digits, comment := 0, 0, false
	for {
		c, err := f.ReadByte()
		switch {
		case err != nil && digits == 0:
			return 0, err
		case err != nil:
			return value, nil
		case c == '#' || comment && c != '\n' && c != '\r':
			comment = true
		case c >= '0' && c <= '9' && digits < 9:
			value = 10*value + int(c-'0')
			digits++
		case c > ' ':
			return 0, fmt.Errorf("it has %q where a number should be", c)
		case digits > 0:
			f.last = c
			return value, nil
		default:
			comment = false
		}
	}
}

func (f *netpbm) sample() (int, error) {
	if f.plain {
		return f.number()
	}
	high, err := f.ReadByte()
	if f.white <= 0xff || err != nil {
		return int(high), err
	}
	low, err := f.ReadByte()
	return int(high)<<8 | int(low), err
}

// skipWindowsNewline drops the LF of a header that ends in CR LF, which would otherwise be the first
// sample and shift the rest. It is told from a true sample by the one byte too many that follows.
func (f *netpbm) skipWindowsNewline(size int) error {
	if f.plain {
		return nil
	}
	rest, err := io.ReadAll(io.LimitReader(f, int64(size)+2))
	if len(rest) == size+1 && f.last == '\r' && rest[0] == '\n' {
		rest = rest[1:]
	}
	f.Reader = bufio.NewReader(bytes.NewReader(rest))
	return err
}

// decodeNetpbm stretches the file's own white to 255, or to 65535 if it is above 255.
func decodeNetpbm(r io.Reader) (image.Image, error) {
	f, err := openNetpbm(r)
	if err != nil {
		return nil, err
	}
	channels, top := 1, 0xff
	if f.colour {
		channels = 3
	}
	if f.white > 0xff {
		top = 0xffff
	}
	if err := f.skipWindowsNewline(f.width * f.height * channels * (1 + top>>15)); err != nil {
		return nil, err
	}
	var pix []byte // grown as samples arrive, since a header may claim any size
	put := func(v int) {
		if top > 0xff {
			pix = append(pix, byte(v>>8))
		}
		pix = append(pix, byte(v))
	}
	for range f.width * f.height {
		for range channels {
			v, err := f.sample()
			if err != nil {
				return nil, err
			}
			if v > f.white {
				return nil, errors.New("a sample is brighter than the white in its header")
			}
			put((v*top + f.white/2) / f.white)
		}
		if f.colour {
			put(top)
		}
	}
	bounds := image.Rect(0, 0, f.width, f.height)
	switch {
	case f.colour && top > 0xff:
		return &image.NRGBA64{Pix: pix, Stride: 8 * f.width, Rect: bounds}, nil
	case f.colour:
		return &image.NRGBA{Pix: pix, Stride: 4 * f.width, Rect: bounds}, nil
	case top > 0xff:
		return &image.Gray16{Pix: pix, Stride: 2 * f.width, Rect: bounds}, nil
	}
	return &image.Gray{Pix: pix, Stride: f.width, Rect: bounds}, nil
}
