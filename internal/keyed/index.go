package keyed

import (
	"cmp"
	"context"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/fovea-dag/fovea/schemas"
)

// An Index numbers distinct keys in the order in which they come. It has no pointers
// for the collector to follow, and takes about a third of the memory of a map.
type Index struct {
	seed maphash.Seed
	text []byte
	ends []int
	// slots are open-addressed. Each has the high half of a key's hash and its number plus 1, or is 0.
	slots []uint64
	// warmth keeps the loads of warm from being compiled away.
	warmth int
}

// NewIndex has room for so many keys, and grows past that.
func NewIndex(keys int) *Index {
	return &Index{seed: maphash.MakeSeed(), ends: make([]int, 1, keys+1), slots: make([]uint64, 1<<bits.Len(uint(keys+keys/3+1)))}
}

// Len is the number of keys.
func (x *Index) Len() int { return len(x.ends) - 1 }

func (x *Index) bytes(number int) []byte { return x.text[x.ends[number]:x.ends[number+1]] }

// Key gives one by its number.
func (x *Index) Key(number int) string { return string(x.bytes(number)) }

// Find gives a key's number, or -1. Tables often come in the same order, so it first tries a guess, which may be any number.
func (x *Index) Find(key string, guess int) int {
	if guess >= 0 && guess < x.Len() && string(x.bytes(guess)) == key {
		return guess
	}
	slot, _ := x.slot(key)
	return int(uint32(*slot)) - 1
}

// Add gives a key's number, and reports whether that is new.
func (x *Index) Add(key string) (number int, isNew bool) {
	if 4*(x.Len()+1) > 3*len(x.slots) {
		x.grow()
	}
	slot, hash := x.slot(key)
	isNew = *slot == 0
	if isNew {
		if x.Len() == 1000 { // by when it is known about how long keys are
			x.text = slices.Grow(x.text, len(x.text)/1000*cap(x.ends)+cap(x.ends))
		}
		x.text = append(x.text, key...)
		x.ends = append(x.ends, len(x.text))
		*slot = hash<<32 | uint64(x.Len())
	}
	return int(uint32(*slot)) - 1, isNew
}

// slot finds the one that has a key, or the empty one that would.
func (x *Index) slot(key string) (_ *uint64, hash uint64) {
	hash = maphash.String(x.seed, key) >> 32
	for at := hash; ; at++ {
		slot := &x.slots[at&uint64(len(x.slots)-1)]
		if *slot == 0 || *slot>>32 == hash && string(x.bytes(int(uint32(*slot))-1)) == key {
			return slot, hash
		}
	}
}

func (x *Index) grow() {
	old := x.slots
	x.slots = make([]uint64, 2*len(old))
	mask := uint64(len(x.slots) - 1)
	for _, slot := range old {
		at := slot >> 32
		for slot != 0 && x.slots[at&mask] != 0 {
			at++
		}
		x.slots[at&mask] |= slot
	}
}

// Scan hands use the key of each row of a table, reading only the key's columns, until it returns false. use may find or add it.
func (x *Index) Scan(ctx context.Context, reader *schemas.Reader, columns []string, use func(row int, key string) bool) error {
	reader, err := reader.Select(columns...)
	if err != nil {
		return err
	}
	row := 0
	for keys, err := range ahead(reader, Keys) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for some := range slices.Chunk(keys, warmed) {
			if row >= x.Len() || string(x.bytes(row)) != some[0] {
				x.warm(some)
			}
			for _, key := range some {
				if !use(row, key) {
					return nil
				}
				row++
			}
		}
	}
	return nil
}

const warmed = 128

// warm brings what some keys' lookups will touch into the cache. Each lookup waits three times for memory, one after another;
// here the processor waits for many at once.
func (x *Index) warm(keys []string) {
	var buffer [warmed]uint64
	found := buffer[:len(keys)]
	for i, key := range keys {
		found[i] = maphash.String(x.seed, key) >> 32 & uint64(len(x.slots)-1)
	}
	for i, at := range found {
		found[i] = x.slots[at]
	}
	for i, slot := range found {
		found[i] = uint64(x.ends[max(uint32(slot), 1)-1])
	}
	for _, start := range found {
		if int(start) < len(x.text) {
			x.warmth += int(x.text[start])
		}
	}
}
