package query

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/schemas"
)

// Metrics is a table of the contract "metrics", in which no two rows have the same labels and metric.
type Metrics struct {
	Labels []string
	Rows   []Measure

	labels *schemas.Table
}

// A Measure is one row of metrics. Its sd and paper are NaN where it has none.
type Measure struct {
	row       int
	Labels    []string
	Metric    string
	Mark      string
	Value     *float64
	sd, paper float64
}

func (m Measure) point() string { return strings.Join(m.Labels, "\x00") }

// ID tells it from the other rows of its table.
func (m Measure) ID() string { return m.point() + "\x01" + m.Metric }

// mostMetrics is how many rows are read whole to be pivoted or compared.
const mostMetrics = 200_000

// IsMetrics reports whether a table has the columns of the contract.
func IsMetrics(shape *schemas.Table) bool {
	return schemas.ContractOf[schemas.Metric]().Check(shape) == nil
}

// ReadMetrics returns nil for any other table.
func ReadMetrics(reader *schemas.Reader, marks artifact.Marks) (*Metrics, error) {
	if !IsMetrics(reader.Shape()) || reader.Len() > mostMetrics || slices.ContainsFunc(reader.Shape().Columns(), IsBulky) {
		return nil, nil
	}
	table, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	beside := func(name string) []*float64 {
		values, err := schemas.Values[*float64](table, name)
		if err != nil { // absent, or a label after all
			return make([]*float64, table.Len())
		}
		table = table.Without(name)
		return values
	}
	names, _ := table.Column("metric")
	values, sds, papers := beside("value"), beside("sd"), beside("paper")
	labels := table.Without("metric")
	m, seen := &Metrics{Labels: labels.Names(), labels: labels}, map[string]bool{}
	for i := range values {
		row := Measure{row: i, Metric: names.Canonical(i), Mark: marks.At(i), Value: values[i], sd: OrNaN(sds[i]), paper: OrNaN(papers[i])}
		for _, column := range labels.Columns() {
			row.Labels = append(row.Labels, column.Canonical(i))
		}
		if seen[row.ID()] {
			return nil, nil
		}
		seen[row.ID()] = true
		m.Rows = append(m.Rows, row)
	}
	return m, nil
}

// OrNaN reads a null as NaN.
func OrNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}

// Names lists the metrics in order of first appearance.
func (m *Metrics) Names() []string {
	return xslices.Unique(xslices.Map(m.Rows, func(r Measure) string { return r.Metric }))
}

// MetricsOf returns nil for anything but a readable table of them.
func MetricsOf(ctx context.Context, a *artifact.Artifact) *Metrics {
	reader := a.QuickTable(ctx)
	if reader == nil {
		return nil
	}
	marks, err := a.RowMarks(ctx)
	if err != nil {
		return nil
	}
	m, _ := ReadMetrics(reader, marks)
	return m
}

// FinalMetrics lists those tables of metrics, among the ports that count, which do not go into another such table.
// Those inside studies are left out if the pipeline file has any of its own.
func FinalMetrics(ctx context.Context, from *cache.Cache, run *history.Run, counts func(artifact.Port) bool) (final []artifact.Port) {
	absorbed, seen := map[artifact.Port]bool{}, map[artifact.Port]bool{}
	absorbs := map[string]bool{} // by stage
	for _, job := range slices.Backward(run.Jobs) {
		for _, output := range job.Outputs {
			port := artifact.Port{Stage: job.Stage, Port: output.Port}
			if seen[port] {
				continue
			}
			seen[port] = true
			if !counts(port) {
				continue
			}
			stage := run.Stage(job.Stage)
			if absorbed[port] && stage != nil && strings.HasPrefix(stage.Uses, "table.") {
				absorbs[job.Stage] = true
				continue
			}
			reader := artifact.Output(from, output.Port, job).QuickTable(ctx)
			if reader != nil && IsMetrics(reader.Shape()) {
				absorbs[job.Stage] = true
				if !absorbed[port] {
					final = append(final, port)
				}
			}
		}
		for _, in := range job.Inputs {
			name, port, _ := strings.Cut(in.From, ":")
			if absorbs[job.Stage] && run.Job(name) != nil {
				absorbed[artifact.Port{Stage: run.Job(name).Stage, Port: port}] = true
			}
		}
	}
	outer := xslices.Filter(final, func(port artifact.Port) bool { return !strings.Contains(port.Stage, "/") })
	if len(outer) > 0 {
		return outer
	}
	return final
}
