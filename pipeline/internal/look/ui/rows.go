package ui

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

type selectionKey struct {
	digest      content.Digest
	where, sort string
}

// A selection is a table's rows as a filter and a sort leave them.
type selection struct {
	*table
	// picked is nil for all, as they are stored.
	picked []int
}

func (s *Server) selection(r request) (selection, error) {
	t, err := s.table(r.address())
	where, sort := strings.TrimSpace(r.Get("where")), r.Get("sort")
	if err != nil || where+sort == "" {
		return selection{table: t}, err
	}
	picked, err := s.selections.get(selectionKey{t.digest, where, sort}, func() (rows []int, err error) {
		rows = xslices.Indices(t.reader.Len())
		if where != "" {
			rows, err = s.passing(t, where)
		}
		if err != nil || sort == "" {
			return append([]int{}, rows...), err
		}
		passed, _ := t.labelled().Take(rows) // they are its own
		order, err := query.Order(passed, []string{sort}, t.marks.Take(rows))
		return xslices.Pick(rows, order), err
	})
	return selection{t, picked}, err
}

func (s *Server) passing(t *table, where string) ([]int, error) {
	reader, err := s.readerFor(t, where)
	if err != nil {
		return nil, err
	}
	return query.Passing(s.ctx, reader, where)
}

func (v selection) len() int {
	if v.picked == nil {
		return v.reader.Len()
	}
	return len(v.picked)
}

// at gives the stored row at a position.
func (v selection) at(position int) int {
	if v.picked == nil {
		return position
	}
	return v.picked[position]
}

// source is the quicker reader for a few rows.
func (v selection) source() *schemas.Reader {
	if v.picked == nil {
		return v.reader
	}
	return v.labelled()
}

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Role is label, number, vector or other.
	Role string `json:"role"`
	// Term is how an expression names it.
	Term string `json:"term"`
}

// columns leaves out the picture, and what says how to read that.
func (t *table) columns() []column {
	shape := t.reader.Shape()
	if pictures.Has(shape) {
		shape = shape.Without("image", "dtype")
	}
	return xslices.Map(shape.Columns(), func(c schemas.Column) column {
		role := "label"
		switch {
		case query.IsNumber(c):
			role = "number"
		case schemas.Holds[[]float64](c) && query.IsBulky(c) && c.Name != "landmarks":
			role = "vector"
		case query.IsBulky(c):
			role = "other"
		}
		return column{c.Name, c.Type(), role, term(c.Name)}
	})
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })

func term(name string) string {
	if plainName().MatchString(name) && !slices.Contains(strings.Fields("and or not in true false True False null"), name) {
		return name
	}
	return "`" + name + "`"
}

// A gallery is the table that has some rows' pictures. Its digest makes their addresses immutable.
type gallery struct {
	address
	Digest content.Digest `json:"digest"`
}

type description struct {
	address
	Rows    int      `json:"rows"`
	Total   int      `json:"total"`
	Size    string   `json:"size"`
	Columns []column `json:"columns"`
	OfFiles bool     `json:"ofFiles"`
	Gallery *gallery `json:"gallery"`
	Notes   []string `json:"notes,omitempty"`
}

func (s *Server) describe(r request) (description, error) {
	v, err := s.selection(r)
	if err != nil {
		return description{}, err
	}
	d := description{v.address, v.len(), v.reader.Len(), humanize.Bytes(uint64(v.bytes)), v.columns(), v.files != nil, nil, v.notes}
	if pictured := s.pictured(v.table); pictured != nil {
		d.Gallery = &gallery{pictured.address, pictured.digest}
	}
	return d, nil
}

// pictured is the table itself if it has pictures, or else the nearest above it that has, and has its first id.
func (s *Server) pictured(t *table) *table {
	t.borrowing.Do(func() {
		if t.hasPictures() {
			t.lender = t.address
			return
		}
		run, err := s.run(t.Run)
		if err != nil || !t.reader.Shape().Has("id") || t.reader.Len() == 0 || t.files != nil {
			return
		}
		for _, name := range outputsOf(run, artifact.Above(run, t.jobs[:1])) {
			name, key := t.freeAxes(name)
			other, err := s.table(address{Ref: name, Run: t.Run})
			if err != nil || !pictures.Has(other.reader.Shape()) {
				continue
			}
			if rows, err := other.rowsLike(t.reader, []int{0}, key); err == nil && rows[0] >= 0 {
				t.lender, t.lentBy = other.address, key
				return
			}
		}
	})
	if t.lender == t.address {
		return t
	}
	if t.lender.Ref == "" {
		return nil
	}
	other, _ := s.table(t.lender) // without it there are no pictures
	return other
}

