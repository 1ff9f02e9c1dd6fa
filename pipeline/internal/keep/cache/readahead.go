package cache

import (
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A readAhead looks up the last run's keys on a spare core while the pipeline file is
// expanded, since most will be asked for again. Each answer is the store's own, only
// a moment early; a miss is asked for anew.
type readAhead struct {
	index   func() map[content.Digest]*earlyLookup
	stopped atomic.Bool
}

type earlyLookup struct {
	key    content.Digest
	result atomic.Pointer[store.Result]
}

func (c *Cache) keysIndex() disk.Index {
	return disk.Index{Path: filepath.Join(c.indexDir, "keys"), Subject: "keys 1"}
}

// ExpectNextTime says which keys the next [Cache.ReadAhead] is to look up.
func (c *Cache) ExpectNextTime(keys []content.Digest) {
	if len(keys) >= threshold.ReadAhead {
		c.keysIndex().Write(content.Join(keys))
	}
}

// ReadAhead starts to look up the keys of the last run, for [Cache.Stored].
func (c *Cache) ReadAhead() {
	a := &readAhead{}
	var lookups []earlyLookup
	a.index = sync.OnceValue(func() map[content.Digest]*earlyLookup {
		text := c.keysIndex().Read()
		lookups = make([]earlyLookup, len(text)/len(content.Digest{}))
		index := make(map[content.Digest]*earlyLookup, len(lookups))
		for i := range lookups {
			lookups[i].key = content.Digest(text[i*len(content.Digest{}):])
			index[lookups[i].key] = &lookups[i]
		}
		return index
	})
	c.readAhead = a
	go func() {
		a.index()
		for i := 0; i < len(lookups) && !a.stopped.Load(); i++ {
			result, _ := c.Store.Hit(lookups[i].key)
			lookups[i].result.Store(result)
		}
	}()
}

// StopReadingAhead leaves the core to the caller. What has been read serves until forget is called.
func (c *Cache) StopReadingAhead() (forget func()) {
	if c.readAhead != nil {
		c.readAhead.stopped.Store(true)
	}
	return func() { c.readAhead = nil }
}

func (a *readAhead) result(key content.Digest) *store.Result {
	if a == nil || a.index()[key] == nil {
		return nil
	}
	return a.index()[key].result.Load()
}
