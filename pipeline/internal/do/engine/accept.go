package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/parts"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// An Acceptance is a job whose last outputs now stand for its present key, and why it would otherwise have run.
type Acceptance struct {
	Job     string
	Despite []string
}

// Accept takes the last outputs of the selected jobs as their results: of all that must run or, after an error, of none.
// A [Run] of the same selection then runs nothing, and records it.
func Accept(ctx context.Context, pipeline *project.Pipeline, selectors []string, waiting func()) (accepted []Acceptance, _ error) {
	planner, err := plan.New(pipeline, selectors, false)
	if err != nil {
		return nil, err
	}
	defer planner.Close()
	lock, err := pipeline.Lock(ctx, waiting)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	session, err := pipeline.Store.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer session.End()

	// Each round settles the jobs below those that the last one accepted.
	for before := -1; before < len(accepted); {
		before = len(accepted)
		if err := planner.Plan(ctx); err != nil {
			return nil, err
		}
		for _, job := range pipeline.Jobs {
			if !planner.Needed[job.Index] || planner.Decisions[job.Index].State != plan.MustRun {
				continue
			}
			reasons := planner.Reasons(job)
			if !planner.Named(job) {
				return nil, project.Usagef("%s must run first (%s); run it, or accept it too", job.Name, reasons[0])
			}
			if slices.ContainsFunc(accepted, func(a Acceptance) bool { return a.Job == job.Name }) {
				return nil, fmt.Errorf("the outputs of %s were lost while it was being accepted", job.Name)
			}
			if err := accept(ctx, pipeline, planner, session, job); err != nil {
				return nil, fmt.Errorf("%s cannot be accepted: %w", job.Name, err)
			}
			accepted = append(accepted, Acceptance{job.Name, reasons})
		}
	}
	if len(accepted) == 0 {
		return nil, nil
	}
	return accepted, planner.SaveVouchers()
}

func accept(ctx context.Context, pipeline *project.Pipeline, planner *plan.Planner, session *store.Session, job *graph.Job) error {
	d := &planner.Decisions[job.Index]
	if d.Err != nil {
		return d.Err
	}
	record := planner.Previous().Job(job.Name)
	if record == nil || record.Key.IsZero() {
		return project.Usagef("it has never succeeded under this name; run it")
	}
	last, _ := pipeline.Store.Result(record.Key)
	if last == nil || pipeline.Cache.Ensure(ctx, store.Items(last.Outputs)...) != nil || !pipeline.Store.HoldsAll(last.Outputs) {
		return project.Usagef("its last result is no longer in the store; run it")
	}
	if !slices.Equal(last.Outputs, record.Outputs) {
		return project.Usagef("its last result has been replaced in the store, by --force in another project; run it")
	}
	if !cache.Fits(job, last) {
		return project.Usagef("it now declares other outputs than it last wrote; run it")
	}
	if origin := changedUpstream(d.Sight, record, last); origin != "" {
		return project.Usagef("%s has changed since it ran, so its outputs are of other data; run it", origin)
	}

	planner.Vouch(job, key.Accepted)
	batch, notes := session.NewBatch(), d.Sight.Notes()
	var err error
	for digest, text := range notes {
		err = errors.Join(err, batch.Write(digest, text))
	}
	result := refiled(job, last, d.Key)
	result.Notes = slices.SortedFunc(maps.Keys(notes), func(a, b content.Digest) int { return slices.Compare(a[:], b[:]) })
	result.Notes = append(result.Notes, parts.Notes(pipeline.Store, last)...)
	if err == nil {
		_, err = batch.Commit(ctx, result, true)
	}
	return err
}

// refiled copies a result for another key, with its rows in that key's family.
func refiled(job *graph.Job, r *store.Result, to key.Key) *store.Result {
	copied := *r
	copied.Key, copied.Lines = to.Digest, to.Lines
	if job.Parts == nil {
		copied.Rows = store.Rows{}
	} else if !r.Rows.Family.IsZero() {
		copied.Rows.Family = key.Family(job, to).Digest
	}
	return &copied
}

// changedUpstream names an output of another stage that a job reads now and did not read then, or the reverse.
func changedUpstream(sight key.Sight, record *history.Job, last *store.Result) string {
	type read struct {
		port   string
		digest content.Digest
	}
	then, origins := map[read]int{}, map[read]string{}
	lines := slices.DeleteFunc(key.Parse(last.Lines), func(l key.Line) bool { return l.Sort != "input" })
	for i, line := range lines {
		port, _, _ := strings.Cut(line.Name, " ")
		if len(lines) != len(record.Inputs) { // as in the record of a pull that could not name them all
			return "an input"
		}
		if from := record.Inputs[i].From; !source.IsPath(from) {
			then[read{port, line.Item().Digest}]++
			origins[read{port, line.Item().Digest}] = from
		}
	}
	for _, port := range sight.Ports {
		for _, f := range port.Files {
			if f.Found != nil {
				continue
			}
			if then[read{port.Name, f.Digest}] == 0 {
				return f.Origin
			}
			then[read{port.Name, f.Digest}]--
		}
	}
	for _, line := range lines {
		port, _, _ := strings.Cut(line.Name, " ")
		if was := (read{port, line.Item().Digest}); then[was] > 0 {
			return "its input " + port + ", which had " + origins[was] + ","
		}
	}
	return ""
}
