package raster

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/image/tiff"
)

const (
	uncompressed, group3, group4, lzw, deflate, packBits, oldDeflate = 1, 3, 4, 5, 8, 32773, 32946

	whiteIsZero, blackIsZero, rgb, paletted = 0, 1, 2, 3
)

func isTIFF(file io.ReaderAt) bool {
	return slices.Contains([]string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, string(readAt(file, 0, 4)))
}

func inspectTIFF(file io.ReaderAt) (Header, error) {
	page, err := onlyPage(file)
	if err != nil {
		return Header{}, err
	}
	config, err := tiff.DecodeConfig(tidy(page, 0))
	if err != nil {
		return Header{}, unreadable("tiff", err)
	}
	xmp, _ := page.bytes(tagXMP, mostMetadata)
	return Header{"tiff", config.Height, config.Width, orientationOf(page, xmp)}, nil
}

func decodeTIFF(file io.ReaderAt) (image.Image, error) {
	page, err := onlyPage(file)
	if err != nil {
		return nil, err
	}
	if page.isPlanar() {
		return decodePlanes(page)
	}
	decoded, err := tiff.Decode(tidy(page, 0))
	if err != nil {
		return nil, unreadable("tiff", err)
	}
	// A fax's "white" runs are zero bits. The library paints them white even where the file says that zero is black.
	if fax, ok := decoded.(*image.Gray); ok && page.isFax() && page.photometric() == blackIsZero {
		for i, v := range fax.Pix {
			fax.Pix[i] = ^v
		}
	}
	return decoded, nil
}

// decodePlanes interleaves red, green, blue and perhaps alpha.
func decodePlanes(page directory) (image.Image, error) {
	var pix []byte
	var area image.Rectangle
	depth := 1
	for plane := range page.samplesPerPixel() {
		decoded, err := tiff.Decode(tidy(page, plane))
		if err != nil {
			return nil, unreadable("tiff", err)
		}
		var samples []byte
		switch grey := decoded.(type) {
		case *image.Gray:
			samples = grey.Pix
		case *image.Gray16:
			samples, depth = grey.Pix, 2
		}
		if plane == 0 {
			pix, area = bytes.Repeat([]byte{0xff}, 4*len(samples)), decoded.Bounds()
		}
		for i, b := range samples {
			pix[(4*(i/depth)+plane)*depth+i%depth] = b
		}
	}
	if depth == 2 {
		return &image.NRGBA64{Pix: pix, Stride: 8 * area.Dx(), Rect: area}, nil
	}
	return &image.NRGBA{Pix: pix, Stride: 4 * area.Dx(), Rect: area}, nil
}

var errStack = errors.New("it is a TIFF of several pages, or a stack; save each page as a file")

// onlyPage finds the one picture among a file's thumbnails and masks, and refuses what the library would misread.
func onlyPage(file io.ReaderAt) (directory, error) {
	const mostPages = 64 // more than any pyramid has, and the end of a loop
	var pages []directory
	for at := int64(0); pages == nil || at != 0; {
		if len(pages) == mostPages {
			return directory{}, errStack
		}
		page, err := readDirectory(file, at)
		if err != nil {
			return page, unreadable("tiff", err)
		}
		pages = append(pages, page)
		at = page.next
	}
	page := pages[0]
	pictures := slices.DeleteFunc(slices.Clone(pages), directory.isThumbnailOrMask)
	switch {
	case len(pictures) == 1:
		page = pictures[0]
	case len(pictures) == 0 && page.count(tagSubDirectories) > 0:
		return page, unsupported("a thumbnail for its page and the picture in a SubIFD, like a camera's raw file")
	case len(pages) > 1:
		return page, errStack
	}
	const fullPalette = 3 * 256
	if int64(len(page.numbers(tagColourMap, fullPalette))) < min(page.count(tagColourMap), fullPalette) {
		return page, unreadable("tiff", io.ErrUnexpectedEOF)
	}
	if page.holdsStack() {
		return page, errStack
	}
	if feature := cmp.Or(page.unsupportedCompression(), page.unsupportedSamples()); feature != "" {
		return page, unsupported(feature)
	}
	return page, nil
}

