package similar

import (
	"cmp"
	"math/bits"
	"slices"
)

// A key is the Walsh-Hadamard transform of a thumbnail's cells. Its 16 patterns are orthogonal, and each has
// the length 16. So by Bessel's inequality two keys are at most 16 times as far apart as their thumbnails.
type key [cells * cells]int32

func keyOf(t *Thumbnail) (k key) {
	var sums key
	for i, v := range t[:side*side] {
		sums[cellOf(i)] += int32(v)
	}
	for pattern := range k {
		for cell, sum := range sums {
			k[pattern] += sum * int32(1-2*(bits.OnesCount(uint(pattern&cell))%2))
		}
	}
	return k
}

type entry struct {
	key key
	row int32
	// axis is that along which the entries before it and after it, in its range, are parted.
	axis int32
}

// An Index is a k-d tree of keys. It misses nothing, so what it finds for one picture does not depend on the others.
type Index struct {
	thumbnails []Thumbnail
	entries    []entry
}

// NewIndex keeps the slice.
func NewIndex(thumbnails []Thumbnail) *Index {
	x := &Index{thumbnails, make([]entry, len(thumbnails))}
	for i := range thumbnails {
		x.entries[i] = entry{key: keyOf(&thumbnails[i]), row: int32(i)}
	}
	arrange(x.entries)
	return x
}

const leaf = 16

// arrange puts the median along the widest axis in the middle, and does the same on each side.
func arrange(entries []entry) {
	if len(entries) <= leaf {
		return
	}
	var spread [len(key{})]int
	for i := 0; i+1 < len(entries); i += 1 + len(entries)/64 {
		for axis := range spread {
			d := int(entries[i].key[axis] - entries[len(entries)-1-i/2].key[axis])
			spread[axis] += d * d
		}
	}
	axis, middle := slices.Index(spread[:], slices.Max(spread[:])), len(entries)/2
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key[axis], b.key[axis]) })
	entries[middle].axis = int32(axis)
	arrange(entries[:middle])
	arrange(entries[middle+1:])
}

// Near calls found for each picture within a distance of one, of those that are wanted.
func (x *Index) Near(row int, within float64, wanted func(row int) bool, found func(row int, distance float64)) {
	from := &x.thumbnails[row]
	reach := within * from.contrast() * side
	s := search{centre: keyOf(from), limit: int(reach*reach*float64(len(from))) + 1}
	s.visit = func(other int) {
		if !wanted(other) {
			return
		}
		if d := Distance(from, &x.thumbnails[other]); d <= within {
			found(other, d)
		}
	}
	s.descend(x.entries, 0)
}

// A search visits the entries whose keys are within a squared distance of one.
type search struct {
	centre key
	limit  int
	visit  func(row int)
	// gaps holds, for each axis, the squared distance to the range that is being searched.
	gaps [len(key{})]int
}

func (s *search) descend(entries []entry, gap int) {
	if len(entries) <= leaf {
		for i := range entries {
			s.try(&entries[i])
		}
		return
	}
	middle := len(entries) / 2
	axis, near, far := entries[middle].axis, entries[:middle], entries[middle+1:]
	beyond := int(s.centre[axis] - entries[middle].key[axis])
	if beyond > 0 {
		near, far = far, near
	}
	s.descend(near, gap)
	before := s.gaps[axis]
	gap += beyond*beyond - before
	if gap <= s.limit {
		s.try(&entries[middle])
		s.gaps[axis] = beyond * beyond
		s.descend(far, gap)
		s.gaps[axis] = before
	}
}

func (s *search) try(e *entry) {
	squares := 0
	for axis := range s.centre {
		d := int(s.centre[axis] - e.key[axis])
		squares += d * d
	}
	if squares <= s.limit {
		s.visit(int(e.row))
	}
}
