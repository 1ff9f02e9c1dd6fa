package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A MetricDiff is the metrics whose values differ between two tables.
type MetricDiff struct {
	View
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

// Largest keeps at most n rows, those that moved by the largest share, in their order, with a view for each study.
func (d MetricDiff) Largest(n int) (views []View) {
	order := make([]int, len(d.Rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(d.shares[j], d.shares[i]) })
	rows := pick(d.Rows, slices.Sorted(slices.Values(order[:d.Shown(n)])))
	if d.Heads[0].Name != "study" && len(rows) > 0 {
		return []View{View{Heads: d.Heads, Rows: rows}.withoutEmptyMarks()}
	}
	for _, study := range groupBy(rows, func(row []string) string { return row[0] }) {
		v := View{Title: study[0][0], Heads: d.Heads[1:]}
		for _, row := range study {
			v.Rows = append(v.Rows, row[1:])
		}
		views = append(views, v.withoutEmptyMarks())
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

// DiffMetrics matches rows by their labels and metric. Either table may be nil.
func DiffMetrics(before, after *Metrics, tolerance float64) (d MetricDiff) {
	before, after = cmp.Or(before, &Metrics{}), cmp.Or(after, &Metrics{})
	labels := unique(slices.Concat(after.Labels, before.Labels))
	for _, name := range append(slices.Clone(labels), "metric") {
		d.Heads = append(d.Heads, Head{Name: name, Role: Label})
	}
	d.Heads = append(d.Heads, markHead)
	for _, name := range []string{"before", "after", "change", "%"} {
		d.Heads = append(d.Heads, Head{Name: name, Role: Numeric})
	}
	old := map[string]measure{}
	for _, r := range before.under(labels) {
		old[r.id()] = r
	}
	for _, r := range after.under(labels) {
		d.add(r, old[r.id()], r, tolerance)
		delete(old, r.id())
	}
	for _, r := range before.under(labels) {
		if _, gone := old[r.id()]; gone {
			d.add(r, r, measure{}, tolerance)
		}
	}
	return d
}

// add compares the two values of the metric that r names. One that the later run did not measure is never called the same.
func (d *MetricDiff) add(r, was, is measure, tolerance float64) {
	x, y := orNaN(was.value), orNaN(is.value)
	same := (was.value == nil) == (is.value == nil) && distance(x, y) <= tolerance
	if same && is.mark == "" {
		d.Same++
		return
	}
	share := math.Abs(y-x) / max(math.Abs(x), math.Abs(y))
	if !finite(y - x) {
		share = math.Inf(1)
	}
	mark, cells := is.mark, []string{significant(x, 4), "", "", ""}
	if !same {
		cells = movement(was.value, is.value)
	}
	if is.mark != "" {
		d.earlier++
		share = -1
	} else if was.mark != "" {
		mark = "before: " + was.mark
	}
	d.Rows = append(d.Rows, slices.Concat(r.labels, []string{r.metric, mark}, cells))
	d.shares = append(d.shares, share)
}

// under gives the rows other labels, which are empty where the table lacks them.
func (m *Metrics) under(labels []string) []measure {
	rows := slices.Clone(m.rows)
	for i := range rows {
		rows[i].labels = make([]string, len(labels))
		for j, name := range m.Labels {
			rows[i].labels[slices.Index(labels, name)] = m.rows[i].labels[j]
		}
	}
	return rows
}

// movement is before, after, the change and its share, with digits enough to show the change.
func movement(was, is *float64) []string {
	switch {
	case was == nil:
		return []string{"", significant(*is, 4), "new", ""}
	case is == nil:
		return []string{significant(*was, 4), "", "gone", ""}
	}
	digits := 4
	for digits < 17 && significant(*was, digits) == significant(*is, digits) {
		digits++
	}
	signed := func(x float64, digits int) string {
		if x > 0 && finite(x) {
			return "+" + significant(x, digits)
		}
		return significant(x, digits)
	}
	share := ""
	if percent := 100 * (*is - *was) / math.Abs(*was); finite(percent) {
		share = signed(percent, 2) + "%"
	}
	return []string{significant(*was, digits), significant(*is, digits), signed(*is-*was, 3), share}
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
