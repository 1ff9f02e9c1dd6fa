package jpeg

import (
	"bytes"
	"encoding/binary"
	"image"
	standard "image/jpeg"
	"slices"
	"sync"
)

// A symbol is a Huffman code with the bits of the value that follows it, packed so that one lookup steps over both. 0 is no code.
type symbol uint32

// endOfBand marks the step of a symbol that ends a block. Its low bits are those of a progressive scan's run of such blocks.
const endOfBand = 0x80

func newSymbol(length int, meaning byte) symbol {
	zeros, size := meaning>>4, meaning&15
	step := zeros + 1
	if size == 0 && zeros < 15 {
		step = endOfBand | zeros
	}
	return symbol(length+int(size)) | symbol(step)<<8 | symbol(1<<size-1)<<16
}

// length counts the bits of the code and the value.
func (s symbol) length() uint { return uint(s & 63) }

// step is how many coefficients further on the value belongs.
func (s symbol) step() uint8 { return uint8(s >> 8) }

func (s symbol) mask() int32 { return int32(s >> 16) }

// value takes the bits from the code on. One that starts with 0 is negative (F.2.2.1).
func (s symbol) value(bits uint64) int32 {
	v := int32(bits>>(-s&63)) & s.mask()
	return v - s.mask()&((2*v-s.mask())>>31)
}

const shortBits = 11

// A huffman table finds short codes by their first bits. Codes rise with their length, so the long ones are one range of 16 bits.
type huffman struct {
	short     [1 << shortBits]symbol
	long      []symbol
	firstLong uint64
}

// newHuffman returns nil if there are more codes than their lengths allow (annex C).
func newHuffman(counts, meanings []byte, isAC bool) *huffman {
	h, code := &huffman{}, 0 // the next code, padded to 16 bits
	for length := 1; length <= 16; length++ {
		span := 1 << (16 - length)
		for _, meaning := range meanings[:counts[length-1]] {
			if code+span > 1<<16 || !isAC && meaning > 15 {
				return nil
			}
			s := newSymbol(length, meaning)
			if length > shortBits {
				h.long = append(h.long, slices.Repeat([]symbol{s}, span)...)
			} else {
				for i := range span >> (16 - shortBits) {
					h.short[code>>(16-shortBits)+i] = s
				}
				h.firstLong = uint64(code + span)
			}
			code += span
		}
		meanings = meanings[counts[length-1]:]
	}
	return h
}

func (h *huffman) find(bits uint64) symbol {
	if s := h.short[bits>>(64-shortBits)]; s != 0 {
		return s
	}
	if i := bits>>48 - h.firstLong; i < uint64(len(h.long)) {
		return h.long[i]
	}
	return 0
}

// typical holds the tables of annex K, which a Motion-JPEG frame leaves out. Go's encoder writes them into any colour file.
var typical = sync.OnceValue(func() *decoder {
	var file bytes.Buffer
	_ = standard.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // a Buffer cannot fail
	d := &decoder{}
	_, _ = d.toScan(&file)
	return d
})

// A bitReader reads the bytes between two markers, with their stuffing taken out.
type bitReader struct {
	// data ends with padding, so that only the end of a block needs to look for the end of the data.
	data []byte
	at   uint
	// bits has count of them at its top.
	bits  uint64
	count uint
}

// padding is more than one block can read: 64 symbols of 31 bits.
const padding = 512

// load takes the file's bytes up to the next marker, and returns the rest.
func (r *bitReader) load(file []byte) (rest []byte) {
	*r = bitReader{data: slices.Grow(r.data[:0], len(file)+padding)}
	for {
		i := bytes.IndexByte(file, 0xff)
		if i < 0 {
			i = len(file)
		}
		r.data, file = append(r.data, file[:i]...), file[i:]
		if len(file) < 2 || file[1] != 0 {
			r.data = append(r.data, make([]byte, padding)...)
			return file
		}
		r.data, file = append(r.data, 0xff), file[2:]
	}
}

// left counts the bits that are still to read. It is negative past the end.
func (r *bitReader) left() int { return 8*(len(r.data)-padding-int(r.at)) + int(r.count) }

// fill makes count at least 56, without a branch.
func (r *bitReader) fill() {
	r.bits |= binary.BigEndian.Uint64(r.data[r.at:r.at+8]) >> (r.count & 63)
	r.at += (63 - r.count) >> 3
	r.count |= 56
}

func (r *bitReader) take(n uint) int {
	r.fill()
	v := r.bits >> (64 - n)
	r.bits <<= n
	r.count -= n
	return int(v)
}

func (r *bitReader) next(h *huffman) (symbol, int32) {
	r.fill()
	s := h.find(r.bits)
	value := s.value(r.bits)
	r.bits <<= s.length()
	r.count -= s.length()
	return s, value
}