// freeAxes takes from a job's output the axes that vary among a table's rows, and gives the columns by which the two are matched.
func (t *table) freeAxes(output string) (_ string, key []string) {
	job, port, _ := strings.Cut(output, ":")
	key = []string{"id"}
	kept := xslices.Filter(strings.Split(job, "/"), func(step string) bool {
		axis, _, isAxis := strings.Cut(step, "=")
		shared := !slices.ContainsFunc(t.jobs, func(job *history.Job) bool { return !strings.Contains(job.Name+"/", "/"+step+"/") })
		if isAxis && !shared && t.reader.Shape().Has(axis) {
			key = append(key, axis)
			return false
		}
		return true
	})
	return strings.TrimSuffix(strings.Join(kept, "/")+":"+port, ":"), key
}

type row struct {
	Row int `json:"row"`
	// Picture is its row in the gallery, or -1.
	Picture int               `json:"picture"`
	Cells   map[string]string `json:"cells"`
	// Whole has the cells that are rounded or cut, unless only labels were asked for.
	Whole map[string]string `json:"whole,omitempty"`
	// Vectors may be thinned out.
	Vectors map[string][]number `json:"vectors,omitempty"`
	Mark    string              `json:"mark,omitempty"`
}

const mostRows, mostLetters = 500, 20_000

// rows reads only the labels if asked for them alone.
func (s *Server) rows(r request) ([]row, error) {
	v, err := s.selection(r)
	if err != nil {
		return nil, err
	}
	from := min(r.number("from"), v.len())
	stored := xslices.Generate(min(r.number("count"), mostRows, v.len()-from), func(i int) int { return v.at(from + i) })
	const sparkPoints = 96
	return s.read(v.table, v.source(), stored, r.Has("labels"), sparkPoints)
}

func (s *Server) read(t *table, reader *schemas.Reader, stored []int, labelsOnly bool, mostEntries int) ([]row, error) {
	columns := xslices.Filter(t.columns(), func(c column) bool { return !labelsOnly || c.Role == "label" || c.Role == "number" })
	batch, err := take(reader, append([]int{}, stored...), xslices.Map(columns, func(c column) string { return c.Name })...)
	if err != nil {
		return nil, err
	}
	rows := xslices.Map(stored, func(at int) row {
		return row{at, -1, map[string]string{}, map[string]string{}, map[string][]number{}, t.marks.At(at)}
	})
	for k, c := range batch.Columns() {
		cells := query.CellsOf(batch, c)
		for i := range rows {
			rows[i].Cells[c.Name] = cells.Brief(i)
			if scalar := columns[k].Role == "label" || columns[k].Role == "number"; scalar && !labelsOnly && c.Text(i) != cells.Brief(i) {
				rows[i].Whole[c.Name] = query.Clip(c.Text(i), mostLetters)
			}
			if columns[k].Role == "vector" && len(cells.Vectors[i]) > 3 {
				rows[i].Vectors[c.Name] = numbers(thinned(cells.Vectors[i], mostEntries))
			}
		}
	}
	places, err := s.picturesOf(t, reader, stored)
	for i := range places {
		rows[i].Picture = places[i]
	}
	return rows, err
}

func (s *Server) picturesOf(t *table, reader *schemas.Reader, stored []int) ([]int, error) {
	switch pictured := s.pictured(t); {
	case pictured == nil:
		return nil, nil
	case pictured != t:
		return pictured.rowsLike(reader, stored, t.lentBy)
	}
	return xslices.Map(stored, func(row int) int {
		if t.files != nil && !isPicture(t.files[row]) {
			return -1
		}
		return row
	}), nil
}

// thinned keeps the entry of each stretch that is furthest from zero, so that no peak is lost.
func thinned(vector []float64, most int) []float64 {
	if len(vector) <= most {
		return vector
	}
	return xslices.Generate(most, func(i int) float64 {
		stretch := vector[i*len(vector)/most : (i+1)*len(vector)/most]
		return slices.MaxFunc(stretch, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	})
}

// find gives the position of an id or, failing that, of the first that holds the text.
func (s *Server) find(r request) (int, error) {
	v, err := s.selection(r)
	if err != nil {
		return 0, err
	}
	ids, err := take(v.labelled(), v.picked, "id")
	if err != nil {
		return 0, err
	}
	sought, texts := nfc.Of(strings.TrimSpace(r.Get("id"))), xslices.Generate(ids.Len(), ids.Columns()[0].Canonical)
	position := slices.Index(texts, sought)
	if position < 0 {
		position = slices.IndexFunc(texts, func(id string) bool { return strings.Contains(strings.ToLower(id), strings.ToLower(sought)) })
	}
	if position < 0 {
		return 0, fmt.Errorf("no id among these rows holds %q", sought)
	}
	return position, nil
}
