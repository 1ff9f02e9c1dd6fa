package cache

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// Stored is the quick half of [Cache.Lookup], which several goroutines may call at once: the store's own
// result, if all its outputs are there. Any other miss than a plain one is an error.
func (c *Cache) Stored(key content.Digest) (*store.Result, error) {
	return c.Store.Hit(key)
}

// A Query asks for the result of a job that has none in [Cache.Stored].
type Query struct {
	Job *graph.Job
	Key content.Digest
	// Wanted is set if the outputs must be local by the end of a run.
	Wanted bool
	// Next yields the keys that may be asked for next. It is used only if the answer is slow to come.
	Next iter.Seq[content.Digest]
}

// An Answer without a Result is a miss, which Problem may explain.
type Answer struct {
	Result *store.Result
	// Absent is set if the outputs are wanted, and are not local.
	Absent  bool
	Problem string
}

type takenResult struct {
	*store.Result
	recorded bool // in the store, without its outputs
}

// Lookup looks among the remote's results that the store has a record of, and then in the remote.
func (c *Cache) Lookup(q Query) Answer {
	result := c.Store.RemoteResult(q.Key)
	recorded := result != nil
	if !recorded && c.lookups != nil {
		var err error
		result, err = c.ask(q)
		if store.IsDamage(err) {
			return Answer{Problem: err.Error()}
		}
	}
	if result == nil {
		return Answer{}
	}
	if !Fits(q.Job, result) {
		return Answer{Problem: "the remote's result has other outputs than the job declares"}
	}
	absent := q.Wanted && !c.Store.HoldsAll(result.Outputs)
	lost := c.lost(result)
	switch {
	case absent && c.URL() == remote.Off, lost != nil && lost.How == remote.Unreachable: // of which there has been a warning
		return Answer{}
	case lost != nil:
		return Answer{Problem: lost.Error()}
	}
	c.taken[q.Key] = &takenResult{result, recorded}
	return Answer{Result: result, Absent: absent}
}

// ask sends the next questions before it waits, so that they do not each wait for their own answer.
func (c *Cache) ask(q Query) (*store.Result, error) {
	answer := c.lookups.Ask(q.Key)
	for key := range q.Next {
		if known, _ := c.Store.Result(key); known == nil {
			c.lookups.Ask(key)
		}
	}
	return answer()
}

// lost says why one of a result's outputs could not be downloaded, if so.
func (c *Cache) lost(result *store.Result) *remote.LostError {
	if !c.downloads.active() {
		return nil
	}
	for _, output := range result.Outputs {
		lost := c.downloads.fetcher.Lost(output.Item)
		if lost != nil && c.Store.Holds(output.Item) != nil {
			return lost
		}
	}
	return nil
}

// Fits reports whether a job could have made a result.
func Fits(job *graph.Job, result *store.Result) bool {
	names := map[string]bool{}
	return slices.EqualFunc(job.Outputs, result.Outputs, func(declared graph.Output, made store.Output) bool {
		if names[made.Name] || made.Port != declared.Port {
			return false
		}
		names[made.Name] = true
		if job.Command == nil {
			return !strings.Contains(made.Name, "/") && (declared.Contract == nil || declared.InParts == (made.Mode == content.Folder))
		}
		return made.Name == declared.Name() && (declared.Folder || declared.InParts) == (made.Mode == content.Folder)
	})
}

// Save puts the results that a run has taken from the remote into the store, so that they are hits without it.
func (c *Cache) Save() error {
	if !c.downloads.active() {
		return nil
	}
	var results []*store.Result
	for key, taken := range c.taken {
		whole := c.Store.HoldsAll(taken.Outputs)
		if whole {
			delete(c.taken, key)
		}
		if whole || !taken.recorded && c.lost(taken.Result) == nil {
			results, taken.recorded = append(results, taken.Result), true
		}
	}
	return c.downloads.fetcher.Keep(results)
}

// SaveLocked stores the remote's results for the jobs of a lock that the store lacks. With them, a later run has nothing to do.
func (c *Cache) SaveLocked(ctx context.Context, from *remote.Remote, jobs []lock.Job) error {
	lookups := from.Lookups(ctx)
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job lock.Job) bool {
		own, _ := c.Store.Hit(job.Key)
		return own != nil
	})
	for _, job := range jobs {
		lookups.Ask(job.Key) // all at once
	}
	for _, job := range jobs {
		result, _ := lookups.Ask(job.Key)()
		if result != nil && slices.Equal(result.Outputs, job.Outputs) {
			c.taken[job.Key] = &takenResult{Result: result}
		}
	}
	return c.Save()
}
