package ui

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/compare"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/view"
	"github.com/fovea-dag/fovea/schemas"
)

type pastRun struct {
	history.Header
	Headlines []string `json:"headlines"`
	Why       string   `json:"why"`
}

// history lists the runs, newest first: if brief, only their ids and tags. A damaged record is left to fsck.
func (s *Server) history(r request) ([]pastRun, error) {
	ids, err := s.project.History.IDs()
	headlines, runs := query.Headlines{From: s.project.NewCache()}, []pastRun{}
	var before history.Header
	for _, id := range ids {
		if r.Has("brief") {
			header, _ := s.project.History.Header(id)
			runs = append(runs, pastRun{Header: history.Header{ID: id, Tag: header.Tag}})
		} else if run, err := s.run(id); err == nil {
			runs = append(runs, pastRun{run.Header, headlines.Of(r.ctx, run), compare.Why(run, before)})
			before = run.Header
		}
	}
	slices.Reverse(runs)
	return runs, err
}

// across is what show reads with --runs.
func (s *Server) across(r request) (a *artifact.Artifact, reader *schemas.Reader, q query.Query, gaps []string, _ error) {
	finder := s.finder()
	runs, err := finder.History.Select(cmp.Or(r.Get("runs"), "all"), func(error) {})
	if err == nil {
		a, gaps, err = finder.Across(r.ctx, r.Get("ref"), runs)
	}
	var contents artifact.Contents
	if err == nil {
		contents, err = a.Open(r.ctx, 0, artifact.OpenTable)
	}
	q = query.Query{Limit: -1, Where: r.Get("where")}
	if err == nil {
		reader, q, err = q.Narrow(r.ctx, a, contents.Reader, 0)
	}
	return a, reader, q, gaps, err
}

type experiment struct {
	// Ref and Curves are what was chosen if none was named.
	Ref    string            `json:"ref"`
	Curves string            `json:"curves"`
	Tables []query.TextTable `json:"tables"`
	More   int               `json:"more"`
	Gaps   []string          `json:"gaps,omitempty"`
}

func (s *Server) experiment(r request) (e experiment, _ error) {
	latest, err := s.run(0)
	if err != nil {
		return e, err
	}
	e.Ref, e.Curves = r.Get("ref"), s.likelyCurves(r.ctx, latest)
	if e.Ref == "" {
		e.Ref = query.MainMetrics(r.ctx, s.project.NewCache(), latest).Name(latest)
	}
	if e.Ref == ":" {
		return experiment{Curves: e.Curves}, nil
	}
	r.Set("ref", e.Ref)
	_, reader, q, gaps, err := s.across(r)
	if err != nil {
		return e, err
	}
	const mostShown = 1000
	e.Gaps, q.Limit, q.Sort = gaps, mostShown, r.Values["sort"]
	metrics, _ := query.ReadMetrics(reader, nil) // what is unreadable fails below
	if metrics.Pivots(q) {
		e.Tables, e.More = metrics.Pivot(q)
		return e, nil
	}
	q, err = q.Resolve(reader)
	if err != nil {
		return e, err
	}
	preview, err := query.Preview(reader, q)
	e.Tables, e.More = []query.TextTable{preview}, reader.Len()-len(preview.Rows)
	return e, err
}

// likelyCurves names the last small table that counts steps, or "".
func (s *Server) likelyCurves(ctx context.Context, run *history.Run) string {
	const mostBytes = 1 << 20
	for _, job := range slices.Backward(firstOfEachStage(run.Jobs)) {
		for _, output := range xslices.Filter(job.Outputs, func(o store.Output) bool { return o.Size < mostBytes }) {
			reader := artifact.Output(s.project.NewCache(), output.Port, job).QuickTable(ctx)
			if reader != nil && slices.ContainsFunc(view.Steps, reader.Shape().Has) {
				return artifact.Port{Stage: job.Stage, Port: output.Port}.Name(run)
			}
		}
	}
	return ""
}

// curves is the picture of show --runs --png.
func (s *Server) curves(r request) (reply, error) {
	a, reader, q, _, err := s.across(r)
	if err != nil {
		return reply{}, err
	}
	picture, err := view.Draw(reader, q, "", len(a.Parts[0].Labels))
	var file bytes.Buffer
	if err == nil {
		err = picture.WritePNG(&file, 200)
	}
	return reply{media: "image/png", body: bytes.NewReader(file.Bytes())}, err
}
