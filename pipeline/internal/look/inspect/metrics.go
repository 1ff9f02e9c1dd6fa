package inspect

import (
	"math"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/schemas"
)

// Metrics is a table of the contract "metrics", in which no two rows have the same labels and metric.
type Metrics struct {
	Labels []string
	rows   []measure
}

// A measure's sd and paper are NaN where it has none.
type measure struct {
	row       int
	labels    []string
	metric    string
	mark      string
	value     *float64
	sd, paper float64
}

func (m measure) point() string { return strings.Join(m.labels, "\x00") }
func (m measure) id() string    { return m.point() + "\x01" + m.metric }

// mostMetrics is how many rows are read whole to be pivoted or compared.
const mostMetrics = 200_000

// IsMetrics reports whether a table has the columns of the contract.
func IsMetrics(shape *schemas.Table) bool {
	return schemas.ContractOf[schemas.Metric]().Check(shape) == nil
}

// ReadMetrics returns nil for any other table.
func ReadMetrics(reader *schemas.Reader, marks Marks) (*Metrics, error) {
	bulky := func(c schemas.Column) bool { return isList(c) || isBinary(c) }
	if !IsMetrics(reader.Shape()) || reader.Len() > mostMetrics || slices.ContainsFunc(reader.Shape().Columns(), bulky) {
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
	m, seen := &Metrics{Labels: labels.Names()}, map[string]bool{}
	for i := range values {
		row := measure{row: i, metric: names.Canonical(i), value: values[i], sd: orNaN(sds[i]), paper: orNaN(papers[i])}
		row.mark = marks.At(i)
		for _, column := range labels.Columns() {
			row.labels = append(row.labels, column.Canonical(i))
		}
		if seen[row.id()] {
			return nil, nil
		}
		seen[row.id()], m.rows = true, append(m.rows, row)
	}
	return m, nil
}

func orNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}

// Names lists the metrics in order of first appearance.
func (m *Metrics) Names() (names []string) {
	for _, group := range groupBy(m.rows, func(r measure) string { return r.metric }) {
		names = append(names, group[0].metric)
	}
	return names
}

// groupBy keeps the order of first appearance.
func groupBy[E any](all []E, key func(E) string) (groups [][]E) {
	places := map[string]int{}
	for _, each := range all {
		i, known := places[key(each)]
		if !known {
			i, places[key(each)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], each)
	}
	return groups
}

func unique(texts []string) (distinct []string) {
	for _, group := range groupBy(texts, func(text string) string { return text }) {
		distinct = append(distinct, group[0])
	}
	return distinct
}
