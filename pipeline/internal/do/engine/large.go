package engine

import (
	"context"
	"encoding/binary"
	"math"
	"path/filepath"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
)

// largestFiles remembers the size of the largest file in stored folders, which keys depend on.
// A remote's folder then need not be asked for again, nor a long listing read.
type largestFiles struct {
	mu    sync.Mutex
	sizes map[content.Digest]int64
	text  []byte // a digest and a size, for each
}

// largestFile takes a folder whose listing is nowhere to be had for large. That can cost a rerun, but never a wrong hit.
func (p *planner) largestFile(folder content.Item) int64 {
	const record = len(content.Digest{}) + 8
	index, l := disk.Index{Path: filepath.Join(p.state, "largest"), Subject: "largest 1"}, &p.largest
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
	listing, err := content.ParseListing(p.Store.Note(folder.Digest))
	if len(listing) == 0 && p.lookups != nil {
		listing, err = p.lookups.Listing(folder)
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

// withoutRoom gives a job that would run the key under which it gets links, if it has found no room for copies in
// this run. It does the same if that key has a result and there is still no room. No remote is asked for such a key.
func (p *planner) withoutRoom(ctx context.Context, job *graph.Job, d *decision) {
	if job.Command == nil {
		return
	}
	cramped := p.cramped[job.Index]
	if len(d.sight.Bulky()) == 0 || !cramped && execute.RoomFor(d.sight) <= p.free {
		return
	}
	sight := d.sight.WithoutRoom()
	linked := key.Of(job, sight)
	result, _ := p.Store.Hit(linked.Digest) // a damaged one is a miss
	if p.forced[job.Index] {
		result = nil
	}
	if result != nil || cramped {
		d.sight, d.key, d.note = sight, linked, ""
	}
	if result != nil {
		p.take(ctx, job, result)
	}
}
