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

// Digests caches the digests of files, so that unchanged ones are not read again.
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
	known   map[string]*record
	changed bool
}

type record struct {
	stamp         disk.Stamp
	digest        content.Digest
	seen          int64
	trusted, used bool
}

// NewDigests reads and saves the file index. Paths below project survive its being moved.
func NewDigests(index, project string) *Digests {
	return &Digests{index: disk.Index{Path: index, Subject: "digests 1"}, project: project + "/"}
}

// The index holds, for each file, six numbers, the digest and the path. The sixth is the path's length and the bit trusted.
const recordBytes = 6*8 + len(content.Digest{})

func (r *record) appendTo(index []byte, path string) []byte {
	last := int64(len(path)) << 1
	if r.trusted {
		last |= 1
	}
	for _, number := range [...]int64{r.stamp.Size, r.stamp.Modified, r.stamp.Changed, int64(r.stamp.Inode), r.seen, last} {
		index = binary.LittleEndian.AppendUint64(index, uint64(number))
	}
	return append(append(index, r.digest[:]...), path...)
}

// Load reads the index, which may be done ahead of its first use.
func (d *Digests) Load() {
	d.load.Do(func() {
		index := d.index.Read()
		records := make([]record, 0, len(index)/recordBytes)
		d.known = make(map[string]*record, len(index)/(recordBytes+16))
		for len(index) > 0 {
			number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(index[8*i:])) }
			stamp := disk.Stamp{Size: number(0), Modified: number(1), Changed: number(2), Inode: uint64(number(3))}
			records = append(records, record{stamp: stamp, digest: content.Digest(index[6*8:]), seen: number(4), trusted: number(5)&1 == 1})
			end := recordBytes + int(number(5)>>1)
			d.known[string(index[recordBytes:end])] = &records[len(records)-1]
			index = index[end:]
		}
	})
}

// lookUp returns the digest if it is trusted, and otherwise when the stamp was first seen, if ever.
func (d *Digests) lookUp(path string, stamp disk.Stamp) (digest content.Digest, seen time.Time, trusted bool) {
	d.Load()
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.known[strings.TrimPrefix(path, d.project)]
	if r == nil || r.stamp != stamp {
		return digest, time.Time{}, false
	}
	r.used = true
	return r.digest, time.Unix(0, r.seen), r.trusted
}

func (d *Digests) put(path string, stamp disk.Stamp, digest content.Digest, seen time.Time, trusted bool) {
	d.Load()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.known[strings.TrimPrefix(path, d.project)] = &record{stamp, digest, seen.UnixNano(), trusted, true}
	d.changed = true
}

// Trust records a file that the caller wrote and then dated back by a tick, so that any later write shows.
func (d *Digests) Trust(path string, stamp disk.Stamp, digest content.Digest) {
	d.put(path, stamp, digest, time.Now(), true)
}

// Forget makes the next look at a file read it.
func (d *Digests) Forget(path string) {
	d.put(path, disk.Stamp{}, content.Digest{}, time.Now(), false)
}

// Trusted returns a file's digest if its stamp proves it.
func (d *Digests) Trusted(path string, stamp disk.Stamp) (content.Digest, bool) {
	digest, _, trusted := d.lookUp(path, stamp)
	return digest, trusted
}

// Of returns the digest of a file that had info at the time seen. If it has changed since, info is updated.
func (d *Digests) Of(ctx context.Context, path string, info *disk.Info, seen time.Time) (content.Digest, error) {
	digest, earlier, trusted := d.lookUp(path, info.Stamp)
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
			d.put(path, info.Stamp, digest, seen, trusted)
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
	for path, r := range d.known {
		if r.used || filepath.IsAbs(path) && disk.Exists(path) || disk.Exists(d.project+path) {
			index = r.appendTo(index, path)
		}
	}
	d.changed = !d.index.Write(index)
}
