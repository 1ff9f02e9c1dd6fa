package cache

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// downloads are those of one run or pull.
type downloads struct {
	fetcher     *remote.Fetcher // nil if there is no remote
	cancel      func()
	prefetching sync.WaitGroup
}

func (d *downloads) active() bool { return d != nil && d.fetcher != nil }

// Ensure downloads the files and folders that the store lacks, if there is a remote to try. It goes on past
// those that the remote cannot give, and returns the first, which is damage. What has no remote is left absent.
func (c *Cache) Ensure(ctx context.Context, items ...content.Item) error {
	if c.downloads.active() {
		return fetch(c.downloads.fetcher, items)
	}
	if c.downloads != nil || !slices.ContainsFunc(items, func(item content.Item) bool { return c.Store.Holds(item) != nil }) {
		return nil
	}
	return c.downloadOutsideARun(ctx, items)
}

// Prefetch starts what a later [Cache.Ensure] will wait for. That also meets any error.
func (c *Cache) Prefetch(items []content.Item) {
	if c.downloads.active() && len(items) > 0 {
		c.downloads.prefetching.Go(func() { _ = fetch(c.downloads.fetcher, items) })
	}
}

func fetch(fetcher *remote.Fetcher, items []content.Item) error {
	lost, err := fetcher.All(items)
	if err == nil && lost != nil {
		return lost
	}
	return err
}

// downloadOutsideARun tries the remote that is named, and then the one that the store last took a result from.
func (c *Cache) downloadOutsideARun(ctx context.Context, items []content.Item) error {
	last := remote.URL(c.Store.LastRemote())
	if last == "" || c.URL() == remote.Off {
		return nil
	}
	session, err := c.Store.Begin(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	for _, url := range slices.Compact([]remote.URL{cmp.Or(c.URL(), last), last}) {
		from := c.remotes.get(url)
		err = fetch(from.Fetcher(ctx, session), items)
		if !store.IsDamage(err) {
			return err
		}
		if from.Err() != nil {
			err = fmt.Errorf("%w (%w)", err, from.Err())
		}
	}
	return err
}

// remotes keeps connections for a minute, so that a remote that failed is neither asked for every file nor given up for good.
type remotes struct {
	mu    sync.Mutex
	byURL map[remote.URL]*remote.Remote
	since time.Time
}

func (r *remotes) get(url remote.URL) *remote.Remote {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.since) > time.Minute {
		r.byURL, r.since = map[remote.URL]*remote.Remote{}, time.Now()
	}
	if r.byURL[url] == nil {
		r.byURL[url] = remote.New(url)
	}
	return r.byURL[url]
}
