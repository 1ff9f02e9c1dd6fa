package jpeg

import "math/bits"

// readProgressive adds the scan's bits to block i (G.2).
func (s *scan) readProgressive(r *bitReader, m *member, i int) bool {
	b := &m.blocks[i]
	switch {
	case s.first == 0 && s.refines:
		b[0] |= int16(r.take(1) << s.low)
		return true
	case s.first == 0:
		sound := r.readDC(m)
		b[0] = int16(m.lastDC << s.low)
		return sound
	case s.refines:
		return s.refineBand(r, m.ac, b, &m.nonzero[i])
	}
	return s.readBand(r, m.ac, b, &m.nonzero[i])
}

func runOfEmptyBlocks(r *bitReader, end symbol) int {
	size := uint(end.step() &^ endOfBand)
	return 1<<size + r.take(size)
}

func (s *scan) readBand(r *bitReader, h *huffman, b *block, nonzero *uint64) bool {
	for k := s.first - 1; k < s.last && s.emptyBlocks == 0; {
		code, value := r.next(h)
		k += int(code.step())
		switch {
		case code == 0 || value != 0 && k > s.last:
			return false
		case value != 0:
			b[place[k]] = int16(value << s.low)
			*nonzero |= 1 << k
		case code.step() >= endOfBand:
			s.emptyBlocks = runOfEmptyBlocks(r, code)
		}
	}
	s.emptyBlocks = max(0, s.emptyBlocks-1)
	return true
}

// refineBand reads new coefficients of ±1. A step counts only those that are still zero; the others that it passes get a bit each.
func (s *scan) refineBand(r *bitReader, h *huffman, b *block, nonzero *uint64) bool {
	ahead := (uint64(2)<<s.last - 1) &^ (1<<s.first - 1)
	for ahead != 0 && s.emptyBlocks == 0 {
		code, value := r.next(h)
		if code == 0 || code.mask() > 1 {
			return false
		}
		if code.step() >= endOfBand {
			s.emptyBlocks = runOfEmptyBlocks(r, code)
			break
		}
		zeros := ahead &^ *nonzero
		for range code.step() - 1 {
			zeros &= zeros - 1
		}
		if zeros == 0 && value != 0 {
			return false
		}
		passed := zeros ^ (zeros - 1) // up to the lowest one, or all
		s.correct(r, b, *nonzero&ahead&passed)
		ahead &^= passed
		if value != 0 {
			k := bits.TrailingZeros64(zeros)
			b[place[k]] = int16(value << s.low)
			*nonzero |= 1 << k
		}
	}
	s.correct(r, b, *nonzero&ahead)
	s.emptyBlocks = max(0, s.emptyBlocks-1)
	return true
}

// correct reads one more bit of the magnitude of each coefficient in a set.
func (s *scan) correct(r *bitReader, b *block, set uint64) {
	for ; set != 0; set &= set - 1 {
		if r.count == 0 {
			r.fill()
		}
		coefficient := &b[place[bits.TrailingZeros64(set)]&63]
		*coefficient += (*coefficient>>15 | 1) * int16(r.bits>>63) << (s.low & 15)
		r.bits <<= 1
		r.count--
	}
}
