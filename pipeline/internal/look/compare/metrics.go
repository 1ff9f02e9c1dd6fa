package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
)

// A MetricDiff is the metrics whose values differ between two tables.
type MetricDiff struct {
	query.TextTable
	Same int
	// earlier counts the rows whose later value is not of its run.
	earlier int
	// shares has each row's change as a share of the larger value.
	shares []float64
}

// Shown is how many rows [MetricDiff.Largest] keeps. Of those that are not of the later run, a few stand for all.
func (d MetricDiff) Shown(n int) int {
	const mostEarlier = 6
	return min(n, len(d.Rows)-d.earlier+min(d.earlier, mostEarlier))
}

// Largest keeps at most n rows, those that moved by the largest share, in their order, with a table for each study.
func (d MetricDiff) Largest(n int) (views []query.TextTable) {
	order := xslices.Indices(len(d.Rows))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(d.shares[j], d.shares[i]) })
	rows := xslices.Pick(d.Rows, slices.Sorted(slices.Values(order[:d.Shown(n)])))
	if d.Heads[0].Name != "study" && len(rows) > 0 {
		return []query.TextTable{query.TextTable{Heads: d.Heads, Rows: rows}.WithoutEmptyMarks()}
	}
	for _, study := range xslices.GroupBy(rows, func(row []string) string { return row[0] }) {
		v := query.TextTable{Title: study[0][0], Heads: d.Heads[1:]}
		for _, row := range study {
			v.Rows = append(v.Rows, row[1:])
		}
		views = append(views, v.WithoutEmptyMarks())
	}
	return views
}

// Tally counts the metrics.
func (d MetricDiff) Tally() string {
	text := fmt.Sprintf("%d changed, %d the same", len(d.Rows)-d.earlier, d.Same)
	if d.earlier > 0 {
		text += fmt.Sprintf(", %d from an earlier run", d.earlier)
	}
	return text
}

// Metrics matches rows by their labels and metric. Either table may be nil.
func Metrics(before, after *query.Metrics, tolerance float64) (d MetricDiff) {
	before, after = cmp.Or(before, &query.Metrics{}), cmp.Or(after, &query.Metrics{})
	labels := xslices.Unique(slices.Concat(after.Labels, before.Labels))
	d.Heads = append(query.Heads(query.Label, append(slices.Clone(labels), "metric")...), query.MarkHead)
	d.Heads = append(d.Heads, query.Heads(query.Numeric, "before", "after", "change", "%")...)
	old := map[string]query.Measure{}
	was, is := relabel(before, labels), relabel(after, labels)
	for label := range labels {
		pairValues(was, is, label)
	}
	for _, r := range was {
		old[r.ID()] = r
	}
	for _, r := range is {
		d.add(r, old[r.ID()], r, tolerance)
		delete(old, r.ID())
	}
	for _, r := range was {
		if _, gone := old[r.ID()]; gone {
			d.add(r, r, query.Measure{}, tolerance)
		}
	}
	return d
}

// pairValues finds the values of a label that have given way to as many others, as when a swept value is changed, and
// calls each pair "OLD -> NEW" in both tables.
func pairValues(before, after []query.Measure, label int) {
	only := func(in, other []query.Measure) []string {
		shared := map[string]bool{}
		for _, r := range other {
			shared[r.Labels[label]] = true
		}
		values := xslices.Unique(xslices.Map(in, func(r query.Measure) string { return r.Labels[label] }))
		return xslices.Filter(values, func(value string) bool { return !shared[value] })
	}
	gone, come := only(before, after), only(after, before)
	if len(gone) != len(come) || slices.Contains(gone, "") || slices.Contains(come, "") {
		return
	}
	pairs := map[string]string{}
	for i := range gone {
		pair := gone[i] + " -> " + come[i]
		pairs[gone[i]], pairs[come[i]] = pair, pair
	}
	for _, r := range slices.Concat(before, after) {
		r.Labels[label] = cmp.Or(pairs[r.Labels[label]], r.Labels[label])
	}
}

// add compares the two values of the metric that r names. One that the later run did not measure is never called the same.
func (d *MetricDiff) add(r, was, is query.Measure, tolerance float64) {
	x, y := query.OrNaN(was.Value), query.OrNaN(is.Value)
	same := (was.Value == nil) == (is.Value == nil) && distance(x, y) <= tolerance
	if same && is.Mark == "" {
		d.Same++
		return
	}
	share := math.Abs(y-x) / max(math.Abs(x), math.Abs(y))
	if !query.Finite(y - x) {
		share = math.Inf(1)
	}
	mark, cells := is.Mark, []string{query.Significant(x, 4), "", "", ""}
	if !same {
		cells = movement(was.Value, is.Value)
	}
	if is.Mark != "" {
		d.earlier++
		share = -1
	} else if was.Mark != "" {
		mark = "before: " + was.Mark
	}
	d.Rows = append(d.Rows, slices.Concat(r.Labels, []string{r.Metric, mark}, cells))
	d.shares = append(d.shares, share)
}

// relabel gives the rows other labels, which are empty where the table lacks them.
func relabel(m *query.Metrics, labels []string) []query.Measure {
	rows := slices.Clone(m.Rows)
	for i := range rows {
		rows[i].Labels = make([]string, len(labels))
		for j, name := range m.Labels {
			rows[i].Labels[slices.Index(labels, name)] = m.Rows[i].Labels[j]
		}
	}
	return rows
}

// movement is before, after, the change and its share, with digits enough to show the change.
func movement(was, is *float64) []string {
	switch {
	case was == nil:
		return []string{"", query.Significant(*is, 4), "new", ""}
	case is == nil:
		return []string{query.Significant(*was, 4), "", "gone", ""}
	}
	digits := 4
	for digits < 17 && query.Significant(*was, digits) == query.Significant(*is, digits) {
		digits++
	}
	signed := func(x float64, digits int) string {
		if x > 0 && query.Finite(x) {
			return "+" + query.Significant(x, digits)
		}
		return query.Significant(x, digits)
	}
	share := ""
	if percent := 100 * (*is - *was) / math.Abs(*was); query.Finite(percent) {
		share = signed(percent, 2) + "%"
	}
	return []string{query.Significant(*was, digits), query.Significant(*is, digits), signed(*is-*was, 3), share}
}

// distance is 0 between two NaNs, and infinite between one and a number.
func distance(a, b float64) float64 {
	switch {
	case a == b || math.IsNaN(a) && math.IsNaN(b):
		return 0
	case math.IsNaN(a) || math.IsNaN(b):
		return math.Inf(1)
	}
	return math.Abs(a - b)
}
