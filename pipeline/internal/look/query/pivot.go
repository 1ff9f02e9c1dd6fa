package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// Pivots reports whether the query can be put to the pivoted table: it names no column, or a metric
// and perhaps labels, and there are labels that more than one metric share, or a single metric.
func (m *Metrics) Pivots(q Query) bool {
	if m == nil || len(m.Labels) == 0 || len(m.Rows) == 0 {
		return false
	}
	names := m.Names()
	asked := xslices.Map(slices.Concat(q.Columns, q.Sort), func(typed string) string {
		name, _ := direction(typed, slices.Concat(names, m.Labels))
		return name
	})
	labels := xslices.Filter(asked, func(name string) bool { return !slices.Contains(names, name) })
	isOther := func(name string) bool { return !slices.Contains(m.Labels, name) }
	if len(labels) > 0 && (len(labels) == len(asked) || slices.ContainsFunc(labels, isOther)) {
		return false
	}
	const mostColumns = 200
	return len(names) == 1 || len(names) <= mostColumns && len(xslices.GroupBy(m.Rows, Measure.point)) < len(m.Rows)
}

// Pivot gives each combination of labels a row and each metric a column, with sd and paper beside it.
// Each study gets tables of its own, as do metrics that few rows share; those that one row has alone are listed.
// more counts the rows beyond the limit.
func (m *Metrics) Pivot(q Query) (views []TextTable, more int) {
	q.Columns = m.among(q.Columns)
	points, more := m.points(q)
	skip := 0
	if len(m.Labels) > 1 && m.Labels[0] == "study" {
		skip = 1
	}
	for _, section := range xslices.GroupBy(points, func(point []Measure) string { return strings.Join(point[0].Labels[:skip], "") }) {
		title := strings.Join(section[0][0].Labels[:skip], "")
		lone := m.labelled(title, skip)
		lone.Heads = append(lone.Heads, metricHead)
		for _, names := range blocks(section, q.Columns) {
			if q.RunColumns != nil && len(q.Columns) == 0 { // of which a screen may have room for only the first
				sorted := func(name string) bool { return slices.Contains(q.Sort, name) || slices.Contains(q.Sort, "-"+name) }
				names = xslices.Unique(append(xslices.Filter(names, sorted), names...))
			}
			held := xslices.Filter(section, func(point []Measure) bool {
				return slices.ContainsFunc(point, func(r Measure) bool { return slices.Contains(names, r.Metric) })
			})
			if len(held) > 1 || len(q.Columns) > 0 {
				views = append(views, block(m.labelled(title, skip), held, names, skip))
				continue
			}
			for _, name := range names {
				cells := formatMeasures([]Measure{find(held[0], name)})[0]
				lone.Rows = append(lone.Rows, slices.Concat(held[0][0].Labels[skip:], []string{held[0][0].Mark, name}, cells))
			}
		}
		if len(lone.Rows) > 0 {
			views = append(views, lone.withMetric("value").Trimmed())
		}
	}
	return views, more
}

// among keeps the names that are of metrics.
func (m *Metrics) among(asked []string) []string {
	names := m.Names()
	return xslices.Filter(asked, func(name string) bool { return slices.Contains(names, name) })
}

// points groups the measures by their labels, and sorts and picks them by metric.
func (m *Metrics) points(q Query) (_ [][]Measure, more int) {
	names, points := m.Names(), xslices.GroupBy(m.Rows, Measure.point)
	for _, typed := range slices.Backward(q.Sort) {
		name, down := direction(typed, slices.Concat(names, m.Labels))
		if !slices.Contains(names, name) {
			label, _ := m.labels.Column(name) // the query was checked
			order := label.Order(down)
			slices.SortStableFunc(points, func(a, b []Measure) int { return order(a[0].row, b[0].row) })
			continue
		}
		slices.SortStableFunc(points, func(a, b []Measure) int {
			x, y := OrNaN(find(a, name).Value), OrNaN(find(b, name).Value)
			if down || math.IsNaN(x) || math.IsNaN(y) { // NaN is the least, and must come last
				return cmp.Compare(y, x)
			}
			return cmp.Compare(x, y)
		})
	}
	if len(q.Sort) > 0 {
		slices.SortStableFunc(points, func(a, b []Measure) int { return currentFirst(a[0].Mark, b[0].Mark) })
	}
	if len(q.Columns) > 0 {
		for i := range points {
			points[i] = slices.DeleteFunc(points[i], func(r Measure) bool { return !slices.Contains(q.Columns, r.Metric) })
		}
		points = slices.DeleteFunc(points, func(point []Measure) bool { return len(point) == 0 })
	}
	if q.Limit >= 0 && len(points) > q.Limit {
		points, more = points[:q.Limit], len(points)-q.Limit
	}
	return points, more
}

