package dataset

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// A row is what the first pass keeps of one. A job remembers it from run to run, as JSON.
type row struct {
	Digest    []byte `json:"d"`
	Bytes     int    `json:"b"`
	Extension string `json:"e"`
	ID        string `json:"i"`
	Split     string `json:"s"`
	Label     string `json:"l,omitempty"`
	// Marked is set if it has landmarks. For imagefolder, Cells and Landmarks are its part of metadata.csv.
	Marked    bool   `json:"m,omitempty"`
	Cells     string `json:"c,omitempty"`
	Landmarks string `json:"p,omitempty"`
	// Blank names the columns whose cells are empty there.
	Blank []string `json:"n,omitempty"`

	index int
}

// A set is the surveyed table.
type set struct {
	Options
	shape *schemas.Table
	// split and label name columns, or are "".
	split, label string
	rows         []*row
	splits       []split
	// classes are the labels, sorted. If they are text, numbers gives each one's place there.
	classes []string
	numbers map[string]int
	marked  bool
	// extensions counts the images of each format.
	extensions map[string]int
}

type split struct {
	name string
	rows []*row
}

func survey(source Source, o Options) (*set, error) {
	s := &set{Options: o, shape: source.Shape, extensions: map[string]int{}}
	if err := s.chooseColumns(); err != nil {
		return nil, err
	}
	texts, err := source.Survey(s.describe)
	if err != nil {
		return nil, err
	}
	if len(texts) == 0 {
		return nil, errors.New("there are no rows to export")
	}
	labels := map[string]bool{}
	for i, text := range texts {
		r := &row{index: i}
		if err := json.Unmarshal([]byte(text), r); err != nil {
			return nil, err
		}
		s.rows, s.marked, labels[r.Label] = append(s.rows, r), s.marked || r.Marked, true
		s.extensions[r.Extension]++
	}
	delete(labels, "")
	s.classes = slices.Sorted(maps.Keys(labels))
	if label, err := s.shape.Column(s.label); err == nil && label.Type() == "string" && len(s.classes) > 0 {
		s.numbers = map[string]int{}
		for i, class := range s.classes {
			s.numbers[class] = i
		}
	}
	return s, s.group()
}

func (s *set) chooseColumns() (err error) {
	choose := func(usual, name string) string {
		if name == "" || name == usual && !s.shape.Has(name) {
			return ""
		}
		column, missing := s.shape.Column(name)
		if missing != nil {
			err = fmt.Errorf("%s: %w", usual, missing)
		}
		return column.Name
	}
	s.split, s.label = choose("split", s.Split), choose("label", s.Label)
	if s.Format == "imagefolder" && s.shape.Has("file_name") {
		return errors.New("metadata.csv needs the name file_name for itself; rename that column, with table.select")
	}
	return cmp.Or(schemas.ContractOf[schemas.Image]().Check(s.shape), err)
}

func (s *set) describe(batch *schemas.Table) ([]string, error) {
	all, err := pictures.Of(batch)
	if err != nil {
		return nil, err
	}
	cells := func(name string) func(row int) string {
		if column, err := batch.Column(name); err == nil && name != "" {
			return column.Canonical
		}
		return func(int) string { return "" }
	}
	id, split, label, landmarks := cells("id"), cells(s.split), cells(s.label), cells("landmarks")
	rest := batch.Without("image", "dtype", "landmarks")
	texts := make([]string, len(all))
	for i, digest := range rows.Digests(batch) {
		p := all[i]
		r := row{
			Digest: digest[:], Bytes: len(p.File.Bytes), Extension: p.Header.Extension(), Label: label(i),
			ID: cmp.Or(id(i), p.File.Path, hex.EncodeToString(digest[:8])), Split: cmp.Or(split(i), "train"),
			Marked: landmarks(i) != "" && landmarks(i) != "[]",
		}
		switch {
		case p.Fault != nil:
			return nil, &schemas.RowError{Row: i, Err: p.Fault}
		case s.split != "" && split(i) == "":
			return nil, &schemas.RowError{Row: i, Err: fmt.Errorf("its %s is empty; fill it in or leave the row out", s.split)}
		case p.Samples != nil:
			r.Bytes, r.Extension = len(p.Samples.Bytes), ".png"
		}
		if s.Format == "imagefolder" {
			_, r.Cells = csvOf(rest.Slice(i, i+1))
			for _, c := range rest.Columns() {
				if c.Canonical(i) == "" {
					r.Blank = append(r.Blank, c.Name)
				}
			}
			_, r.Landmarks = csvOf(schemas.NewTable(schemas.NewColumn("landmarks", []string{cmp.Or(landmarks(i), "[]")})))
		}
		text, _ := json.Marshal(r) // it holds nothing that JSON cannot
		texts[i] = string(text)
	}
	return texts, nil
}

// mostSplits bounds the files that are open at once.
const mostSplits = 100

// group lists the splits in the order that readers expect: train, validation, test, and then the others.
func (s *set) group() error {
	groups := xslices.GroupBy(s.rows, func(r *row) string { return r.Split })
	if len(groups) > mostSplits {
		return fmt.Errorf("the column %q has %d values, and the limit is %d splits; set split to another", s.split, len(groups), mostSplits)
	}
	rank := func(rows []*row) int {
		return -slices.Index([]string{"test", "validation", "val", "train"}, rows[0].Split)
	}
	slices.SortFunc(groups, func(a, b []*row) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a[0].Split, b[0].Split)) })
	names := names{"all": 1} // which Hugging Face keeps for itself
	for _, rows := range groups {
		s.splits = append(s.splits, split{names.unique(plain(rows[0].Split, "")), rows})
	}
	return nil
}

// withoutImage leaves the columns that are exported beside it.
func (s *set) withoutImage(t *schemas.Table) *schemas.Table {
	if !s.marked {
		t = t.Without("landmarks")
	}
	return t.Without("image", "dtype")
}
