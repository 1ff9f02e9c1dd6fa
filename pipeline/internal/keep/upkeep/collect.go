package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// CollectOptions are the choices of one gc.
type CollectOptions struct {
	// Project is nil to tidy a store for its users, without dropping any of their runs.
	Project *project.Project
	Library graph.Library

	DryRun   bool
	KeepRuns int
	MaxSize  int64 // 0 for no limit
	Waiting  func()
}

// A Collection is what gc removed, or would.
type Collection struct {
	Garbage []Garbage // largest first
	Dropped []int     // ids of runs, oldest first
	// Freed is the size of the garbage, and Kept that of the results and objects that stay.
	Freed, Kept int64
	Neighbours  int
	Notes       []string
}

// Garbage is what is freed of one stage or, in brackets, of one sort.
type Garbage struct {
	Name    string
	Results int
	Bytes   int64
}

type collector struct {
	CollectOptions
	Collection
	marker
	stages   map[content.Digest]string // by key
	tries    map[string]bool           // the folders of failed tries and checkpoints that are of use
	starts   map[int64]bool            // of every run that was read
	since    time.Time                 // the start of the oldest recent run
	moved    []string                  // the entries of projects that now have another
	byName   map[string]*Garbage
	garbage  []string
	families map[string][]store.Member
}

