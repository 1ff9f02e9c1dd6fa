package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A lending is the store's supplier outside a run, so that whatever reads a borrowed output downloads it.
type lending struct {
	*Project
	named func() remote.URL

	mu    sync.Mutex
	links map[remote.URL]*remote.Remote
	since time.Time
}

func (p *Project) lend() store.Supplier {
	l := &lending{Project: p, named: sync.OnceValue(func() remote.URL { return cmp.Or(p.RemoteChoice, p.fileRemote()) })}
	return l.supply
}

// fileRemote reads only that of the pipeline file, since the verbs that look at old runs work whatever its faults.
func (p *Project) fileRemote() (url remote.URL) {
	if text, err := graph.ReadYAML(p.File); err == nil {
		if given := p.parse(text, &node.Problems{}).Get("remote"); given != nil {
			url, _ = remote.Parse(given.Text, p.Dir)
		}
	}
	return url
}

// supply tries the remote that is named, and then the one that the store last borrowed from.
func (l *lending) supply(ctx context.Context, item content.Item) error {
	lender := remote.URL(l.Store.Lender())
	if lender == "" || l.named() == remote.Off {
		return nil
	}
	if ctx.Done() == nil && l.Interrupt != nil {
		ctx = l.Interrupt
	}
	session, err := l.Store.Begin(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	for _, url := range slices.Compact([]remote.URL{cmp.Or(l.named(), lender), lender}) {
		from := l.link(url)
		if err = from.Fetcher(ctx, session).Fetch(item); !store.IsDamage(err) {
			return err
		} else if from.Err() != nil {
			err = fmt.Errorf("%w (%w)", err, from.Err())
		}
	}
	return err
}

// link lasts a minute, so that a remote that failed is neither asked for every file nor given up for good.
func (l *lending) link(url remote.URL) *remote.Remote {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.since) > time.Minute {
		l.links, l.since = map[remote.URL]*remote.Remote{}, time.Now()
	}
	if l.links[url] == nil {
		l.links[url] = remote.New(url)
	}
	return l.links[url]
}
