package cli

import (
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) showPivot(c *cli.Context, metrics *query.Metrics, q query.Query) {
	asked := q.Limit >= 0 || len(q.Columns) > 0
	if q.Limit < 0 && !c.Bool("all") {
		q.Limit = usualPivoted
	}
	views, more := metrics.Pivot(q)
	var bands, omitted []query.TextTable
	var dropped []string
	for _, table := range views {
		table, names := a.withRoomForAMetric(table, q)
		bands, dropped = append(bands, a.bands(table)...), append(dropped, names...)
	}
	room := a.glance(c)
	if q.RunColumns != nil && room < math.MaxInt && len(bands) > 0 { // so that each run has one line
		room = min(room, len(bands[0].Rows)+2)
	}
	if !asked {
		var cut int
		bands, omitted, cut = leading(bands, q.Sort, room)
		more += cut
	}
	for i, band := range bands {
		if i > 0 {
			a.out.Printf("\n")
		}
		if i == 0 || bands[i-1].Title != band.Title {
			a.rule(band.Title)
		}
		a.printView(band)
	}
	a.more(more, "row")
	if len(dropped) > 0 {
		a.remark("The runs also differ in " + strings.Join(xslices.Few(xslices.Unique(dropped), 8), ", ") + "; see --format csv.")
	}
	if names := query.MetricsIn(omitted...); len(names) > 0 {
		a.footnote("Left out to fit: " + terminal.Count(len(names), "metric") + " (" + strings.Join(xslices.Few(names, 6), ", ") + ").")
		a.remark("Pick some with --columns, or see them with: " + a.command("show", append(runsArguments(c), c.Args().First(), "--all")...))
	}
}

func runsArguments(c *cli.Context) []string {
	if !c.IsSet("runs") {
		return nil
	}
	return []string{"--runs", c.String("runs")}
}

// withRoomForAMetric shortens the values of the runs, and leaves out the last of them until one metric fits beside the labels.
func (a *app) withRoomForAMetric(v query.TextTable, q query.Query) (_ query.TextTable, dropped []string) {
	const widest = 24
	runColumns := q.RunColumns
	for _, name := range runColumns {
		at := slices.Index(v.Heads, query.Head{Name: name, Role: query.Label})
		for i := 0; at >= 0 && a.out.Interactive && i < len(v.Rows); i++ {
			v.Rows[i][at] = terminal.Cut(v.Rows[i][at], widest)
		}
	}
	for i := len(runColumns) - 1; i > 0 && !a.out.Fits(gridOf(a.bands(v)[0])); i-- {
		name := runColumns[i]
		needed := name == "vouched" || slices.Contains(slices.Concat(q.Columns, q.Sort), name) || slices.Contains(q.Sort, "-"+name)
		if at := slices.Index(v.Heads, query.Head{Name: name, Role: query.Label}); at >= 0 && !needed {
			v, dropped = v.Pick(slices.Delete(xslices.Indices(len(v.Heads)), at, at+1)), slices.Insert(dropped, 0, name)
		}
	}
	return v, dropped
}

// leading keeps the first band of each section and those that are sorted by, and then the next ones while there is room.
// If the former alone overflow it, they lose their last rows, which cut counts.
func leading(bands []query.TextTable, sort []string, room int) (kept, omitted []query.TextTable, cut int) {
	const margin, leastRows = 2, 20 // a heading and a blank line; what a plain table shows
	keep, leaders := make([]bool, len(bands)), 0
	left := room
	for i, band := range bands {
		sorted := slices.ContainsFunc(query.MetricsIn(band), func(name string) bool {
			return slices.Contains(sort, name) || slices.Contains(sort, "-"+name)
		})
		keep[i] = i == 0 || bands[i-1].Title != band.Title || sorted
		if keep[i] {
			leaders, left = leaders+1, left-len(band.Rows)-margin
		}
	}
	overflows := left < 0
	for i, band := range bands {
		if most := max(room/leaders-margin, leastRows); keep[i] && overflows && len(band.Rows) > most {
			band.Rows, cut = band.Rows[:most], cut+len(band.Rows)-most
		} else if !keep[i] {
			left -= len(band.Rows) + margin
		}
		if keep[i] || left >= 0 {
			kept = append(kept, band)
		} else {
			omitted = append(omitted, band)
		}
	}
	return kept, omitted, cut
}
