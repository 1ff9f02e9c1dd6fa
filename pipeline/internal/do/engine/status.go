package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// A Status is what a run would do about a job, and why.
type Status struct {
	Job     *graph.Job
	State   State
	Reasons []string
	After   []*graph.Job // what a Maybe waits for
}

// Status decides the selected jobs and those they read from. It changes no result and no output.
func (p *Pipeline) Status(ctx context.Context, selectors []string) ([]Status, error) {
	planner, err := p.newPlanner(selectors, false)
	if err != nil {
		return nil, err
	}
	defer planner.supervisor.Close()
	defer p.Sources.Digests.Save()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	planner.ask(ctx, p.RemoteFailed)
	if err := planner.plan(ctx); err != nil {
		return nil, err
	}
	p.Leftovers = p.Output.Leftovers(planner.staying(func(i int) bool { return planner.decisions[i].result != nil }))
	var statuses []Status
	for i, job := range p.Jobs {
		if planner.needed[i] {
			statuses = append(statuses, Status{job, planner.decisions[i].state, planner.reasons(job), planner.decisions[i].after})
		}
	}
	return statuses, nil
}

// NeverRun is the reason for a job that has no earlier result to compare with.
const NeverRun = "never run"

// reasons explains a decision by comparing the job's key with the one that it last had.
func (p *planner) reasons(job *graph.Job) (reasons []string) {
	d := &p.decisions[job.Index]
	switch {
	case d.state == Fresh:
		return nil
	case d.err != nil:
		return []string{strings.Join(strings.Fields(d.err.Error()), " ")}
	case d.twin:
		return []string{"is the same job as " + d.after[0].Name + ", which runs first"}
	case p.forced[job.Index]:
		return []string{"forced"}
	case d.state == MustRun && d.note != "":
		return []string{d.note}
	}
	last := p.previous().Job(job.Name)
	if last != nil && last.State == history.Failed && d.state == MustRun {
		reasons = append(reasons, "its last try failed")
	}
	if last != nil && !last.Key.IsZero() && last.Key != d.key.Digest {
		reasons = append(p.changes(job, last.Key), reasons...)
	}
	switch {
	case d.state == Restore && (len(reasons) == 0 || d.note == InRemote):
		return append(reasons, d.note)
	case d.state == Maybe:
		return append(reasons, "after "+stagesOf(d.after))
	case len(reasons) > 0:
		return reasons
	case last == nil || last.Key.IsZero():
		return []string{NeverRun}
	}
	return []string{"its last result is not in the store"}
}

func (p *planner) changes(job *graph.Job, from content.Digest) []string {
	d := &p.decisions[job.Index]
	before, _ := p.Store.Result(from)
	if before == nil {
		return nil
	}
	notes := d.sight.Notes()
	change := key.Change{Before: before.Lines, After: d.key.Lines, Origins: d.sight.Origins(), Pending: d.state == Maybe}
	change.Note = func(digest content.Digest) []byte {
		if text := notes[digest]; text != nil {
			return text()
		}
		return p.Store.Note(digest)
	}
	if change.Pending {
		change.After = key.Of(job, d.sight).Lines
	}
	return change.Explain()
}

// stagesOf names a job, or else the first few stages of many.
func stagesOf(jobs []*graph.Job) string {
	if !slices.ContainsFunc(jobs, func(job *graph.Job) bool { return job != jobs[0] }) {
		return jobs[0].Name
	}
	var names []string
	for _, job := range jobs {
		if !slices.Contains(names, job.Stage.Name) {
			names = append(names, job.Stage.Name)
		}
	}
	if len(names) > 3 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:2], ", "), len(names)-2)
	}
	return strings.Join(names, ", ")
}
