package ui

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/kept"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/compare"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

// An edit is the lines by which a kept file differs, as diff -u gives them.
type edit struct {
	Name  string   `json:"name"`
	Lines []string `json:"lines"`
}

type runDiff struct {
	Params  []string            `json:"params"`
	Sources []string            `json:"sources"`
	Edits   []edit              `json:"edits"`
	Jobs    []compare.JobChange `json:"jobs"`
	Tally   string              `json:"tally"`
	Metrics []query.TextTable   `json:"metrics"`
	// Outputs are those that both runs have, with other bytes.
	Outputs []string `json:"outputs"`
}

func (s *Server) diff(r request) (runDiff, error) {
	runs, err := xslices.TryMap([]int{r.number("against"), r.number("run")}, s.run)
	if err != nil {
		return runDiff{}, err
	}
	before, after := runs[0], runs[1]
	found := compare.Runs(r.ctx, s.project.NewCache(), &artifact.Freshness{Run: before}, &artifact.Freshness{Run: after}, 0)
	d := runDiff{Params: found.Params, Sources: xslices.Few(found.Sources, 20), Jobs: found.Jobs, Tally: found.Tally()}
	for _, metrics := range found.Metrics {
		const mostMetrics = 100
		for _, table := range metrics.Largest(mostMetrics) {
			table.Title = strings.TrimSpace(metrics.Title + " " + table.Title + ": " + metrics.Tally())
			if len(metrics.Rows) > mostMetrics {
				table.Title += fmt.Sprintf("; the %d that moved most", mostMetrics)
			}
			d.Metrics = append(d.Metrics, table)
		}
	}
	for _, job := range after.Jobs {
		was := before.Job(job.Name)
		for i := 0; was != nil && i < len(job.Outputs); i++ {
			if old, had := was.Output(job.Outputs[i].Port); had && old.Digest != job.Outputs[i].Digest {
				d.Outputs = append(d.Outputs, artifact.Port{Stage: job.Stage, Port: old.Port}.Name(after))
			}
		}
	}
	d.Outputs, d.Edits = xslices.Unique(d.Outputs), s.edits(before, after)
	return d, nil
}

func (s *Server) edits(before, after *history.Run) (edits []edit) {
	const mostFiles, mostLines, mostBytes = 12, 80, 1 << 20
	old, now := s.keptFiles(before), s.keptFiles(after)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		was, is := old[name], now[name]
		if was.Digest.IsZero() || was.Digest == is.Digest || max(was.Size, is.Size) > mostBytes || len(edits) == mostFiles {
			continue
		}
		text := func(item content.Item) []byte {
			text, _ := artifact.File{Item: item, Path: s.project.Store.Path(item.Digest)}.Text() // what is lost has no lines to show
			return text
		}
		if a, b := text(was), text(is); a != nil && b != nil {
			edits = append(edits, edit{name, xslices.Few(compare.Lines(a, b), mostLines)})
		}
	}
	return edits
}

// keptFiles leaves out large folders, which are data and no edit.
func (s *Server) keptFiles(run *history.Run) map[string]content.Item {
	files := map[string]content.Item{}
	sources, _ := kept.Sources(s.project.Store, run.Sources)
	for _, each := range xslices.Filter(sources, func(item content.Item) bool { return item.Size <= artifact.Small }) {
		listing, _ := kept.Files(s.project.Store, each)
		for _, file := range listing {
			files[file.Name] = file
		}
	}
	return files
}

// matched is a table in two runs, less the parts that they share.
type matched struct {
	*compare.Matched
	sides [2]*table
}

