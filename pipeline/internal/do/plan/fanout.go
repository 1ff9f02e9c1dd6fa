package plan

import (
	"context"
	"maps"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// mostUnreadable is how often a feed is found damaged before its axis is left without points.
const mostUnreadable = 3

// Plan decides every needed job, as far as can be without running any. If an axis takes its points from a job that has a result,
// the pipeline gets a new graph with those points, and is decided again. They never come from a result that is out of date.
func (p *Planner) Plan(ctx context.Context) error {
	for {
		if err := p.decideAll(ctx); err != nil || !p.CanExpand() {
			return err
		}
		if err := p.expand(ctx); err != nil {
			return err
		}
	}
}

// knownFeeds has the outputs that the axes of needed jobs read, as far as they are decided.
func (p *Planner) knownFeeds() map[string]content.Item {
	known := map[string]content.Item{}
	for _, feed := range p.pipeline.Feeds {
		result := p.Decisions[feed.Job.Index].Result
		if result == nil || !p.feeds[feed.Job.Name] {
			continue
		}
		output, _ := history.Made{Outputs: result.Outputs}.Output(feed.Job.Outputs[feed.Output].Port)
		if p.unreadable[output.Digest] < mostUnreadable {
			known[feed.Name()] = output.Item
		}
	}
	return known
}

// CanExpand reports that the graph was made from other feeds than are now known.
func (p *Planner) CanExpand() bool { return !maps.Equal(p.knownFeeds(), p.expandedFrom) }

func (p *Planner) expand(ctx context.Context) error {
	known, products := p.knownFeeds(), map[string]graph.Product{}
	for name, item := range known {
		isTable := slices.ContainsFunc(p.pipeline.Feeds, func(f graph.Feed) bool { return f.Table && f.Name() == name })
		product, err := p.read(ctx, item, isTable)
		if store.IsDamage(err) { // which makes its job a miss
			p.unreadable[item.Digest]++
			return nil
		}
		if err != nil {
			return err
		}
		products[name] = product
	}
	before := p.pipeline.Graph
	err := p.pipeline.Expand(products)
	if err == nil {
		err = p.choose()
	}
	if err != nil {
		p.pipeline.Graph = before
		return err
	}
	p.expandedFrom = known
	return nil
}

// read hashes only a table, since an axis of files needs no more than their names.
func (p *Planner) read(ctx context.Context, item content.Item, isTable bool) (graph.Product, error) {
	s, product := p.pipeline.Store, graph.Product{Item: item}
	add := func(file content.Item) error {
		if file.Mode == content.Folder {
			return nil
		}
		product.Files = append(product.Files, graph.StoredFile{Item: file, Path: s.Path(file.Digest)})
		return nil
	}
	if err := p.pipeline.Cache.Ensure(ctx, item); err != nil {
		return product, err
	}
	if isTable {
		if err := s.Verify(ctx, item); err != nil {
			return product, err
		}
	}
	if item.Mode == content.Folder {
		err := s.Each(item, add)
		return product, err
	}
	item.Name = ""
	err := add(item)
	return product, err
}
