package raster

import (
	"bytes"
	"encoding/binary"
	"io"
	"regexp"
	"sync"
)

// metadata is what a PNG or WebP file has beside its pixels. As in viewers, what is damaged counts as absent.
type metadata struct {
	exif, xmp []byte
	animated  bool
}

const mostMetadata = 1 << 20

// pngMetadata looks at every chunk, since these may follow the pixels.
func pngMetadata(file io.ReaderAt) (found metadata) {
	const xmpKeyword = "XML:com.adobe.xmp\x00"
	var head [8]byte
	for at := int64(8); ; {
		if _, err := file.ReadAt(head[:], at); err != nil || string(head[4:]) == "IEND" {
			return found
		}
		length := int64(binary.BigEndian.Uint32(head[:]))
		switch name := string(head[4:]); {
		case name == "eXIf" && found.exif == nil:
			found.exif = readAt(file, at+8, min(length, mostMetadata))
		case name == "iTXt" && found.xmp == nil && string(readAt(file, at+8, int64(len(xmpKeyword)))) == xmpKeyword:
			found.xmp = readAt(file, at+8, min(length, mostMetadata))
		}
		at += length + 12
	}
}

func webpMetadata(file io.ReaderAt) (found metadata) {
	var head [8]byte
	for at := int64(12); ; {
		if _, err := file.ReadAt(head[:], at); err != nil || head[0] == 0 {
			return found
		}
		length := int64(binary.LittleEndian.Uint32(head[4:]))
		switch string(head[:4]) {
		case "EXIF":
			found.exif = readAt(file, at+8, min(length, mostMetadata))
		case "XMP ":
			found.xmp = readAt(file, at+8, min(length, mostMetadata))
		case "ANIM":
			found.animated = true
		}
		at += 8 + length + length%2
	}
}

func exifDirectory(exif []byte) directory {
	// A truncated directory may still hold the orientation.
	first, _ := readDirectory(bytes.NewReader(bytes.TrimPrefix(exif, []byte("Exif\x00\x00"))), 0)
	return first
}

var xmpOrientation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`tiff:Orientation(?:=["']|>)([1-8])`) })

// orientationOf goes by XMP only if EXIF is silent.
func orientationOf(exif directory, xmp []byte) Orientation {
	if value := exif.number(tagOrientation, 0); value >= 1 && value <= 8 {
		return Orientation(value)
	}
	if len(xmp) > 0 {
		if match := xmpOrientation().FindSubmatch(xmp); match != nil {
			return Orientation(match[1][0] - '0')
		}
	}
	return upright
}
