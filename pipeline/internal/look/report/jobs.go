package report

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

type stage struct {
	*graph.Stage
	ID      string
	Jobs    []*job // those that have a panel
	Count   int
	Seconds float64
}

type job struct {
	*history.Job
	ID string
	Of *stage
	// Mark is set if its outputs are not of the run, and Outdated if a run would not leave them as they are.
	Mark, Outdated string
	// Settings and Script are those of its try in this run, or else those of its outputs.
	Settings []artifact.Setting
	Script   string
	// Former has the settings that its outputs were made with, where those of the try differ.
	Former []artifact.Setting
	Reads  []input
	// MoreReads counts the inputs that are not listed.
	MoreReads int
	Made      []*output
	Tail      string
	// Thumb is the first of its pictures.
	Thumb      *picture
	Unpictured bool
}

type input struct{ Port, From, Job string }

type output struct {
	store.Output
	Summary, Text string
	Table         *query.TextTable
	Pictures      []*picture
	// Unpictured is set if there was no room for a figure.
	Unpictured bool
	// Cut is set if the table has more than is shown.
	Cut bool

	reader *schemas.Reader
}

// Point is the job's name without its stage's.
func (j *job) Point() string { return cmp.Or(strings.TrimPrefix(j.Name[len(j.Stage):], "/"), j.Name) }

// listJobs gives panels to failed jobs first, and then to each stage's jobs in turn.
func (b *builder) listJobs(ctx context.Context) {
	turns, counted := map[*history.Job]int{}, map[content.Digest]bool{}
	for _, record := range b.Run.Jobs {
		s := b.stages[record.Stage]
		if s == nil {
			s = &stage{Stage: cmp.Or(b.Run.Stage(record.Stage), &graph.Stage{Name: record.Stage}), ID: fmt.Sprint("s", len(b.Stages))}
			b.stages[record.Stage] = s
			b.Stages = append(b.Stages, s)
		}
		s.Count++
		s.Seconds += record.Seconds
		if record.State != history.Failed {
			turns[record] = s.Count
		}
		for _, output := range record.Outputs {
			if !counted[output.Digest] {
				counted[output.Digest] = true
				b.Stored += output.Size
			}
		}
	}
	chosen := slices.SortedStableFunc(slices.Values(b.Run.Jobs), func(a, b *history.Job) int { return turns[a] - turns[b] })
	chosen = chosen[:min(len(chosen), mostJobs)]
	left := jobBudget
	for i, record := range chosen {
		if ctx.Err() != nil || left < 0 {
			break
		}
		j := &job{Job: record, Of: b.stages[record.Stage], Mark: b.Fresh.Mark(record), Outdated: b.Fresh.Outdated(record)}
		share := left / (len(chosen) - i)
		if record.State == history.Failed && i < mostFailures {
			share = max(share, 20_000)
		}
		left -= b.describe(ctx, j, min(share, 40_000))
		b.jobs[record.Name] = j
	}
	for i, record := range b.Run.Jobs {
		if j := b.jobs[record.Name]; j != nil {
			j.ID = fmt.Sprint("j", i)
			j.Of.Jobs = append(j.Of.Jobs, j)
			b.Jobs = append(b.Jobs, j)
			if record.State == history.Failed && len(b.Failures) < mostFailures {
				b.Failures = append(b.Failures, j)
			}
		}
	}
	b.spent += jobBudget - left + listed*len(b.Jobs)
	b.Omitted = len(b.Run.Jobs) - len(b.Jobs)
}

const (
	mostFailures = 5
	// listed is the bytes that a job takes in the timeline and in the list of its stage.
	listed = 300
)

func escaped(text string) int { return len(template.HTMLEscapeString(text)) }

