// Package raster decodes image files to plain samples, resizes those, and encodes them again.
package raster

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // each format registers itself
	_ "image/png"
	"io"
	"math"
	"slices"

	_ "golang.org/x/image/bmp" // as do these
	_ "golang.org/x/image/webp"

	"github.com/fovea-dag/fovea/internal/jpeg"
)

// Extensions are those of the formats that can be decoded, in lower case.
var Extensions = []string{".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp", ".gif", ".jfif"}

// A Header is what a file says of itself beside its pixels. Its size is as stored, before any turn.
type Header struct {
	// Format is png, jpeg, tiff, bmp, pgm, ppm, webp or gif.
	Format        string
	Height, Width int
	Orientation   Orientation
}

// Extension is the usual one for the format, with its dot.
func (h Header) Extension() string {
	if h.Format == "jpeg" {
		return ".jpg"
	}
	return "." + h.Format
}

// Inspect reads a header, at a cost that does not depend on the size it claims. Content decides the format.
func Inspect(file io.ReaderAt) (Header, error) {
	header, err := inspect(file)
	if err == nil && (header.Height < 1 || header.Width < 1) {
		err = errors.New("it has no pixels")
	}
	return header, err
}

func inspect(file io.ReaderAt) (Header, error) {
	magic := readAt(file, 0, 12)
	switch {
	case len(magic) == 0:
		return Header{}, errors.New("it is empty")
	case bytes.HasPrefix(magic, []byte("\xff\xd8")):
		h, err := jpeg.Inspect(whole(file))
		if err != nil {
			return Header{}, unreadable("jpeg", err)
		}
		return Header{"jpeg", h.Height, h.Width, orientationOf(exifDirectory(h.EXIF), h.XMP)}, nil
	case isTIFF(file):
		return inspectTIFF(file)
	case len(magic) == 12 && slices.Contains([]string{"ftypheic", "ftypheix", "ftypmif1", "ftypavif"}, string(magic[4:])):
		return Header{}, errors.New("it is a HEIC or AVIF image, which is not read; save it again as JPEG")
	}

	config, format, err := image.DecodeConfig(whole(file))
	if err != nil {
		return Header{}, unreadable(format, err)
	}
	var found metadata
	switch format {
	case "png":
		found = pngMetadata(file)
	case "webp":
		found = webpMetadata(file)
	}
	if found.animated {
		return Header{}, errors.New("it is an animated WebP, which is not read; save a frame of it as PNG")
	}
	return Header{format, config.Height, config.Width, orientationOf(exifDirectory(found.exif), found.xmp)}, nil
}

func whole(file io.ReaderAt) io.Reader {
	return bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
}

func unreadable(format string, err error) error {
	feature, unsupported := errors.AsType[jpeg.UnsupportedError](err)
	switch {
	case unsupported:
		return fmt.Errorf("it is %w, which is not read; save it again as PNG", feature)
	case errors.Is(err, image.ErrFormat):
		return errors.New("whatever its name says, it is not a PNG, JPEG, TIFF, BMP, PGM, PPM, WebP or GIF image")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("this %s file is cut short; copy it again", format)
	}
	return fmt.Errorf("it cannot be decoded (%w); if other programs open it, save it again as PNG", err)
}
