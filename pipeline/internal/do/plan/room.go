package plan

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
)

// NoRoom makes the next decision give a job links, since it has found no room to copy its inputs.
func (p *Planner) NoRoom(job *graph.Job) {
	p.noRoom[job.Name] = true
	delete(p.claims, p.Decisions[job.Index].Key.Digest)
}

// considerLinks gives a job that would run the key under which it gets links, after [Planner.NoRoom].
// It does the same if the store has a result for that key, and there is still no room.
func (p *Planner) considerLinks(ctx context.Context, job *graph.Job) {
	d, noRoom := &p.Decisions[job.Index], p.noRoom[job.Name]
	if job.Command == nil || len(d.Sight.Bulky()) == 0 || !noRoom && execute.RoomFor(d.Sight) <= p.free {
		return
	}
	sight := d.Sight.WithoutRoom()
	linked := key.Of(job, sight)
	result, _ := p.pipeline.Cache.Stored(linked.Digest) // a damaged one is a miss
	hit := result != nil && !d.Forced
	if hit || noRoom {
		d.Sight, d.Key, d.Note = sight, linked, ""
	}
	if hit {
		p.take(ctx, job, result)
	}
}
