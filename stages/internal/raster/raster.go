// Package raster decodes image files to plain samples.
package raster

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // each registers its format
	_ "image/png"
	"io"
	"math"

	_ "golang.org/x/image/bmp" // as does this
)

// Extensions are those of the formats that can be decoded, in lower case.
var Extensions = []string{".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm"}

// An Image is rows of pixels from the top, each of Channels little-endian samples of Depth bytes.
type Image struct {
	Bytes                          []byte
	Height, Width, Channels, Depth int
}

// A Header is what a file says of itself ahead of its pixels. Its size is as stored, before any turn.
type Header struct {
	Height, Width int
	Orientation   Orientation
}

// Inspect reads a header, at a cost that does not depend on the size it claims.
func Inspect(file io.ReaderAt) (Header, error) {
	if isTIFF(file) {
		return inspectTIFF(file)
	}
	config, format, err := image.DecodeConfig(whole(file))
	if err != nil {
		return Header{}, unreadable(format, err)
	}
	header := Header{Height: config.Height, Width: config.Width, Orientation: upright}
	if header.Height < 1 || header.Width < 1 {
		return header, errors.New("it has no pixels")
	}
	switch format {
	case "jpeg":
		header.Orientation = jpegOrientation(file)
	case "png":
		header.Orientation = pngOrientation(file)
	}
	return header, nil
}

// Decode reads the pixels as stored, without alpha. With grey, a colour image becomes 0.299 R + 0.587 G + 0.114 B.
func Decode(file io.ReaderAt, grey bool) (Image, error) {
	if isTIFF(file) {
		return decodeTIFF(file, grey)
	}
	decoded, format, err := image.Decode(whole(file))
	if err != nil {
		return Image{}, unreadable(format, err)
	}
	if format == "png" { // Go widens grey with alpha to colour
		const colourTypeAt, greyWithAlpha = 25, 4
		var colourType [1]byte
		_, err = file.ReadAt(colourType[:], colourTypeAt)
		grey = grey || colourType[0] == greyWithAlpha
	}
	return samples(decoded, grey), err
}

func whole(file io.ReaderAt) io.Reader {
	return bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
}

func unreadable(format string, err error) error {
	switch {
	case errors.Is(err, image.ErrFormat):
		return errors.New("whatever its name says, it is not a PNG, JPEG, TIFF, BMP, PGM or PPM image")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("this %s file is cut short; copy it again", format)
	}
	return fmt.Errorf("it cannot be decoded (%w); if other programs open it, save it again as PNG", err)
}