// describe fills a job's panel with about room bytes, and returns how many it took.
func (b *builder) describe(ctx context.Context, j *job, room int) (size int) {
	size = 800 + 4*len(j.Name) + escaped(j.Error+j.Of.Doc+strings.Join(j.Reasons, ""))
	size += escaped(j.Outdated) + b.addSettings(j, room)
	if j.Mark != "" { // on each heading, and in the list of its stage
		size += (40 + len(j.Mark)) * (4 + len(j.Outputs))
	}
	for _, in := range j.Inputs[:min(len(j.Inputs), room/400+1)] {
		read := input{Port: in.Port, From: in.From}
		if !source.IsPath(in.From) {
			read.Job, _, _ = strings.Cut(in.From, ":")
		}
		j.Reads = append(j.Reads, read)
		size += 50 + len(in.From)
	}
	j.MoreReads = len(j.Inputs) - len(j.Reads)
	j.Tail = b.tail(j.Log, max(room-size, 600)/3)
	if grown := escaped(j.Tail); grown > 2*len(j.Tail) { // it is full of markup
		j.Tail = b.tail(j.Log, len(j.Tail)*len(j.Tail)/grown)
	}
	size += escaped(j.Tail)
	for i, made := range j.Outputs {
		o := &output{Output: made}
		j.Made = append(j.Made, o)
		size += 150 + b.preview(ctx, j, o, (room-size)/(len(j.Outputs)-i))
	}
	return size
}

// addSettings returns how many bytes they take.
func (b *builder) addSettings(j *job, room int) (size int) {
	chip := func(s artifact.Setting) artifact.Setting {
		s.Name, s.Value = cmp.Or(s.Name, s.Sort), query.Clip(s.Value, room/12)
		size += 24 + len(s.Name) + escaped(s.Value)
		return s
	}
	settings := artifact.Settings(b.finder.Store, j.Job)
	if j.Tried != "" {
		tried := artifact.Tried(b.finder.Store, j.Job)
		for _, s := range settings {
			if !slices.Contains(tried, s) {
				j.Former = append(j.Former, chip(s))
			}
		}
		settings = tried
	}
	for _, s := range settings {
		switch {
		case s.Unset():
		case s.Sort == "script":
			j.Script = query.Clip(s.Value, room/6)
			size += escaped(j.Script)
		default:
			j.Settings = append(j.Settings, chip(s))
		}
	}
	return size
}

// tail is the end of a log.
func (b *builder) tail(log content.Item, room int) string {
	text, cut, _ := terminal.EndOfLog(b.finder.Store.Path(log.Digest), int64(room)) // a lost one is left out
	if cut > 0 {
		return "… " + humanize.Bytes(uint64(cut)) + " before this; see fovea logs\n" + text
	}
	return text
}

func (b *builder) excerpt(item content.Item, room int) string {
	file, err := os.Open(b.finder.Store.Path(item.Digest))
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, int64(room))) // a part is better than none
	return terminal.LogText(text)
}

// narrow names the first columns of a wide table, and otherwise none.
func narrow(reader *schemas.Reader) []string {
	const most = 24
	if names := reader.Shape().Names(); len(names) > most {
		return names[:most]
	}
	return nil
}

func (b *builder) preview(ctx context.Context, j *job, o *output, room int) (size int) {
	found := artifact.Output(b.finder.Cache, o.Port, j.Job)
	o.reader = found.QuickTable(ctx)
	if o.reader != nil {
		o.Summary = terminal.Count(o.reader.Len(), "row") + ", " + terminal.Count(len(o.reader.Shape().Names()), "column")
		table, err := query.Preview(o.reader, query.Query{Columns: narrow(o.reader), Limit: 8})
		for len(table.Rows) > 1 && weight(table) > room {
			table.Rows = table.Rows[:len(table.Rows)-1]
		}
		if err == nil && weight(table) <= room {
			o.Table = &table
			o.Cut = len(table.Rows) < o.reader.Len() || narrow(o.reader) != nil
			return weight(table) + 110 + len(j.Name)
		}
		return 0
	}
	files, err := found.Files(ctx, 0)
	room = min(max(room/2, 200), 2000)
	switch {
	case err != nil:
		o.Summary = "no longer in the store"
	case o.Mode == content.Folder:
		names := xslices.Map(files, func(file artifact.File) string { return terminal.Clean(file.Name) })
		o.Summary, o.Text = terminal.Count(len(files), "file"), query.Clip(strings.Join(xslices.Few(names, 12), "\n"), room)
	case mediaTypes[files[0].Ext()] == "":
		text := b.excerpt(o.Item, room)
		if !strings.Contains(text, `\x00`) && strings.Count(text, "\uFFFD") < 2 {
			o.Text = text
			if o.Size > int64(room) {
				o.Text += "…"
			}
		}
	}
	return escaped(o.Text)
}
