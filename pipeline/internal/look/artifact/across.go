package artifact

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// RunAxis labels the parts of an artifact that is taken across runs. No axis of a pipeline can have this name.
const RunAxis = "@run"

// Across resolves SELECTOR[:PORT] in each of some runs, and makes the run one more axis. It leaves out what a run did not
// itself make or confirm, and what is no longer to be had; gaps says which, a phrase for each cause.
func (f Finder) Across(ctx context.Context, text string, runs []*history.Run) (a *Artifact, gaps []string, _ error) {
	typed, err := ref.Parse(text)
	if source.IsPath(text) || err == nil && typed.Run != "" {
		return nil, nil, project.Usagef("--runs takes a stage's output without an @RUN, and not %s", text)
	}
	if err != nil {
		return nil, nil, project.Usage(err)
	}
	const absent, unbuilt, lost = "%s, without that output", "what %s did not build", "what the store no longer has of %s"
	a = &Artifact{cache: f.Cache}
	lacking := map[string][]string{}
	var values []runValues
	for _, run := range runs {
		gap := func(cause string) { lacking[cause] = append(lacking[cause], fmt.Sprint("@", run.ID)) }
		jobs, target, unknown := run.Resolve(typed)
		if unknown != nil {
			gap(absent)
			err = unknown
			continue
		}
		a.Name = target.Selector() + ":" + target.Port
		before := len(a.Parts)
		for _, job := range jobs {
			output, built := job.Output(target.Port)
			switch {
			case !built || run.Inherited(job):
				gap(unbuilt)
			case f.Cache.Ensure(ctx, output.Item) != nil || f.Store.Holds(output.Item) != nil:
				gap(lost)
			default:
				swept := xslices.Filter(job.Labels, func(l ref.Label) bool { return !target.Fixes(l.Axis) })
				labels := slices.Insert(swept, 0, ref.Label{Axis: RunAxis, Text: strconv.Itoa(run.ID), Type: "int64"})
				a.Parts = append(a.Parts, Part{output.Item, job, labels})
			}
		}
		if len(a.Parts) > before {
			values = append(values, f.valuesOf(run, jobs))
		}
	}
	for _, cause := range []string{absent, unbuilt, lost} {
		if ids := xslices.Few(xslices.Unique(lacking[cause]), 8); len(ids) > 0 {
			gaps = append(gaps, fmt.Sprintf(cause, strings.Join(ids, ", ")))
		}
	}
	switch {
	case a.Name == "":
		return nil, nil, project.Usage(err)
	case len(a.Parts) == 0:
		return nil, nil, project.Usagef("there is no %s in those runs: %s", a.Name, strings.Join(gaps, "; "))
	}
	a.Runs = differing(values)
	return a, gaps, ctx.Err()
}