// Resolve checks a query against a table. One that names metrics and not columns becomes one that picks the stored
// rows behind the pivoted table, in its order.
func (q Query) Resolve(reader *schemas.Reader) (Query, error) {
	unknown := q.Check(reader.Shape())
	if unknown == nil {
		return q, nil
	}
	m, _ := ReadMetrics(reader, q.Marks) // of an unreadable table, the columns are all that is known
	if m == nil {
		return q, unknown
	}
	metrics, columns := m.Names(), reader.Shape().Names()
	var metric, column string
	for i, name := range slices.Concat(q.Sort, q.Columns) {
		if i < len(q.Sort) {
			name, _ = direction(name, slices.Concat(metrics, columns))
		}
		switch {
		case slices.Contains(metrics, name):
			metric = name
		case slices.Contains(m.Labels, name):
		case slices.Contains(columns, name):
			column = name
		default:
			return q, fmt.Errorf("there is no column or metric %q%s", name, suggest.HintOrList(name, slices.Concat(columns, metrics)))
		}
	}
	if metric == "" {
		return q, unknown
	}
	if column != "" {
		return q, fmt.Errorf("%q is a metric and %q is a column; give --sort and --columns either metrics or columns", metric, column)
	}
	q.Columns = m.among(q.Columns)
	points, _ := m.points(q)
	rows := xslices.Map(slices.Concat(points...), func(r Measure) int { return r.row })
	return Query{Limit: len(rows), Marks: q.Marks, RunColumns: q.RunColumns, rows: rows}, nil
}

func find(point []Measure, metric string) Measure {
	for _, r := range point {
		if r.Metric == metric {
			return r
		}
	}
	return Measure{sd: math.NaN(), paper: math.NaN()}
}

// blocks puts metrics together that are measured at mostly the same points, so that no text table is mostly empty.
func blocks(points [][]Measure, asked []string) (names [][]string) {
	if len(asked) > 0 {
		return [][]string{asked}
	}
	metrics := xslices.GroupBy(slices.Concat(points...), func(r Measure) string { return r.Metric })
	var covered []map[string]bool
	for _, rows := range metrics {
		i := slices.IndexFunc(covered, func(block map[string]bool) bool {
			shared := 0
			for _, r := range rows {
				if block[r.point()] {
					shared++
				}
			}
			return 5*shared >= 2*(len(block)+len(rows)-shared) && (len(rows) > 1) == (len(block) > 1)
		})
		if i < 0 {
			i = len(names)
			covered, names = append(covered, map[string]bool{}), append(names, nil)
		}
		for _, r := range rows {
			covered[i][r.point()] = true
		}
		names[i] = append(names[i], rows[0].Metric)
	}
	return names
}

func (m *Metrics) labelled(title string, skip int) TextTable {
	return TextTable{Title: title, Heads: append(Heads(Label, m.Labels[skip:]...), MarkHead)}
}

var metricHead = Head{Name: "metric", Role: Label}

func (v TextTable) withMetric(name string) TextTable {
	v.Heads = append(v.Heads, Head{Name: name, Role: Numeric}, Head{Role: Spread}, Head{Name: "paper", Role: Paper})
	return v
}

func block(v TextTable, points [][]Measure, metrics []string, skip int) TextTable {
	for _, point := range points {
		v.Rows = append(v.Rows, slices.Concat(point[0].Labels[skip:], []string{point[0].Mark}))
		exact := map[string]float64{}
		for _, r := range point {
			exact[r.Metric] = OrNaN(r.Value)
		}
		v.exact = append(v.exact, exact)
	}
	for _, name := range metrics {
		column := xslices.Map(points, func(point []Measure) Measure { return find(point, name) })
		for i, cell := range formatMeasures(column) {
			v.Rows[i] = append(v.Rows[i], cell...)
		}
		v = v.withMetric(name)
	}
	return v.Trimmed()
}

// formatMeasures writes the value, sd and paper of each of one metric's measures.
func formatMeasures(column []Measure) (cells [][]string) {
	values := xslices.Map(column, func(r Measure) float64 { return OrNaN(r.Value) })
	decimals := decimalsFor(values, slices.ContainsFunc(column, func(r Measure) bool { return r.sd > 0 }))
	for _, r := range column {
		cell := make([]string, 3)
		if r.Value != nil {
			cell[0] = fixed(*r.Value, decimals)
		} else if r.Metric != "" {
			cell[0] = "-"
		}
		if r.sd >= 0 && decimals > 0 {
			cell[1] = "±" + strconv.FormatFloat(r.sd, 'f', decimals, 64)
		} else if r.sd >= 0 {
			cell[1] = "±" + Significant(r.sd, 2)
		}
		if !math.IsNaN(r.paper) {
			cell[2] = Number(r.paper)
		}
		cells = append(cells, cell)
	}
	return cells
}

// MetricsIn names the metrics that tables of [Metrics.Pivot] hold.
func MetricsIn(views ...TextTable) (names []string) {
	for _, v := range views {
		listed := slices.Index(v.Heads, metricHead)
		for _, head := range v.Heads {
			if listed < 0 && head.Role == Numeric {
				names = append(names, head.Name)
			}
		}
		for i := 0; listed >= 0 && i < len(v.Rows); i++ {
			names = append(names, v.Rows[i][listed])
		}
	}
	return xslices.Unique(names)
}
