package jpeg

import (
	"encoding/binary"
	"io"
	"slices"
)

// A scan holds some bits of some coefficients of some components.
type scan struct {
	members []*member
	// first and last are the coefficients, in zigzag order. low is the lowest bit, and refines says that the higher ones are known.
	first, last, low int
	refines          bool
	// emptyBlocks counts those ahead that have no new coefficient in a progressive scan.
	emptyBlocks int
}

// A member is a component in a scan.
type member struct {
	*component
	dc, ac *huffman
	lastDC int32
}

// readScanHeader checks that the scan follows on from the earlier ones (B.2.3, G.1.1.1).
func (d *decoder) readScanHeader(header []byte) (*scan, error) {
	malformed := damaged("the header of a scan is malformed")
	if len(header) < 6 || len(header) != 4+2*int(header[0]) {
		return nil, malformed
	}
	s, high := &scan{last: 63}, 0
	if tail := header[len(header)-3:]; d.progressive {
		s.first, s.last, high, s.low = int(tail[0]), int(tail[1]), int(tail[2]>>4), int(tail[2]&15)
		s.refines = high > 0
		mixed := s.first == 0 && s.last > 0 || s.first > 0 && header[0] > 1
		if mixed || s.first > s.last || s.last > 63 || s.low > 13 || s.refines && s.low != high-1 {
			return nil, malformed
		}
	}

	unused := slices.Clone(d.components)
	for pair := range slices.Chunk(header[1:len(header)-3], 2) {
		i := slices.IndexFunc(unused, func(c *component) bool { return c.id == pair[0] })
		if i < 0 || pair[1]&^0x33 != 0 {
			return nil, malformed
		}
		m := &member{component: unused[i], dc: d.dc[pair[1]>>4], ac: d.ac[pair[1]&3]}
		unused, s.members = slices.Delete(unused, i, i+1), append(s.members, m)
		if m.dc == nil {
			m.dc = typical().dc[pair[1]>>4]
		}
		if m.ac == nil {
			m.ac = typical().ac[pair[1]&3]
		}
		if m.quantiser == nil {
			m.quantiser = d.quantisers[m.quantiserSlot]
		}
		if m.quantiser == nil || m.dc == nil && s.first == 0 && !s.refines || m.ac == nil && s.last > 0 {
			return nil, damaged("a table that its pixels need is missing")
		}
		for k := s.first; k <= s.last; k++ {
			if s.refines && int(m.unread[k]) != high || !s.refines && m.unread[k] != allBits {
				return nil, damaged("its scans are out of order")
			}
			m.unread[k] = byte(s.low)
		}
	}
	return s, nil
}

// readScan returns what follows the scan.
func (d *decoder) readScan(header, file []byte) (rest []byte, _ error) {
	s, err := d.readScanHeader(header)
	if err != nil {
		return nil, err
	}
	only := s.members[0]
	if s.first > 0 && only.side <= 1 { // only the mean of a block is needed
		return d.bits.load(file), nil
	}
	down, across := d.mcusDown, d.mcusAcross
	if len(s.members) == 1 { // its units are single blocks (A.2.2)
		down, across = ceilDiv(d.Height*only.v, 8*d.maxV), ceilDiv(d.Width*only.h, 8*d.maxH)
	}

	rest = d.bits.load(file)
	untilRestart, restarts := d.restartInterval, 0
	for y := range down {
		for x := range across {
			if d.restartInterval > 0 && untilRestart == 0 {
				rest, err = d.restart(s, rest, restarts)
				if err != nil {
					return nil, err
				}
				untilRestart = d.restartInterval
				restarts++
			}
			untilRestart--
			if !d.readUnit(s, y, x) {
				return nil, d.fault(rest)
			}
		}
	}
	if len(rest) <= 1 && d.bits.left() >= 8 { // as in a download whose end is still zeros
		return nil, io.ErrUnexpectedEOF
	}
	return rest, nil
}

func (d *decoder) fault(rest []byte) error {
	if len(rest) <= 1 {
		return io.ErrUnexpectedEOF
	}
	return errPixels
}

func (d *decoder) restart(s *scan, file []byte, restarts int) (rest []byte, _ error) {
	rest = file
	for len(rest) > 0 && rest[0] == 0xff {
		rest = rest[1:]
	}
	if len(rest) == 0 || int(rest[0]) != firstRestart+restarts%8 {
		return nil, d.fault(file)
	}
	s.emptyBlocks = 0
	for _, m := range s.members {
		m.lastDC = 0
	}
	return d.bits.load(rest[1:]), nil
}

// readUnit reads a minimum coded unit. Like those below it, it reports whether the bits made sense.
func (d *decoder) readUnit(s *scan, y, x int) bool {
	if len(s.members) == 1 {
		return d.readBlock(s, s.members[0], y, x)
	}
	for _, m := range s.members {
		for v := range m.v {
			for h := range m.h {
				if !d.readBlock(s, m, y*m.v+v, x*m.h+h) {
					return false
				}
			}
		}
	}
	return true
}

func (d *decoder) readBlock(s *scan, m *member, y, x int) (sound bool) {
	switch {
	case d.progressive:
		sound = s.readProgressive(&d.bits, m, y*d.mcusAcross*m.h+x)
	case m.side <= 1:
		sound = d.bits.readDC(m) && d.bits.skipAC(m.ac)
		d.scratch[0] = int16(m.lastDC)
		d.paint(m.component, (*block)(d.scratch[:]), y, x)
	default:
		*(*block)(d.scratch[:]) = block{}
		sound = d.bits.readDC(m) && d.bits.readAC(m.ac, &d.scratch)
		d.scratch[0] = int16(m.lastDC)
		d.paint(m.component, (*block)(d.scratch[:]), y, x)
	}
	return sound && d.bits.left() >= 0
}

func (r *bitReader) readDC(m *member) bool {
	s, change := r.next(m.dc)
	m.lastDC += change
	return s != 0
}

// readAC is where the time goes, so it keeps the reader in registers. It looks a code up before
// it refills: at least 25 bits are left, and the two then do not wait for each other (F.2.2.2).
func (r *bitReader) readAC(h *huffman, into *[128]int16) bool {
	data, at, bits, count := r.data, r.at, r.bits, r.count
	for k := uint8(0); k < 63; {
		s := h.find(bits)
		if s == 0 {
			return false
		}
		bits |= binary.BigEndian.Uint64(data[at:at+8:len(data)]) >> (count & 63)
		at += (63 - count) >> 3
		count = (count | 56) - s.length()
		k += s.step()
		into[place[k]&127] = int16(s.value(bits))
		bits <<= s.length()
	}
	r.at, r.bits, r.count = at, bits, count
	return into[pastTheEnd] == 0
}

// skipAC is readAC without the values.
func (r *bitReader) skipAC(h *huffman) bool {
	data, at, bits, count := r.data, r.at, r.bits, r.count
	k, s := uint8(0), symbol(0)
	for k < 63 {
		s = h.find(bits)
		if s == 0 {
			return false
		}
		bits |= binary.BigEndian.Uint64(data[at:at+8:len(data)]) >> (count & 63)
		at += (63 - count) >> 3
		count = (count | 56) - s.length()
		k += s.step()
		bits <<= s.length()
	}
	r.at, r.bits, r.count = at, bits, count
	return k == 63 || s.mask() == 0
}
