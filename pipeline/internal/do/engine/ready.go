package engine

import (
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
)

// readyJobs has one queue for each demand, so that a job that waits for a GPU holds up no other. No queue is empty.
type readyJobs struct {
	queues []*queue
	turn   int
}

type queue struct {
	demand
	jobs  []*graph.Job
	turns []int
}

func (r *readyJobs) add(job *graph.Job, wants demand) {
	i := slices.IndexFunc(r.queues, func(q *queue) bool { return q.demand == wants })
	if i < 0 {
		i, r.queues = len(r.queues), append(r.queues, &queue{demand: wants})
	}
	r.turn++
	q := r.queues[i]
	q.jobs, q.turns = append(q.jobs, job), append(q.turns, r.turn)
}

// next takes the job that has been ready longest, of those that fit, or returns nil. None overtakes one that waits for cores.
func (r *readyJobs) next(from *pool) (*graph.Job, *allocation) {
	slices.SortFunc(r.queues, func(a, b *queue) int { return a.turns[0] - b.turns[0] })
	for i, q := range r.queues {
		held, lacksCPUs := from.take(q.demand)
		if lacksCPUs {
			break
		}
		if held == nil {
			continue
		}
		job := q.jobs[0]
		q.jobs, q.turns = q.jobs[1:], q.turns[1:]
		if len(q.jobs) == 0 {
			r.queues = slices.Delete(r.queues, i, i+1)
		}
		return job, held
	}
	return nil, nil
}
