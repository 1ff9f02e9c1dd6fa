package graph

import (
	"path"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/schemas"
)

// An axis may take its points from a job's output, which is its feed. Until that is known, or if it has no rows, the axis has
// one stand-in for a point. So the stages below still have their axes, and their faults are found before anything runs.

// A Feed is read as a table, or else for its list of files.
type Feed struct {
	Source
	Table bool
}

// A Product is a feed as the store has it.
type Product struct {
	content.Item
	// Files are those in a folder, or else the one file, named "".
	Files []StoredFile
}

// A StoredFile can be read at Path.
type StoredFile struct {
	content.Item
	Path string
}

// Name is JOB:PORT, for a source that is a job's output.
func (s Source) Name() string { return s.Job.Name + ":" + s.Job.Outputs[s.Output].Port }

// A standIn says why a coordinate is no real point.
type standIn int

const (
	pending standIn = iota + 1
	empty
)

func standInFor(axis string, why standIn, feed *Job) []*coordinate {
	return []*coordinate{{Label: ref.Label{Axis: axis}, value: node.Unknown, standIn: why, feed: feed}}
}

func (p point) has(why standIn) bool {
	return slices.ContainsFunc(p, func(c *coordinate) bool { return c.standIn == why })
}

func (p point) feeds() (feeds []*Job) {
	for _, c := range p {
		if c.feed != nil && !slices.Contains(feeds, c.feed) {
			feeds = append(feeds, c.feed)
		}
	}
	return feeds
}

// isSelector tells what an axis reads from a stage from what it reads from the user's files.
func isSelector(n *node.Node) bool {
	return n != nil && n.Shape == node.Scalar && !n.IsNull() && !source.IsPath(n.Text) && !isExclusion(n)
}

// fedAxis is {table: SELECTOR} or {files: SELECTOR}. It returns nil after adding a problem.
func (s *scope) fedAxis(axis string, form, selector *node.Node) []*coordinate {
	sweeps, _, ok := s.resolve(selector)
	if !ok {
		return nil
	}
	rows := sweeps[0].rows
	switch {
	case sweeps[0].unknown:
		return standInFor(axis, pending, nil)
	case len(rows[0].point) > 0:
		s.Add(selector.Pos, "an axis takes its points from one job, and %s has the axis %s; name a point, as in %[1]s/%[2]s=VALUE, "+
			"or stack them all with table.concat", selector, rows[0].point[0].Axis)
		return nil
	case len(rows[0].sources) == 1 && rows[0].sources[0].absent:
		return standInFor(axis, empty, nil)
	case len(rows[0].sources) != 1 || rows[0].sources[0].Job == nil || rows[0].sources[0].File != nil ||
		rows[0].sources[0].Member != "":
		s.Add(selector.Pos, "an axis takes its points from a path, or from one output of a stage, and %s is neither; "+
			"if it is given a path, pass that as a param, or import it in a stage", selector)
		return nil
	}
	feed := rows[0].sources[0]
	s.graph.Feeds = append(s.graph.Feeds, Feed{feed, form.Get("table") != nil})
	product, known := s.products[feed.Name()]
	if !known {
		return standInFor(axis, pending, feed.Job)
	}
	before := s.Count()
	var points []node.Pair
	if form.Get("table") != nil {
		points = s.rowsOf(form, feed.Name(), s.tableOf(feed.Name(), product))
	} else {
		points = s.filesOf(feed, product, selector.Pos)
	}
	if s.Count() > before {
		return nil
	}
	if len(points) == 0 {
		return standInFor(axis, empty, feed.Job)
	}
	coordinates := s.label(axis, points)
	for _, c := range coordinates {
		c.feed = feed.Job
	}
	return coordinates
}

// tableOf leaves out the columns that no variable could hold, such as pixels.
func (s *scope) tableOf(name string, product Product) func() (*schemas.Reader, error) {
	open := func(drop []string) (*schemas.Reader, error) {
		//nolint:forbidigo // the planner has just hashed these files
		return schemas.Open(xslices.Map(product.Files, func(file StoredFile) schemas.Source {
			shown := name + " " + path.Join(product.Name, file.Name)
			return schemas.Source{Path: file.Path, Name: shown, Place: file.Name, AsText: true, Drop: drop}
		})...)
	}
	return func() (*schemas.Reader, error) {
		reader, err := open(nil)
		if err != nil {
			return nil, err
		}
		bulky := xslices.Filter(reader.Shape().Columns(), func(c schemas.Column) bool {
			return c.Type() == "binary" || c.Type() != "null" && schemas.Holds[[]float64](c)
		})
		return open(xslices.Map(bulky, func(c schemas.Column) string { return c.Name }))
	}
}

// filesOf gives each file of a feed a path, JOB:PORT/FILE, that a port can be wired to.
func (s *scope) filesOf(feed Source, product Product, pos node.Pos) []node.Pair {
	files := make([]axisFile, len(product.Files))
	for i, file := range product.Files {
		one := feed
		files[i] = axisFile{place: product.Name, path: feed.Name(), pos: pos}
		if file.Name != "" {
			files[i].place, files[i].path = file.Name, feed.Name()+"/"+file.Name
			file.Name = path.Base(file.Name)
			one.File, one.InParts = &file.Item, false
		}
		s.fedFiles[files[i].path] = &sweep{rows: []row{{sources: []Source{one}}}}
	}
	return s.namePoints(files)
}

// withoutAbsent drops the sources whose jobs do not exist, since an axis has no points. It reports false if that leaves
// nothing at an input which needs something. A command's list may be empty, unless it is read row by row.
func withoutAbsent(inputs []Input, mayBeEmpty func(Input) bool) (_ []Input, ok bool) {
	isAbsent := func(s Source) bool { return s.absent }
	if !slices.ContainsFunc(inputs, func(in Input) bool { return slices.ContainsFunc(in.Sources, isAbsent) }) {
		return inputs, true
	}
	inputs = slices.Clone(inputs)
	for i, in := range inputs {
		inputs[i].Sources = slices.DeleteFunc(slices.Clone(in.Sources), isAbsent)
		if len(in.Sources) > 0 && len(inputs[i].Sources) == 0 && !mayBeEmpty(in) {
			return nil, false
		}
	}
	return inputs, true
}

// pickOpen answers a selector for stages whose points are not known, or that have none. It reports false for any other.
func (g *Graph) pickOpen(r ref.Ref) (jobs []*Job, open bool) {
	if len(g.Feeds) == 0 {
		return nil, false
	}
	covered := xslices.Filter(g.Jobs, func(job *Job) bool { return r.Covers(job.Stage.Name) })
	if len(covered) == 0 {
		return nil, len(r.Fixed) == 0 && slices.ContainsFunc(g.Stages, func(s *Stage) bool { return s.Name == r.Stage })
	}
	jobs = xslices.Filter(covered, func(job *Job) bool {
		return !slices.ContainsFunc(r.Fixed, func(fixed ref.Label) bool {
			at := slices.IndexFunc(job.Labels, func(l ref.Label) bool { return l.Axis == fixed.Axis })
			return at < 0 && !job.Pending || at >= 0 && job.Labels[at].Text != fixed.Text
		})
	})
	return jobs, slices.ContainsFunc(jobs, func(job *Job) bool { return job.Pending })
}
