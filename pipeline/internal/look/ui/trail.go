package ui

import (
	"context"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

// A detail is all that there is of one row.
type detail struct {
	address
	row
	Columns []column `json:"columns"`
	// ID is what the other stages know it by.
	ID      string   `json:"id,omitempty"`
	Gallery *gallery `json:"gallery"`
	// Own is set unless the picture is another table's.
	Own   bool   `json:"own"`
	Image *image `json:"image"`
	// File is its name, if it is one, and Text the start of that.
	File string `json:"file,omitempty"`
	Text string `json:"text,omitempty"`
	// Fault is why its picture or file cannot be shown.
	Fault string `json:"fault,omitempty"`
}

type image struct {
	Height    int      `json:"height"`
	Width     int      `json:"width"`
	Channels  int      `json:"channels"`
	Dtype     string   `json:"dtype"`
	Scale     scale    `json:"scale"`
	Landmarks []number `json:"landmarks,omitempty"`
}

// row takes an id or a position in a selection. For an id that a table of ids lacks it gives row -1,
// and for any other that is not there nil.
func (s *Server) row(r request) (*detail, error) {
	v, err := s.selection(r)
	if err != nil {
		return nil, err
	}
	stored := []int{-1}
	if r.Has("id") && v.reader.Shape().Has("id") {
		stored, err = v.rowsOf([]string{r.Get("id")}, []string{"id"})
	} else if !r.Has("id") && r.number("at") < v.len() {
		stored[0] = v.at(r.number("at"))
	}
	if err == nil && stored[0] < 0 && r.Has("id") && v.reader.Shape().Has("id") && v.files == nil {
		return &detail{row: row{Row: -1}}, nil
	}
	if err != nil || stored[0] < 0 {
		return nil, err
	}
	const mostEntries = 4096
	rows, err := s.read(v.table, v.reader, stored, false, mostEntries)
	if err != nil {
		return nil, err
	}
	d := &detail{address: v.address, row: rows[0], Columns: v.columns()}
	if ids, err := take(v.reader, stored, "id"); err == nil {
		d.ID = ids.Columns()[0].Canonical(0)
	}
	if v.files != nil {
		err = s.addFile(d, v.files[stored[0]])
	}
	if pictured := s.pictured(v.table); d.Picture >= 0 && err == nil {
		d.Gallery, d.Own = &gallery{pictured.address, pictured.digest}, pictured == v.table
		if artifact.Ext(d.File) != ".svg" && (d.Own || !r.Has("id")) {
			d.Image, err = s.imageOf(r.ctx, pictured, d.Picture)
		}
	}
	if err != nil {
		d.Fault = err.Error()
	}
	return d, nil
}

func (s *Server) addFile(d *detail, file artifact.File) (err error) {
	d.File = file.Place()
	if isPicture(file) || file.Size > artifact.Small {
		return nil
	}
	file.Path, err = s.locate(file)
	if err != nil {
		return err
	}
	text, err := file.Text()
	d.Text = query.Clip(string(text), mostLetters)
	return err
}

func (s *Server) imageOf(ctx context.Context, t *table, row int) (*image, error) {
	m, err := s.whole(ctx, t, row)
	if err != nil {
		return nil, err
	}
	facts := &image{m.Height, m.Width, m.Channels, raster.Dtypes[m.Depth], scaleOf(m), nil}
	if p, _ := s.stored(t, row); p.Header.Format == "jpeg" { // it has just been read
		facts.Scale = plainScale
	}
	if marked, err := take(t.reader, []int{row}, "landmarks"); err == nil {
		if xy, err := schemas.ValuesOrZero[[]float64](marked.Columns()[0]); err == nil {
			facts.Landmarks = numbers(xy[0])
		}
	}
	return facts, nil
}

// A trail is where else a row may be: the sources and outputs above a table and below it, in the pipeline's order.
type trail struct {
	Refs []string `json:"refs"`
	// More counts those that are left out, which are the furthest.
	More int `json:"more"`
}

// trail follows one job of each stage: that of the row, or the first that reads from it or is read by it.
func (s *Server) trail(r request) (trail, error) {
	t, err := s.table(r.address())
	if err != nil {
		return trail{}, err
	}
	run, err := s.run(t.Run)
	if err != nil {
		return trail{}, err
	}
	own, err := t.jobOf(r.number("row"))
	if err != nil {
		return trail{}, err
	}
	const mostEachWay = 24
	above, below := firstOfEachStage(artifact.Above(run, own)), firstOfEachStage(below(run, own))
	path := trail{More: max(0, len(above)-mostEachWay) + max(0, len(below)-mostEachWay)}
	near := slices.Concat(above[:min(len(above), mostEachWay)], below[:min(len(below), mostEachWay)])
	jobs := xslices.Filter(run.Jobs, func(job *history.Job) bool { return slices.Contains(near, job) })
	for _, job := range jobs {
		for _, in := range job.Inputs {
			if source.IsPath(in.From) && slices.Contains(above, job) && (in.Mode == content.Folder || isPicture(namedFile(in.From))) {
				path.Refs = append(path.Refs, in.From)
			}
		}
	}
	path.Refs = xslices.Unique(append(path.Refs, outputsOf(run, jobs)...))
	return path, nil
}

func namedFile(name string) artifact.File { return artifact.File{Item: content.Item{Name: name}} }

// jobOf finds the job of a sweep that a row comes from, by its axes.
func (t *table) jobOf(row int) ([]*history.Job, error) {
	labels, err := take(t.reader, []int{row}, t.light()...)
	if err != nil {
		return nil, err
	}
	differs := func(l ref.Label) bool {
		have, err := labels.Column(l.Axis)
		return err == nil && have.Text(0) != ref.Columns([]ref.Label{l}).Columns()[0].Text(0)
	}
	at := slices.IndexFunc(t.jobs, func(job *history.Job) bool { return !slices.ContainsFunc(job.Labels, differs) })
	return t.jobs[max(at, 0):][:1], nil
}

// below lists the jobs that read from some, at any remove.
func below(run *history.Run, jobs []*history.Job) (readers []*history.Job) {
	reached := map[string]bool{}
	for _, job := range jobs {
		reached[job.Name] = true
	}
	reads := func(in history.Input) bool {
		name, _, _ := strings.Cut(in.From, ":")
		return reached[name]
	}
	for _, job := range run.Jobs {
		if slices.ContainsFunc(job.Inputs, reads) {
			reached[job.Name], readers = true, append(readers, job)
		}
	}
	return readers
}

func firstOfEachStage(jobs []*history.Job) []*history.Job {
	groups := xslices.GroupBy(jobs, func(job *history.Job) string { return job.Stage })
	return xslices.Map(groups, func(group []*history.Job) *history.Job { return group[0] })
}

// outputsOf names those of the first job of each stage, the default one first.
func outputsOf(run *history.Run, jobs []*history.Job) (names []string) {
	for _, job := range firstOfEachStage(jobs) {
		stage, start := run.Stage(job.Stage), len(names)
		for _, output := range job.Outputs {
			at := len(names)
			if stage != nil && output.Port == stage.Default {
				at = start
			}
			name := job.Name
			if len(job.Outputs) > 1 {
				name += ":" + output.Port
			}
			names = slices.Insert(names, at, name)
		}
	}
	return names
}
