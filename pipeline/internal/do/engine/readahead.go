package engine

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
	store   *store.Store
	index   func() map[content.Digest]*lookup
	stopped atomic.Bool
}

type lookup struct {
	key    content.Digest
	result atomic.Pointer[store.Result]
}

func (p *Project) keysIndex() disk.Index {
	return disk.Index{Path: filepath.Join(p.state, "keys"), Subject: "keys 1"}
}

func (p *Project) saveKeys(keys []content.Digest) {
	if len(keys) < threshold.ReadAhead {
		return
	}
	text := make([]byte, 0, len(keys)*len(keys[0]))
	for _, key := range keys {
		text = append(text, key[:]...)
	}
	p.keysIndex().Write(text)
}

func (p *Project) readAhead() *readAhead {
	a := &readAhead{store: p.Store}
	var lookups []lookup
	a.index = sync.OnceValue(func() map[content.Digest]*lookup {
		text := p.keysIndex().Read()
		lookups = make([]lookup, len(text)/len(content.Digest{}))
		index := make(map[content.Digest]*lookup, len(lookups))
		for i := range lookups {
			lookups[i].key = content.Digest(text[i*len(content.Digest{}):])
			index[lookups[i].key] = &lookups[i]
		}
		return index
	})
	go func() {
		a.index()
		for i := 0; i < len(lookups) && !a.stopped.Load(); i++ {
			result, _ := a.store.Hit(lookups[i].key)
			lookups[i].result.Store(result)
		}
	}()
	return a
}

// stop leaves the core to the planner.
func (a *readAhead) stop() {
	if a != nil {
		a.stopped.Store(true)
	}
}

// hit is [store.Store.Hit]. A nil readAhead has nothing.
func (a *readAhead) hit(s *store.Store, key content.Digest) (*store.Result, error) {
	if a != nil && a.store == s { // verify builds in another
		if l := a.index()[key]; l != nil && l.result.Load() != nil {
			return l.result.Load(), nil
		}
	}
	return s.Hit(key)
}
