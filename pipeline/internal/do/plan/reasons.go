package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// NeverRun is the reason for a job that has no earlier result to compare with.
const NeverRun = "never run"

// Reasons explains a decision by comparing the job's key with the one that it last had.
func (p *Planner) Reasons(job *graph.Job) (reasons []string) {
	d := &p.Decisions[job.Index]
	switch {
	case d.State == Fresh:
		return nil
	case d.Err != nil:
		return []string{strings.Join(strings.Fields(d.Err.Error()), " ")}
	case job.Pending:
		return []string{"after " + stagesOf(d.After) + ", which gives its points"}
	case d.Twin:
		return []string{"is the same job as " + d.After[0].Name + ", which runs first"}
	case d.Forced:
		return []string{"forced"}
	case d.State == MustRun && d.Note != "":
		return []string{d.Note}
	}
	last := p.Previous().Job(job.Name)
	if last != nil && !last.Key.IsZero() && last.Key != d.Key.Digest {
		reasons = p.changes(job, last.Key)
	}
	if d.State == Maybe {
		reasons = append(reasons, "after "+stagesOf(d.After))
	}
	if why := p.whyEveryRow(job); why != "" {
		reasons = append(reasons, why)
	}
	if last != nil && last.State == history.Failed && d.State == MustRun {
		reasons = append(reasons, "its last try failed")
	}
	switch {
	case d.State == Restore && (len(reasons) == 0 || d.Note == notLocal):
		return append(reasons, d.Note)
	case len(reasons) > 0:
		return reasons
	case last == nil || last.Key.IsZero():
		return []string{NeverRun}
	}
	return []string{"its last result is not in the store"}
}

func (p *Planner) changes(job *graph.Job, from content.Digest) []string {
	before, _ := p.pipeline.Store.Result(from)
	if before == nil {
		return nil
	}
	return p.ChangesSince(job, before.Lines)
}

// ChangesSince says how a job's key differs from one with these lines.
func (p *Planner) ChangesSince(job *graph.Job, lines string) []string {
	d := &p.Decisions[job.Index]
	notes := d.Sight.Notes()
	change := key.Change{Before: lines, After: d.Key.Lines, Origins: d.Sight.Origins(), Pending: d.State == Maybe}
	change.Note = func(digest content.Digest) []byte {
		if text := notes[digest]; text != nil {
			return text()
		}
		return p.pipeline.Store.Note(digest)
	}
	if change.Pending {
		change.After = key.Of(job, d.Sight).Lines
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
