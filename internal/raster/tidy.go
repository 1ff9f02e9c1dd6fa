package raster

import (
	"io"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// tidy presents a page as a TIFF file in the only form that x/image/tiff reads correctly: it is the first page,
// its tags are sorted, none is left to a default, and the bits of each byte run from the highest.
// If the channels are stored apart, it is a grey picture of the one numbered plane.
func tidy(page directory, plane int) io.Reader {
	const lowestBitFirst, associatedAlpha, plainAlpha = 2, 1, 2
	fields := map[tag][]uint32{
		tagCompression: {page.compression()}, tagPhotometric: {page.photometric()}, tagPredictor: {page.predictor()},
		tagBitsPerSample: page.numbers(tagBitsPerSample, 4), tagExtraSamples: {plainAlpha},
	}
	if len(fields[tagBitsPerSample]) <= 1 {
		fields[tagBitsPerSample] = slices.Repeat([]uint32{page.number(tagBitsPerSample, 1)}, page.samplesPerPixel())
	}
	if page.number(tagExtraSamples, 0) == associatedAlpha {
		fields[tagExtraSamples] = []uint32{associatedAlpha}
	}
	const mostValues = 1 << 22
	for _, t := range []tag{
		tagWidth, tagHeight, tagColourMap, tagRowsPerStrip, tagStripOffsets, tagStripByteCounts,
		tagTileWidth, tagTileHeight, tagTileOffsets, tagTileByteCounts,
	} {
		if values := page.numbers(t, mostValues); values != nil {
			fields[t] = values
		}
	}
	if page.isPlanar() {
		fields[tagPhotometric], fields[tagBitsPerSample] = []uint32{blackIsZero}, fields[tagBitsPerSample][:1]
		for _, t := range []tag{tagStripOffsets, tagStripByteCounts, tagTileOffsets, tagTileByteCounts} {
			if each := len(fields[t]) / page.samplesPerPixel(); each > 0 {
				fields[t] = fields[t][plane*each:][:each]
			}
		}
	}
	view := prefixed{head(page, fields), page.file, page.number(tagFillOrder, 1) == lowestBitFirst}
	return io.NewSectionReader(view, 0, math.MaxInt64)
}

// head writes a header and one directory, for pixels in a file that is to follow them.
func head(page directory, fields map[tag][]uint32) []byte {
	const entrySize = 12
	order := page.order
	valuesAt := 8 + 2 + entrySize*len(fields) + 4
	size := valuesAt
	for _, values := range fields {
		if len(values) > 1 {
			size += 4 * len(values)
		}
	}
	out := order.AppendUint32(order.AppendUint16(readAt(page.file, 0, 2), '*'), 8)
	out = order.AppendUint16(out, uint16(len(fields)))
	var lists []byte
	for _, t := range slices.Sorted(maps.Keys(fields)) {
		var encoded []byte
		for _, v := range fields[t] {
			if t == tagStripOffsets || t == tagTileOffsets {
				v = uint32(min(int64(v)+int64(size), math.MaxUint32))
			}
			encoded = order.AppendUint32(encoded, v)
		}
		out = order.AppendUint16(out, uint16(t))
		out = order.AppendUint16(out, typeLong)
		out = order.AppendUint32(out, uint32(len(fields[t])))
		if len(fields[t]) == 1 {
			out = append(out, encoded...)
		} else {
			out = order.AppendUint32(out, uint32(valuesAt+len(lists)))
			lists = append(lists, encoded...)
		}
	}
	out = order.AppendUint32(out, 0) // no page follows
	return append(out, lists...)
}

// prefixed reads as head and then file, whose bytes may have their bits reversed.
type prefixed struct {
	head    []byte
	file    io.ReaderAt
	reverse bool
}

func (f prefixed) ReadAt(p []byte, at int64) (int, error) {
	size := int64(len(f.head))
	inHead := copy(p, f.head[min(at, size):])
	if inHead == len(p) {
		return inHead, nil
	}
	n, err := f.file.ReadAt(p[inHead:], max(at-size, 0))
	if f.reverse {
		for i := inHead; i < inHead+n; i++ {
			p[i] = bits.Reverse8(p[i])
		}
	}
	return inHead + n, err
}
