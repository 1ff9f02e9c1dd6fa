// Package report writes a run as one HTML file that needs nothing else.
package report

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/compare"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// What a report spends on each of its parts, in bytes, so that it stays small enough to mail.
const (
	// budget is for jobs, results and pictures together; pictures get what the others leave.
	budget        = 8_700_000
	drawingBudget = 1_200_000
	jobBudget     = 3_200_000
	resultBudget  = 700_000
	mostJobs      = 2000
)

// A page is all that the template shows.
type page struct {
	Project string
	Run     *history.Run
	Params  []artifact.Setting
	Stored  int64
	// Fresh says which outputs are not of the run, or are out of date.
	Fresh *artifact.Freshness

	// Vouched names the jobs that were accepted or resumed.
	Vouched []string

	Failures []*job
	Results  []result
	Figures  []figure
	// MoreResults and MoreFigures are left out.
	MoreResults []string
	MoreFigures int
	// Cover has a figure from each of the first stages or studies.
	Cover    []figure
	Changes  *compare.RunDiff
	Graphs   []diagram
	Timeline *timeline
	Stages   []*stage
	Jobs     []*job
	// Omitted counts the jobs that have no panel.
	Omitted int

	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// A result is a table that the run ends in.
type result struct {
	Name, Doc, Link string
	// Earlier says how much of it is not of the run.
	Earlier string
	Views   []query.TextTable
	// More counts the rows that are left out.
	More, MoreColumns int
	// Chart stands beside a long, narrow table of metrics.
	Chart *picture

	reader *schemas.Reader // set if it is to have one
}

type builder struct {
	finder artifact.Finder
	*page
	stages map[string]*stage
	jobs   map[string]*job
	// studies are those with a graph, after "" for the pipeline file.
	studies []string
	spent   int
}

// Write reports on a run. What the store has lost is left out.
func Write(ctx context.Context, to io.Writer, finder artifact.Finder, run *history.Run) error {
	hash := sha256.Sum256([]byte(script))
	p := &page{
		Project: filepath.Base(finder.Dir), Run: run, Fresh: finder.Freshness(ctx, run, run.Jobs),
		Style: template.CSS(style), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	for _, name := range slices.Sorted(maps.Keys(run.Params)) {
		p.Params = append(p.Params, artifact.Setting{Name: name, Value: query.Clip(run.Params[name], 200)})
	}
	for _, job := range run.Jobs {
		if job.Vouched != "" {
			p.Vouched = append(p.Vouched, job.Name+" ("+job.Vouched+")")
		}
	}
	b := &builder{finder: finder, page: p, stages: map[string]*stage{}, jobs: map[string]*job{}}
	b.listJobs(ctx)
	b.addGraphs()
	b.addResults(ctx)
	b.addPictures(ctx)
	b.addChanges(ctx)
	b.addTimeline()
	t, err := template.New("page").Funcs(template.FuncMap{
		"bytes": func(size int64) string { return humanize.Bytes(uint64(size)) },
		"time":  duration, "count": terminal.Count, "few": xslices.Few, "link": b.link, "breakable": breakable,
		"origin": artifact.Origin, "minus": func(a, b int) int { return a - b },
	}).Parse(markup)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return t.Execute(to, p)
}

func duration(seconds float64) string {
	return terminal.Duration(time.Duration(seconds * float64(time.Second)))
}

// breakable cuts a name after each underscore, where a heading may wrap.
func breakable(name string) []string { return strings.SplitAfter(name, "_") }

// link is the address of a job's or a stage's panel, or of a study's graph, or "".
func (b *builder) link(name string) string {
	j, s, study := b.jobs[name], b.stages[name], slices.Index(b.studies, name)
	switch {
	case j != nil:
		return "#" + j.ID
	case s != nil && len(s.Jobs) == 1 && s.Count == 1:
		return "#" + s.Jobs[0].ID
	case s != nil:
		return "#" + s.ID
	case study > 0:
		return fmt.Sprint("#g", study)
	}
	return ""
}

// addResults takes the stages claims and results, and the final metrics. Without metrics, it takes the tables that no job reads.
func (b *builder) addResults(ctx context.Context) {
	const mostTables = 6
	ports := query.FinalMetrics(ctx, b.finder.Cache, b.Run, func(artifact.Port) bool { return true })
	read := map[string]bool{}
	for _, job := range b.Run.Jobs {
		for _, from := range artifact.Recorded(job).From {
			read[from] = true
		}
	}
	noMetrics := len(ports) == 0
	leading := []string{"results", "claims"}
	for _, stage := range slices.Backward(b.Run.Stages) {
		for _, name := range stage.Ports {
			port := artifact.Port{Stage: stage.Name, Port: name}
			if !slices.Contains(ports, port) && (slices.Contains(leading, stage.Name) || noMetrics && !read[stage.Name]) {
				ports = append(ports, port)
			}
		}
	}
	slices.SortStableFunc(ports, func(a, b artifact.Port) int { return slices.Index(leading, b.Stage) - slices.Index(leading, a.Stage) })
	left := resultBudget
	for _, port := range ports {
		found := b.Fresh.Port(b.finder.Cache, port)
		reader := found.QuickTable(ctx)
		if reader != nil && (len(b.Results) == mostTables || left <= 0) {
			b.MoreResults = append(b.MoreResults, port.Name(b.Run))
			continue
		}
		if reader == nil {
			continue
		}
		marks, err := found.RowMarks(ctx)
		if err != nil {
			continue
		}
		r := result{Name: port.Name(b.Run), Link: b.link(port.Stage), Earlier: found.Freshness.Summary()}
		if stage := b.Run.Stage(port.Stage); stage != nil {
			r.Doc = stage.Doc
		}
		metrics, _ := query.ReadMetrics(reader, marks) // an unreadable table is left out
		if metrics.Pivots(query.Query{}) {
			r.Views, r.More = metrics.Pivot(query.Query{Limit: min(max(left/(200*len(metrics.Names())), 10), 1000)})
			// A chart could not mark its points.
			if marks == nil && len(r.Views) == 1 && len(r.Views[0].Heads) <= 8 && len(r.Views[0].Rows) > 3 {
				r.reader = reader
			}
		} else {
			table, err := query.Preview(reader, query.Query{Columns: narrow(reader), Limit: 150, Marks: marks})
			if err == nil {
				r.Views, r.More = []query.TextTable{table}, reader.Len()-len(table.Rows)
				if columns := narrow(reader); columns != nil {
					r.MoreColumns = len(reader.Shape().Names()) - len(columns)
				}
			}
		}
		size := weight(r.Views...)
		left -= size
		b.spent += size
		b.Results = append(b.Results, r)
	}
}

// weight estimates the bytes of tables as HTML.
func weight(views ...query.TextTable) (size int) {
	for _, v := range views {
		size += 70 * len(v.Heads)
		for _, row := range v.Rows {
			for _, cell := range row {
				size += 26 + escaped(cell)
			}
		}
	}
	return size
}

func (b *builder) addChanges(ctx context.Context) {
	ids, _ := b.finder.History.IDs()
	if i := slices.Index(ids, b.Run.ID); i > 0 {
		if before, err := b.finder.Run(strconv.Itoa(ids[i-1])); err == nil {
			b.Changes = compare.Runs(ctx, b.finder.Cache, b.finder.Freshness(ctx, before, before.Jobs), b.Fresh, 0)
		}
	}
}