func (s *Server) match(at address) (*matched, error) {
	m := &matched{}
	addresses := [2]address{{at.Ref, at.Against, at.Run}, at}
	err := parallel.Each(2, []int{0, 1}, func(i int) (err error) {
		m.sides[i], err = s.table(addresses[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.matches.get(at, func() (_ *matched, err error) {
		m.Matched, err = compare.Match(s.ctx, m.sides[0].reader, m.sides[1].reader)
		return m, err
	})
}

// A change has the row before and after, either of which may be absent.
type change struct {
	Sides   [2]*row  `json:"sides"`
	Columns []string `json:"columns"`
	// Where tells the row from others with its id.
	Where string `json:"where,omitempty"`
	// Scales are those of the two pictures, unless they are drawn as they are.
	Scales [2]*scale `json:"scales"`
}

type changes struct {
	Key       []string    `json:"key"`
	Schema    []string    `json:"schema"`
	Galleries [2]*gallery `json:"galleries"`
	Added     int         `json:"added"`
	Removed   int         `json:"removed"`
	Changes   []change    `json:"changes"`
	// Next is where to go on from, among Of.
	Next int `json:"next"`
	Of   int `json:"of"`
}

const changesAtOnce = 24

// changes gives the next few rows of a kind: changed, added or removed. It may find none before its time is up.
func (s *Server) changes(r request) (c changes, _ error) {
	m, err := s.match(r.address())
	if err != nil {
		return c, err
	}
	c = changes{Key: m.Key, Schema: m.Schema, Added: len(m.Added), Removed: len(m.Removed), Next: r.number("from"), Of: len(m.Pairs)}
	var pairs [][2]int
	if side := slices.Index([]string{"removed", "added"}, r.Get("kind")); side >= 0 {
		rows := [][]int{m.Removed, m.Added}[side]
		for c.Of = len(rows); c.Next < c.Of && len(pairs) < changesAtOnce; c.Next++ {
			pair := [2]int{-1, -1}
			pair[side] = rows[c.Next]
			pairs, c.Changes = append(pairs, pair), append(c.Changes, change{})
		}
	} else {
		pairs, err = c.search(m)
	}
	for side := 0; err == nil && side < 2; side++ {
		err = s.fill(r.ctx, &c, m.sides[side], side, pairs)
	}
	return c, err
}

// search compares ever larger runs of pairs, since the first may all differ, or none for a long way.
func (c *changes) search(m *matched) (found [][2]int, _ error) {
	const patience, mostBytes = 300 * time.Millisecond, 16 << 20
	rowBytes := int(m.sides[1].bytes) / max(1, m.sides[1].reader.Len())
	most := max(1, mostBytes/max(1, rowBytes))
	if t := m.sides[1]; pictures.Has(t.reader.Shape()) {
		most = min(most, 8*t.blockRows())
	}
	for start, step := time.Now(), changesAtOnce; c.Next < c.Of && len(found) < changesAtOnce && time.Since(start) < patience; step *= 4 {
		step = min(step, most)
		pairs := m.Pairs[c.Next:min(c.Next+step, c.Of)]
		differing, err := m.Differing(pairs)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(pairs) && len(found) < changesAtOnce; i++ {
			c.Next++
			if differing[i] != nil {
				found, c.Changes = append(found, pairs[i]), append(c.Changes, change{Columns: differing[i]})
			}
		}
	}
	return found, nil
}

// fill reads one side of each change.
func (s *Server) fill(ctx context.Context, c *changes, t *table, side int, pairs [][2]int) error {
	if pictured := s.pictured(t); pictured != nil {
		c.Galleries[side] = &gallery{pictured.address, pictured.digest}
	}
	present := xslices.Where(pairs, func(pair [2]int) bool { return pair[side] >= 0 })
	const sparkPoints = 96
	rows, err := s.read(t, t.reader, xslices.Map(present, func(i int) int { return pairs[i][side] }), false, sparkPoints)
	axes := xslices.Filter(c.Key, func(name string) bool { return name != "id" })
	for k := 0; err == nil && k < len(rows); k++ {
		if labels, err := take(t.reader, []int{rows[k].Row}, axes...); err == nil && len(axes) > 0 {
			clauses := xslices.Map(labels.Columns(), func(c schemas.Column) string { return equals(c, 0) })
			c.Changes[present[k]].Where = strings.Join(xslices.Filter(clauses, func(text string) bool { return text != "" }), " and ")
		}
		c.Changes[present[k]].Sides[side] = &rows[k]
		if p, err := s.stored(t, rows[k].Row); err == nil && p.Samples != nil && scaleOf(*p.Samples) != plainScale {
			c.Changes[present[k]].Scales[side] = new(scaleOf(*p.Samples))
		}
	}
	return cmp.Or(err, ctx.Err())
}
