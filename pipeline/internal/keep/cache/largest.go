package cache

import (
	"encoding/binary"
	"math"
	"path/filepath"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// largestFiles remembers the size of the largest file in stored folders, which keys depend on.
// A remote's folder then need not be asked for again, nor a long listing read.
type largestFiles struct {
	mu    sync.Mutex
	sizes map[content.Digest]int64
	text  []byte // a digest and a size, for each
}

// LargestFile gives the size of a folder's, without downloading it. A folder whose listing is
// nowhere to be had counts as large, which can cost a rerun but never a wrong hit.
func (c *Cache) LargestFile(folder content.Item) int64 {
	const record = len(content.Digest{}) + 8
	index, l := disk.Index{Path: filepath.Join(c.indexDir, "largest"), Subject: "largest 1"}, &c.largest
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sizes == nil {
		l.sizes, l.text = map[content.Digest]int64{}, index.Read()
		for rest := l.text; len(rest) >= record; rest = rest[record:] {
			l.sizes[content.Digest(rest)] = int64(binary.LittleEndian.Uint64(rest[record-8:]))
		}
	}
	if size, known := l.sizes[folder.Digest]; known {
		return size
	}
	listing, err := content.ParseListing(c.Store.Note(folder.Digest))
	if len(listing) == 0 && c.lookups != nil {
		listing, err = c.lookups.Listing(folder)
	}
	if len(listing) == 0 || err != nil {
		return math.MaxInt64
	}
	size := listing.Largest()
	l.sizes[folder.Digest] = size
	l.text = binary.LittleEndian.AppendUint64(append(l.text, folder.Digest[:]...), uint64(size))
	index.Write(l.text)
	return size
}
