// Package cache stands in front of the store and the remote. [Cache.Lookup] says whether a key has
// a result, and [Cache.Ensure] makes its bytes local. No download starts anywhere else.
package cache

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Cache serves one verb. Until it is connected it asks the remote for no results, but still downloads what is read.
type Cache struct {
	Store *store.Store
	// URL gives the remote that the user has named, which may be none, or [remote.Off].
	URL func() remote.URL

	indexDir string
	largest  largestFiles

	// lookups is nil unless the remote is to be asked for results.
	lookups *remote.Lookups
	// taken holds the remote's results that are not yet the store's own.
	taken map[content.Digest]*takenResult

	// downloads is nil outside a run or a pull, where each download has a session of its own.
	downloads *downloads
	remotes   remotes
}

// New does no I/O. The cache keeps the indexes that save it time in indexDir.
func New(s *store.Store, url func() remote.URL, indexDir string) *Cache {
	return &Cache{Store: s, URL: url, indexDir: indexDir, taken: map[content.Digest]*takenResult{}}
}

// HasRemote reports that one is named.
func (c *Cache) HasRemote() bool { return c.URL() != "" && c.URL() != remote.Off }

// Connect lets [Cache.Lookup] ask the remote until the context ends. It returns nil if none is named.
// If the remote fails, failed is told once, and the cache goes on without it.
func (c *Cache) Connect(ctx context.Context, failed func(error)) *remote.Remote {
	if !c.HasRemote() {
		return nil
	}
	r := remote.New(c.URL())
	r.Failed = failed
	c.lookups = r.Lookups(ctx)
	return r
}

// A Meter counts what is downloaded.
type Meter = remote.Meter

// Begin is [Cache.Connect] for a run, whose downloads go through its session. If no remote is named, they are
// from the one that the store last took a result from. With neither, it returns nil. The caller calls [Cache.End].
func (c *Cache) Begin(ctx context.Context, session *store.Session, failed func(error)) *remote.Remote {
	from := c.Connect(ctx, failed)
	last := remote.URL(c.Store.LastRemote())
	switch {
	case from != nil || last == "":
	case c.URL() == remote.Off:
		from = remote.New(remote.Off)
	default:
		from = remote.New(last)
		from.Failed = failed
	}
	c.DownloadFrom(ctx, from, session)
	return from
}

// DownloadFrom makes [Cache.Ensure] use one remote, or none, and one session, until [Cache.End].
func (c *Cache) DownloadFrom(ctx context.Context, from *remote.Remote, session *store.Session) {
	ctx, cancel := context.WithCancel(ctx)
	c.downloads = &downloads{cancel: cancel}
	if from != nil {
		c.downloads.fetcher = from.Fetcher(ctx, session)
	}
}

// End stops the downloads that no one waits for.
func (c *Cache) End() {
	c.downloads.cancel()
	c.downloads.prefetching.Wait()
}