func unsupported(feature string) error {
	return fmt.Errorf("it is a TIFF with %s, which is not read; save it again as PNG", feature)
}

// isThumbnailOrMask reports a smaller copy of another page, or its mask.
func (d directory) isThumbnailOrMask() bool {
	const reducedBit, maskBit, reduced = 1, 4, 2
	return d.number(tagNewSubfileType, 0)&(reducedBit|maskBit) != 0 || d.number(tagSubfileType, 0) == reduced
}

// stackNote matches what ImageJ and tifffile write in the description of a page that other planes follow.
var stackNote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^ImageJ=.*\nimages=([2-9]|[1-9]\d)|^\{"shape":.*"truncated": true`)
})

// holdsStack reports the ways in which microscopes put many planes under one directory.
func (d directory) holdsStack() bool {
	description, _ := d.bytes(tagDescription, 4096)
	return d.number(tagImageDepth, 1) > 1 || d.count(tagMetaMorphPlanes) > 1 || stackNote().Match(description)
}

func (d directory) compression() uint32 { return max(d.number(tagCompression, 0), uncompressed) }
func (d directory) photometric() uint32 { return d.number(tagPhotometric, whiteIsZero) }
func (d directory) isFax() bool         { return d.compression() == group3 || d.compression() == group4 }

func (d directory) isPlanar() bool { return d.samplesPerPixel() > 1 && d.number(tagPlanar, 1) == 2 }

func (d directory) samplesPerPixel() int {
	return int(max(int64(d.number(tagSamplesPerPixel, 1)), d.count(tagBitsPerSample)))
}

// predictor applies only to the compressions that define one.
func (d directory) predictor() uint32 {
	if slices.Contains([]uint32{lzw, deflate, oldDeflate}, d.compression()) {
		return d.number(tagPredictor, 1)
	}
	return 1
}

var compressionNames = map[uint32]string{
	2: "CCITT run-length", 6: "JPEG", 7: "JPEG", 33003: "JPEG 2000", 33005: "JPEG 2000", 34712: "JPEG 2000",
	34925: "LZMA", 50000: "Zstandard", 50001: "WebP", 50002: "JPEG XL",
}

func (d directory) unsupportedCompression() string {
	const twoDimensionalBit, paddedBit = 1, 4
	switch compression := d.compression(); {
	case !slices.Contains([]uint32{uncompressed, group3, group4, lzw, deflate, packBits, oldDeflate}, compression):
		return cmp.Or(compressionNames[compression], fmt.Sprint("type ", compression)) + " compression"
	case compression == group3 && d.number(tagT4Options, 0)&(twoDimensionalBit|paddedBit) != 0:
		return "two-dimensional or padded Group 3 compression"
	case d.isFax() && (d.photometric() > blackIsZero || d.number(tagBitsPerSample, 1) != 1):
		return "fax compression of more than black and white"
	}
	return ""
}

var colourNames = map[uint32]string{5: "CMYK", 6: "YCbCr", 8: "Lab", 9: "Lab", 10: "Lab", 32803: "a camera's raw"}

func (d directory) unsupportedSamples() string {
	const unsigned, float, horizontal = 1, 3, 2
	bits := d.number(tagBitsPerSample, 1)
	samples := d.samplesPerPixel()
	switch photometric, format := d.photometric(), d.number(tagSampleFormat, unsigned); {
	case format == float:
		return "floating-point samples"
	case format != unsigned:
		return "signed or complex samples"
	case photometric > paletted:
		return cmp.Or(colourNames[photometric], fmt.Sprint("type ", photometric)) + " colours"
	case photometric == rgb && (samples < 3 || samples > 4), photometric != rgb && samples > 1:
		return fmt.Sprintf("%d channels that are not RGB or RGBA", samples)
	case bits != 1 && bits != 8 && bits != 16, bits == 16 && photometric == paletted:
		return fmt.Sprintf("%d bits a sample", bits)
	case d.predictor() > horizontal:
		return fmt.Sprint("predictor ", d.predictor())
	}
	return ""
}
