package parts

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

// facts are what a kind has remembered, by the digest of what it asked and of the files. Their note is a record for each,
// sorted: that digest, a length and the bytes. It is searched as it is, since there may be one for each of a million files.
type facts struct {
	old  [][]byte
	used []atomic.Bool

	mu    sync.Mutex
	added [][]byte
}

// readFacts stops at the first record that is cut short.
func readFacts(note []byte) *facts {
	f := &facts{}
	for len(note) > sha256.Size {
		length, n := binary.Uvarint(note[sha256.Size:])
		if n <= 0 || length > uint64(len(note)-sha256.Size-n) {
			break
		}
		end := sha256.Size + n + int(length)
		f.old, note = append(f.old, note[:end]), note[end:]
	}
	f.used = make([]atomic.Bool, len(f.old))
	return f
}

func byName(a, b []byte) int { return bytes.Compare(a[:sha256.Size], b[:sha256.Size]) }

func (f *facts) recall(name content.Digest) (fact []byte, known bool) {
	i, known := slices.BinarySearchFunc(f.old, name[:], byName)
	if !known {
		return nil, false
	}
	f.used[i].Store(true)
	_, n := binary.Uvarint(f.old[i][sha256.Size:])
	return slices.Clip(f.old[i][sha256.Size+n:]), true
}

func (f *facts) add(name content.Digest, fact []byte) {
	record := slices.Concat(name[:], binary.AppendUvarint(nil, uint64(len(fact))), fact)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.added = append(f.added, record)
}

// note has those that this job has used or added.
func (f *facts) note() (note []byte) {
	slices.SortFunc(f.added, byName)
	added := slices.CompactFunc(f.added, func(a, b []byte) bool { return byName(a, b) == 0 })
	for i, record := range f.old {
		for ; len(added) > 0 && byName(added[0], record) < 0; added = added[1:] {
			note = append(note, added[0]...)
		}
		if f.used[i].Load() {
			note = append(note, record...)
		}
	}
	return append(note, slices.Concat(added...)...)
}
