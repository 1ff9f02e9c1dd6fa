package query

import (
	"context"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
)

// Headlines sums up runs by their final metrics. It keeps what it has learnt of one run for the next.
type Headlines struct {
	// From should have no remote, or a list of runs would download.
	From *cache.Cache
	// last is where the metrics of the run before were.
	last artifact.Port
}

// Of gives a run's first few metrics, each with its value or, if it has several, their range.
// A value without labels, such as an accuracy over all classes, stands for all of its metric.
func (h *Headlines) Of(ctx context.Context, run *history.Run) (texts []string) {
	const most = 3
	metrics := h.read(ctx, run)
	if metrics == nil {
		return nil
	}
	groups := xslices.GroupBy(metrics.Rows, func(r Measure) string { return r.Metric })
	for _, rows := range groups[:min(len(groups), most)] {
		if overall := xslices.Filter(rows, func(r Measure) bool { return strings.Join(r.Labels, "") == "" }); overall != nil {
			rows = overall
		}
		values := xslices.Filter(xslices.Map(rows, func(r Measure) float64 { return OrNaN(r.Value) }), Finite)
		if len(values) > 0 {
			ends := xslices.Unique([]string{Significant(slices.Min(values), 4), Significant(slices.Max(values), 4)})
			texts = append(texts, rows[0].Metric+" "+strings.Join(ends, " to "))
		}
	}
	return texts
}

func (h *Headlines) read(ctx context.Context, run *history.Run) *Metrics {
	if run.Stage(h.last.Stage) == nil {
		h.last = MainMetrics(ctx, h.From, run)
	}
	jobs := xslices.Filter(run.Jobs, func(job *history.Job) bool { return job.Stage == h.last.Stage && !run.Inherited(job) })
	if len(jobs) == 0 {
		return nil
	}
	return MetricsOf(ctx, artifact.Output(h.From, h.last.Port, jobs...))
}

// MainMetrics is the stage results if that is among a run's final metrics, and otherwise the last of them, or zero.
func MainMetrics(ctx context.Context, from *cache.Cache, run *history.Run) (main artifact.Port) {
	for i, port := range FinalMetrics(ctx, from, run, func(artifact.Port) bool { return true }) {
		if i == 0 || port.Stage == "results" {
			main = port
		}
	}
	return main
}