// Collect removes what no tag, lock, recent run, live run or other project needs.
func Collect(ctx context.Context, s *store.Store, options CollectOptions) (*Collection, error) {
	c := &collector{
		CollectOptions: options, marker: marker{store: s, kept: newReach(), opened: map[content.Digest]bool{}},
		stages: map[content.Digest]string{}, tries: map[string]bool{}, starts: map[int64]bool{}, byName: map[string]*Garbage{},
	}
	if !s.Exists() {
		return &c.Collection, nil
	}
	current := c.current(ctx)
	if !c.DryRun {
		held, err := s.Lock(ctx, false, c.Waiting)
		if err != nil {
			return nil, err
		}
		defer held.Close()
	}
	activity, err := s.Activity()
	if err == nil {
		err = c.mark(store.Roots{Keys: slices.Concat(current, activity.Keys)})
	}
	err = cmp.Or(ctx.Err(), err, c.err)
	if err != nil {
		return nil, fmt.Errorf("%w\nnothing was removed", err)
	}
	c.Kept = c.kept.bytes
	c.findStoredGarbage(activity)
	c.findFolderGarbage(activity)
	for _, garbage := range c.byName {
		c.Garbage, c.Freed = append(c.Garbage, *garbage), c.Freed+garbage.Bytes
	}
	slices.SortFunc(c.Garbage, func(a, b Garbage) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	slices.Sort(c.Dropped)
	if c.DryRun {
		return &c.Collection, nil
	}
	return &c.Collection, c.sweep(ctx)
}

// current lists the keys that the next run would look up. No record has those of a run that was killed, or filled the disk.
func (c *collector) current(ctx context.Context) (keys []content.Digest) {
	if c.Project == nil {
		return nil
	}
	for _, set := range slices.CompactFunc([][]string{nil, latestSet(c.Project)}, slices.Equal) {
		_, run, err := survey(ctx, c.Project, c.Library, set)
		if err != nil {
			continue // then the records are all that is known
		}
		for _, job := range run.Jobs {
			keys, c.tries[c.Project.Checkpoint(job.Key)] = append(keys, job.Key), !job.State.Done()
		}
	}
	return keys
}

func (c *collector) mark(live store.Roots) (err error) {
	c.Inventory, err = c.store.Inventory()
	if err != nil {
		return err
	}
	c.follow(live).keep()
	var recent []int
	if c.Project != nil {
		recent, err = c.keepOwn()
		if err != nil {
			return err
		}
	}
	if err := c.keepNeighbours(); err != nil {
		return err
	}
	c.keepUnfinished()
	return c.keepRecent(recent)
}

// longestUnfinished is how long the rows of a job that never ended are kept, where the recent runs do not say.
const longestUnfinished = 30 * 24 * time.Hour

// keepUnfinished keeps the batches of jobs that have not ended, as it does checkpoints. Another project's may be of any age.
func (c *collector) keepUnfinished() {
	since := c.since
	if c.Project == nil || c.Neighbours > 0 {
		since = time.Now().Add(-longestUnfinished)
	}
	c.families = c.store.Families()
	for _, members := range c.families {
		for _, member := range members {
			if member.Partial && member.Added.After(since) {
				c.follow(store.Roots{Keys: []content.Digest{member.Key}}).keep()
			}
		}
	}
}

func (c *collector) tally(name string) *Garbage {
	c.byName[name] = cmp.Or(c.byName[name], &Garbage{Name: name})
	return c.byName[name]
}

// findStoredGarbage lists results before objects, so that no crash leaves a result without its outputs.
func (c *collector) findStoredGarbage(activity store.Activity) {
	needed := maps.Clone(c.kept.objects)
	for dir, members := range c.families {
		gone := xslices.Filter(members, func(m store.Member) bool { return !c.kept.results[m.Key] })
		for _, member := range gone {
			c.garbage = append(c.garbage, member.Path)
		}
		if len(gone) == len(members) {
			c.garbage = append(c.garbage, dir)
		}
	}
	for _, key := range sorted(c.Results) {
		if !c.kept.results[key] {
			garbage := c.tally(cmp.Or(c.stages[key], "(in no recorded run)"))
			garbage.Results++
			garbage.Bytes += c.follow(store.Roots{Keys: []content.Digest{key}}).keep() // so that shared bytes count once
			c.garbage = append(c.garbage, c.store.ResultPath(key))
		}
	}
	for digest, stamp := range c.Objects {
		named := c.kept.objects[digest]
		// A live run's failed job has a log that nothing names until the run ends.
		if needed[digest] || !named && activity.Live > 0 {
			continue
		}
		c.garbage = append(c.garbage, c.store.Path(digest))
		if !named {
			c.tally("(of no result)").Bytes += stamp.Size
		}
	}
}

func (c *collector) findFolderGarbage(activity store.Activity) {
	discard := func(name, path string, before time.Time) {
		if size, changed := measure(path); !c.tries[path] && changed.Before(before) {
			c.garbage = append(c.garbage, path)
			c.tally(name).Bytes += size
		}
	}
	const leftovers = "(left by killed runs)"
	never := time.Now().AddDate(100, 0, 0)
	for _, dir := range activity.Dead {
		discard(leftovers, dir, never)
	}
	for _, dir := range entries(c.store.FailedRoot()) {
		if activity.Live == 0 {
			discard("(failed tries)", dir, never)
		}
	}
	drafts := slices.Concat(entries(c.store.Dir), entries(filepath.Join(c.store.Dir, "projects")))
	if c.Project != nil && !c.Project.Running() {
		for _, dir := range entries(c.Project.CheckpointsDir()) {
			discard("(checkpoints)", dir, c.since)
		}
		drafts = slices.Concat(drafts, entries(c.Project.History.Dir), entries(filepath.Dir(c.Project.History.Dir)))
	}
	for _, path := range drafts {
		if strings.HasSuffix(path, ".tmp") {
			discard(leftovers, path, time.Now().Add(-time.Hour))
		}
	}
}

func entries(dir string) (paths []string) {
	list, _ := os.ReadDir(dir) // what cannot be listed stays
	for _, entry := range list {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// measure returns the size of the files below a path, and when the last changed.
func measure(path string) (size int64, changed time.Time) {
	_ = filepath.WalkDir(path, func(at string, _ fs.DirEntry, _ error) error { // what cannot be read counts for nothing
		if info, err := os.Lstat(at); err == nil {
			if !info.IsDir() {
				size += info.Size()
			}
			if info.ModTime().After(changed) {
				changed = info.ModTime()
			}
		}
		return nil
	})
	return size, changed
}

// sweep drops records first, so that none outlives what it names.
func (c *collector) sweep(ctx context.Context) error {
	for _, id := range c.Dropped {
		if err := c.Project.History.Drop(id); err != nil {
			return err
		}
	}
	if len(c.moved) > 0 && c.Project != nil && !c.store.Registered(c.Project.History.Dir) {
		c.moved = nil // until its next run, the old entry is all that keeps others' gc from its results
	}
	for _, path := range slices.Concat(c.moved, c.garbage) {
		if err := cmp.Or(ctx.Err(), disk.RemoveAll(path)); err != nil {
			return err
		}
	}
	return nil
}
