package raster

import (
	"encoding/binary"
	"io"
	"slices"
)

// A tag is the number of a field in a directory.
type tag uint16

const (
	tagNewSubfileType  tag = 254
	tagSubfileType     tag = 255
	tagWidth           tag = 256
	tagHeight          tag = 257
	tagBitsPerSample   tag = 258
	tagCompression     tag = 259
	tagPhotometric     tag = 262
	tagFillOrder       tag = 266
	tagDescription     tag = 270
	tagStripOffsets    tag = 273
	tagOrientation     tag = 274
	tagSamplesPerPixel tag = 277
	tagRowsPerStrip    tag = 278
	tagStripByteCounts tag = 279
	tagPlanar          tag = 284
	tagT4Options       tag = 292
	tagPredictor       tag = 317
	tagColourMap       tag = 320
	tagTileWidth       tag = 322
	tagTileHeight      tag = 323
	tagTileOffsets     tag = 324
	tagTileByteCounts  tag = 325
	tagSubDirectories  tag = 330
	tagExtraSamples    tag = 338
	tagSampleFormat    tag = 339
	tagImageDepth      tag = 32997
	tagMetaMorphPlanes tag = 33629
)

// The types of a field's values.
const typeByte, typeText, typeShort, typeLong = 1, 2, 3, 4

// entrySize is that of a field's tag, type, count, and values or their offset.
const entrySize = 12

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// A directory is the fields of one page in a TIFF file, or in EXIF data, which has the same layout.
type directory struct {
	file    io.ReaderAt
	order   byteOrder
	entries map[tag][]byte
	next    uint32
}

// readAt returns as many of n bytes as the file has, so that a false count allocates nothing.
func readAt(file io.ReaderAt, at, n int64) []byte {
	content, _ := io.ReadAll(io.NewSectionReader(file, at, n)) // callers go by the length
	return content
}

// readDirectory reads the directory at an offset, or the first for 0. If it is cut short, the fields before the cut are there.
func readDirectory(file io.ReaderAt, at uint32) (directory, error) {
	d := directory{file: file, order: binary.BigEndian, entries: map[tag][]byte{}}
	header := readAt(file, 0, 8)
	if len(header) < 8 {
		return d, io.ErrUnexpectedEOF
	}
	if header[0] == 'I' {
		d.order = binary.LittleEndian
	}
	if at == 0 {
		at = d.order.Uint32(header[4:])
	}
	count := readAt(file, int64(at), 2)
	if len(count) < 2 {
		return d, io.ErrUnexpectedEOF
	}
	size := entrySize * int64(d.order.Uint16(count))
	entries := readAt(file, int64(at)+2, size)
	for entry := range slices.Chunk(entries, entrySize) {
		if len(entry) == entrySize {
			d.entries[tag(d.order.Uint16(entry))] = entry
		}
	}
	if int64(len(entries)) < size {
		return d, io.ErrUnexpectedEOF
	}
	if next := readAt(file, int64(at)+2+size, 4); len(next) == 4 {
		d.next = d.order.Uint32(next)
	}
	return d, nil
}

// count is how many values a field declares.
func (d directory) count(t tag) int64 {
	if d.entries[t] == nil {
		return 0
	}
	return int64(d.order.Uint32(d.entries[t][4:]))
}

// bytes gives the first values of a field of text or whole numbers, at most limit, and the size of each.
func (d directory) bytes(t tag, limit int64) (content []byte, size int) {
	entry := d.entries[t]
	if entry == nil {
		return nil, 1
	}
	switch d.order.Uint16(entry[2:]) {
	case typeByte, typeText:
		size = 1
	case typeShort:
		size = 2
	case typeLong:
		size = 4
	default:
		return nil, 1
	}
	length := min(d.count(t), limit) * int64(size)
	if d.count(t)*int64(size) <= 4 {
		return entry[8:][:length], size
	}
	return readAt(d.file, int64(d.order.Uint32(entry[8:])), length), size
}

// numbers gives a field's first values, at most limit.
func (d directory) numbers(t tag, limit int64) (values []uint32) {
	content, size := d.bytes(t, limit)
	for ; len(content) >= size; content = content[size:] {
		switch size {
		case 1:
			values = append(values, uint32(content[0]))
		case 2:
			values = append(values, uint32(d.order.Uint16(content)))
		default:
			values = append(values, d.order.Uint32(content))
		}
	}
	return values
}

// number gives a field's first value.
func (d directory) number(t tag, otherwise uint32) uint32 {
	if values := d.numbers(t, 1); values != nil {
		return values[0]
	}
	return otherwise
}

func (d directory) orientation() Orientation {
	if value := d.number(tagOrientation, 1); value >= 1 && value <= 8 {
		return Orientation(value)
	}
	return upright
}
