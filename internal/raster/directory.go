package raster

import (
	"encoding/binary"
	"io"
	"math"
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
	tagXMP             tag = 700
	tagImageDepth      tag = 32997
	tagMetaMorphPlanes tag = 33629
)

// The types of a field's values.
const typeByte, typeText, typeShort, typeLong, typeRaw, typeLong8 = 1, 2, 3, 4, 7, 16

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// A directory is the fields of one page in a TIFF file, or in EXIF data, which has the same layout.
type directory struct {
	file    io.ReaderAt
	order   byteOrder
	entries map[tag][]byte
	next    int64
	// word is the bytes in a count or an offset: 4, or 8 in a BigTIFF file.
	word int64
}

// readAt returns as many of n bytes as the file has, so that a false count allocates nothing.
func readAt(file io.ReaderAt, at, n int64) []byte {
	content, _ := io.ReadAll(io.NewSectionReader(file, at, n)) // callers go by the length
	return content
}

// readDirectory reads the directory at an offset, or the first for 0. If it is cut short, the fields before the cut are there.
func readDirectory(file io.ReaderAt, at int64) (directory, error) {
	d := directory{file: file, order: binary.BigEndian, entries: map[tag][]byte{}, word: 4}
	header, countSize := readAt(file, 0, 16), int64(2)
	if len(header) < 16 {
		return d, io.ErrUnexpectedEOF
	}
	if header[0] == 'I' {
		d.order = binary.LittleEndian
	}
	if d.unsigned(header[2:4]) == '+' {
		d.word, countSize = 8, 8
	}
	if at == 0 {
		at = d.unsigned(header[d.word:][:d.word])
	}
	count := readAt(file, at, countSize)
	if int64(len(count)) < countSize {
		return d, io.ErrUnexpectedEOF
	}
	entrySize := 4 + 2*d.word // a tag, a type, a count, and values or their offset
	size := entrySize * min(d.unsigned(count), math.MaxUint16)
	entries := readAt(file, at+countSize, size)
	for entry := range slices.Chunk(entries, int(entrySize)) {
		if len(entry) == int(entrySize) {
			d.entries[tag(d.order.Uint16(entry))] = entry
		}
	}
	if int64(len(entries)) < size {
		return d, io.ErrUnexpectedEOF
	}
	if next := readAt(file, at+countSize+size, d.word); int64(len(next)) == d.word {
		d.next = d.unsigned(next)
	}
	return d, nil
}

// unsigned reads 1, 2, 4 or 8 bytes. No picture that is small enough to read needs more than 32 bits.
func (d directory) unsigned(number []byte) int64 {
	switch len(number) {
	case 1:
		return int64(number[0])
	case 2:
		return int64(d.order.Uint16(number))
	case 4:
		return int64(d.order.Uint32(number))
	}
	return int64(min(d.order.Uint64(number), math.MaxUint32))
}

// count is how many values a field declares.
func (d directory) count(t tag) int64 {
	if d.entries[t] == nil {
		return 0
	}
	return d.unsigned(d.entries[t][4:][:d.word])
}

var typeSizes = map[uint16]int64{typeByte: 1, typeText: 1, typeRaw: 1, typeShort: 2, typeLong: 4, typeLong8: 8}

// bytes gives the first values of a field of text or whole numbers, at most limit, and the size of each.
func (d directory) bytes(t tag, limit int64) (content []byte, size int64) {
	entry := d.entries[t]
	if entry == nil || typeSizes[d.order.Uint16(entry[2:])] == 0 {
		return nil, 1
	}
	size = typeSizes[d.order.Uint16(entry[2:])]
	length, values := min(d.count(t), limit)*size, entry[4+d.word:]
	if d.count(t)*size <= d.word {
		return values[:length], size
	}
	return readAt(d.file, d.unsigned(values), length), size
}

// numbers gives a field's first values, at most limit.
func (d directory) numbers(t tag, limit int64) (values []uint32) {
	content, size := d.bytes(t, limit)
	for ; int64(len(content)) >= size; content = content[size:] {
		values = append(values, uint32(d.unsigned(content[:size])))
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
