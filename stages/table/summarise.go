package table

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var summariseKind = stage.Define[summarise]("table.summarise", "Gives statistics of numeric columns for each group of rows. "+
	"Nulls are left out, a NaN makes its group's statistics NaN, and one that has too few values is null.")

type summarise struct {
	Table      stage.In[schemas.Any]  `port:"table" doc:"Any table."`
	Summary    stage.Out[schemas.Any] `port:"summary" doc:"A row for each group, in order of first appearance: the columns of by, then COLUMN_STATISTIC, such as value_mean."`
	By         []string               `param:"by" default:"[]" doc:"The columns whose values make a group; with none, the table is one group."`
	Columns    []string               `param:"columns" default:"[value]" doc:"The numeric columns to summarise."`
	Statistics []string               `param:"statistics" default:"[mean, sd, count]" oneof:"mean sd sem count sum min max median" doc:"What to compute. sd divides by n - 1, and sem is sd / sqrt(n)."`
}

func (s *summarise) Check() error {
	if len(s.Columns) == 0 || len(s.Statistics) == 0 {
		return errors.New("give at least one column and one statistic")
	}
	names := slices.Clone(s.By)
	for _, column := range s.Columns {
		for _, statistic := range s.Statistics {
			names = append(names, column+"_"+statistic)
		}
	}
	return checkNames(names)
}

func (s *summarise) Run(ctx context.Context, job *stage.Job) error {
	t, err := load(ctx, job, &s.Table, slices.Concat(s.By, s.Columns)...)
	if err != nil {
		return err
	}
	members, _ := groups(t, s.By) // load has found the columns
	if len(s.By) == 0 {
		members = [][]int{xslices.Indices(t.Len())}
	}
	firsts := make([]int, len(members))
	for i, rows := range members {
		if len(rows) > 0 {
			firsts[i] = rows[0]
		}
	}
	summary, _ := t.Select(s.By...)
	summary, err = summary.Take(firsts)
	if err != nil {
		return err
	}
	for _, name := range s.Columns {
		samples, err := samplesOf(t, name, members)
		if err != nil {
			return err
		}
		for _, statistic := range s.Statistics {
			summary = summary.With(statisticColumn(name+"_"+statistic, statistic, samples))
		}
	}
	return s.Summary.WriteTable(summary)
}

func samplesOf(t *schemas.Table, name string, members [][]int) ([][]float64, error) {
	values, err := schemas.Values[*float64](t, name)
	if err != nil {
		return nil, err
	}
	samples := make([][]float64, len(members))
	for i, rows := range members {
		for _, row := range rows {
			if values[row] != nil {
				samples[i] = append(samples[i], *values[row])
			}
		}
	}
	return samples, nil
}

func statisticColumn(name, statistic string, samples [][]float64) schemas.Column {
	counts := make([]int, len(samples))
	values := make([]*float64, len(samples))
	for i, sample := range samples {
		counts[i] = len(sample)
		if s := statistics[statistic]; s.of != nil && len(sample) >= s.needs {
			values[i] = new(s.of(sample))
		}
	}
	if statistic == "count" {
		return schemas.NewColumn(name, counts)
	}
	return schemas.NewColumn(name, values)
}

var statistics = map[string]struct {
	needs int
	of    func([]float64) float64
}{
	"sum":    {0, num.Sum},
	"mean":   {1, num.Mean},
	"min":    {1, slices.Min[[]float64]},
	"max":    {1, slices.Max[[]float64]},
	"median": {1, median},
	"sd":     {2, deviation},
	"sem":    {2, func(x []float64) float64 { return deviation(x) / math.Sqrt(float64(len(x))) }},
}

func deviation(sample []float64) float64 {
	mean, squares := num.Mean(sample), 0.0
	for _, x := range sample {
		squares += float64((x - mean) * (x - mean))
	}
	return math.Sqrt(squares / float64(len(sample)-1))
}

func median(sample []float64) float64 {
	sorted, n := slices.Sorted(slices.Values(sample)), len(sample)
	if math.IsNaN(sorted[0]) { // NaN sorts first
		return sorted[0]
	}
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}
