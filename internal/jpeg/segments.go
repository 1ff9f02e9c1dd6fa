package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// The second bytes of markers (table B.1).
const (
	baselineFrame, extendedFrame, progressiveFrame = 0xc0, 0xc1, 0xc2
	huffmanTables, lastFrame                       = 0xc4, 0xcf
	firstRestart, lastRestart                      = 0xd0, 0xd7
	startOfImage, endOfImage, startOfScan          = 0xd8, 0xd9, 0xda
	quantisationTables, restartInterval            = 0xdb, 0xdd
	app0, app1, app14                              = 0xe0, 0xe1, 0xee
)

type byteStream interface {
	io.Reader
	io.ByteReader
}

var errEnd = damaged("it ends before its pixels")

// toScan reads segments, and returns the header of the next scan.
func (d *decoder) toScan(r byteStream) ([]byte, error) {
	for {
		marker, err := nextMarker(r)
		switch {
		case err != nil:
			return nil, err
		case marker == endOfImage:
			return nil, errEnd
		case marker < baselineFrame || marker >= firstRestart && marker <= startOfImage: // which have no segment
			continue
		}
		body, err := readSegment(r)
		switch {
		case err != nil:
			return nil, err
		case marker == startOfScan && d.components == nil:
			return nil, damaged("it has pixels before its size")
		case marker == startOfScan:
			return body, nil
		}
		if err := d.apply(marker, body); err != nil {
			return nil, err
		}
	}
}

// nextMarker passes over padding and stray bytes, which cameras do write.
func nextMarker(r byteStream) (byte, error) {
	for last := byte(0); ; {
		b, err := r.ReadByte()
		if err != nil {
			return 0, unexpected(err)
		}
		if last == 0xff && b != 0xff && b != 0 {
			return b, nil
		}
		last = b
	}
}

func readSegment(r byteStream) ([]byte, error) {
	var length [2]byte
	if _, err := io.ReadFull(r, length[:]); err != nil {
		return nil, unexpected(err)
	}
	body := make([]byte, max(0, int(binary.BigEndian.Uint16(length[:]))-2))
	_, err := io.ReadFull(r, body)
	return body, unexpected(err)
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (d *decoder) apply(marker byte, body []byte) error {
	exif, isEXIF := bytes.CutPrefix(body, []byte("Exif\x00\x00"))
	xmp, isXMP := bytes.CutPrefix(body, []byte("http://ns.adobe.com/xap/1.0/\x00"))
	switch {
	case marker == huffmanTables:
		return d.readHuffmanTables(body)
	case marker <= lastFrame:
		return d.readFrame(marker, body)
	case marker == quantisationTables:
		return d.readQuantisers(body)
	case marker == restartInterval && len(body) == 2:
		d.restartInterval = int(binary.BigEndian.Uint16(body))
	case d.side > 0: // the rest counts only ahead of the first scan
	case marker == app0 && bytes.HasPrefix(body, []byte("JFIF\x00")):
		d.isJFIF = true
	case marker == app1 && isEXIF && d.EXIF == nil:
		d.EXIF = exif
	case marker == app1 && isXMP && d.XMP == nil:
		d.XMP = xmp
	case marker == app14 && bytes.HasPrefix(body, []byte("Adobe")) && len(body) >= 12:
		d.isAdobe, d.adobeTransform = true, body[11]
	}
	return nil
}

// readFrame reads a frame header (B.2.2).
func (d *decoder) readFrame(marker byte, body []byte) error {
	switch {
	case marker&8 != 0:
		return UnsupportedError("arithmetic coding")
	case marker > progressiveFrame:
		return UnsupportedError("lossless or hierarchical coding")
	case d.components != nil || len(body) < 6 || len(body) != 6+3*int(body[5]):
		return damaged("its frame header is malformed")
	case body[0] != 8:
		return UnsupportedError("other than 8 bits a sample")
	case body[5] != 1 && body[5] != 3 && body[5] != 4:
		return UnsupportedError("other than 1, 3 or 4 channels")
	}
	d.progressive = marker == progressiveFrame
	d.Height, d.Width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	if d.Height == 0 || d.Width == 0 {
		return UnsupportedError("no size in its header")
	}

	for rest := body[6:]; len(rest) > 0; rest = rest[3:] {
		c := &component{id: rest[0], h: int(rest[1] >> 4), v: int(rest[1] & 15), quantiserSlot: rest[2]}
		if min(c.h, c.v) < 1 || max(c.h, c.v) > 4 || c.quantiserSlot > 3 {
			return damaged("its frame header is malformed")
		}
		for k := range c.unread {
			c.unread[k] = allBits
		}
		d.components, d.maxH, d.maxV = append(d.components, c), max(d.maxH, c.h), max(d.maxV, c.v)
	}
	for _, c := range d.components {
		if d.maxH%c.h != 0 || d.maxV%c.v != 0 {
			return UnsupportedError("chroma sampled at a fraction such as 2/3")
		}
	}
	d.mcusDown, d.mcusAcross = ceilDiv(d.Height, 8*d.maxV), ceilDiv(d.Width, 8*d.maxH)
	return nil
}

// readQuantisers reads tables of one or two bytes an entry (B.2.4.1).
func (d *decoder) readQuantisers(body []byte) error {
	for len(body) > 0 {
		width, slot := 1+int(body[0]>>4), body[0]&15
		if width > 2 || slot > 3 || len(body) < 1+64*width {
			return damaged("a quantisation table is malformed")
		}
		table := new(block)
		for k := range table {
			for _, b := range body[1+k*width:][:width] {
				table[place[k]] = table[place[k]]<<8 | int16(b)
			}
		}
		d.quantisers[slot], body = table, body[1+64*width:]
	}
	return nil
}

// readHuffmanTables reads, for each table, how many codes there are of each length, and their symbols (B.2.4.2).
func (d *decoder) readHuffmanTables(body []byte) error {
	malformed := damaged("a Huffman table is malformed")
	for len(body) > 0 {
		if len(body) < 17 || body[0]&^0x13 != 0 {
			return malformed
		}
		isAC, slot, counts, total := body[0]>>4 == 1, body[0]&3, body[1:17], 0
		for _, n := range counts {
			total += int(n)
		}
		if total > 256 || len(body) < 17+total {
			return malformed
		}
		table := newHuffman(counts, body[17:][:total], isAC)
		switch {
		case table == nil:
			return malformed
		case isAC:
			d.ac[slot] = table
		default:
			d.dc[slot] = table
		}
		body = body[17+total:]
	}
	return nil
}
