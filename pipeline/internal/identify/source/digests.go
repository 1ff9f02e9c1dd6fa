package source

import (
	"context"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// Digests remembers the digests of files, so that unchanged ones are not read again.
//
// A file can change without its stamp if that happens within a tick of the
// change before. So a digest is trusted only if the file was read a tick or
// more after its stamp was first seen. No two clocks are compared, and a file
// server's may be wrong.
type Digests struct {
	index   disk.Index
	project string

	load    sync.Once
	mu      sync.Mutex
	known   map[string]*memory
	changed bool
}

type memory struct {
	stamp         disk.Stamp
	digest        content.Digest
	seen          int64
	trusted, used bool
}

// NewDigests reads and saves the file index. Paths below project survive its being moved.
func NewDigests(index, project string) *Digests {
	return &Digests{index: disk.Index{Path: index, Subject: "digests 1"}, project: project + "/"}
}

// The index holds, for each file, six numbers, the digest and the path.
const recordBytes = 6*8 + len(content.Digest{})

func (m *memory) appendTo(index []byte, path string) []byte {
	last := int64(len(path)) << 1
	if m.trusted {
		last |= 1
	}
	for _, number := range [...]int64{m.stamp.Size, m.stamp.Modified, m.stamp.Changed, int64(m.stamp.Inode), m.seen, last} {
		index = binary.LittleEndian.AppendUint64(index, uint64(number))
	}
	return append(append(index, m.digest[:]...), path...)
}

// Load reads the index, which may be done ahead of its first use.
func (d *Digests) Load() {
	d.load.Do(func() {
		index := d.index.Read()
		memories := make([]memory, 0, len(index)/recordBytes)
		d.known = make(map[string]*memory, len(index)/(recordBytes+16))
		for len(index) > 0 {
			number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(index[8*i:])) }
			stamp, end := disk.Stamp{Size: number(0), Modified: number(1), Changed: number(2), Inode: uint64(number(3))}, recordBytes+int(number(5)>>1)
			memories = append(memories, memory{stamp: stamp, digest: content.Digest(index[6*8:]), seen: number(4), trusted: number(5)&1 == 1})
			d.known[string(index[recordBytes:end])], index = &memories[len(memories)-1], index[end:]
		}
	})
}

// recall returns the digest if it is trusted, and otherwise when the stamp was first seen, if ever.
func (d *Digests) recall(path string, stamp disk.Stamp) (digest content.Digest, seen time.Time, trusted bool) {
	d.Load()
	d.mu.Lock()
	defer d.mu.Unlock()
	m := d.known[strings.TrimPrefix(path, d.project)]
	if m == nil || m.stamp != stamp {
		return digest, time.Time{}, false
	}
	m.used = true
	return m.digest, time.Unix(0, m.seen), m.trusted
}

func (d *Digests) remember(path string, stamp disk.Stamp, digest content.Digest, seen time.Time, trusted bool) {
	d.Load()
	d.mu.Lock()
	defer d.mu.Unlock()
	path = strings.TrimPrefix(path, d.project)
	d.known[path], d.changed = &memory{stamp, digest, seen.UnixNano(), trusted, true}, true
}

// Trust records a file that the caller wrote and then dated back by a tick, so that any later write shows.
func (d *Digests) Trust(path string, stamp disk.Stamp, digest content.Digest) {
	d.remember(path, stamp, digest, time.Now(), true)
}

// Forget makes the next look at a file read it.
func (d *Digests) Forget(path string) {
	d.remember(path, disk.Stamp{}, content.Digest{}, time.Now(), false)
}

// Trusted returns a file's digest if its stamp proves it.
func (d *Digests) Trusted(path string, stamp disk.Stamp) (content.Digest, bool) {
	digest, _, trusted := d.recall(path, stamp)
	return digest, trusted
}

// Of returns the digest of a file that had info at the time seen. If it has changed since, info is updated.
func (d *Digests) Of(ctx context.Context, path string, info *disk.Info, seen time.Time) (content.Digest, error) {
	digest, earlier, trusted := d.recall(path, info.Stamp)
	if trusted {
		return digest, nil
	}
	if !earlier.IsZero() {
		seen = earlier
	}
	for range 3 {
		trusted := time.Since(seen) >= info.Tick()
		digest, _, err := disk.Hash(ctx, path)
		if err != nil {
			return digest, err
		}
		after, err := disk.Stat(path)
		if err != nil {
			return digest, err
		}
		if after.Stamp == info.Stamp {
			d.remember(path, info.Stamp, digest, seen, trusted)
			return digest, nil
		}
		*info, seen = after, time.Now()
	}
	return digest, fmt.Errorf("%s keeps changing while it is read; wait until it is complete", path)
}

// Save writes the index if its folder exists. Failing to costs only time.
func (d *Digests) Save() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.changed {
		return
	}
	index := make([]byte, 0, len(d.known)*(recordBytes+32))
	for path, m := range d.known {
		if m.used || filepath.IsAbs(path) && disk.Exists(path) || disk.Exists(d.project+path) {
			index = m.appendTo(index, path)
		}
	}
	d.changed = !d.index.Write(index)
}
