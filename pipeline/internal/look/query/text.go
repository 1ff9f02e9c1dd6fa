package query

import (
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/look/lists"
	"github.com/fovea-dag/fovea/schemas"
)

// A TextTable is a table as text, for a terminal or a page. The text is not yet escaped for either.
type TextTable struct {
	Title string
	Heads []Head
	Rows  [][]string
}

// A Head describes a column of a view.
type Head struct {
	Name, Type string
	Role       Role
}

// A Role says how a column is set.
type Role string

// The roles. A Spread or a Paper belongs to the Numeric before it.
const (
	Textual Role = "text"
	Label   Role = "label"
	Numeric Role = "number"
	Spread  Role = "spread"
	Paper   Role = "paper"
	// A Mark is empty but in the rows that are not of the run.
	Mark Role = "mark"
)

// Names reports a column that says which row it is, and holds no result.
func (r Role) Names() bool { return r == Label || r == Mark }

// Marked reports a row that is not of the run.
func (v TextTable) Marked(row int) bool {
	i := slices.Index(v.Heads, MarkHead)
	return i >= 0 && v.Rows[row][i] != ""
}

// Preview spells the rows that a query picks. Unless columns are named, those that an image's cell repeats are left out.
func Preview(reader *schemas.Reader, q Query) (v TextTable, err error) {
	names := q.Columns
	if q.Columns = nil; len(names) == 0 {
		names = reader.Shape().Names()
		if HasImages(reader.Shape()) {
			names = reader.Shape().Without(ImageShape...).Names()
		}
	}
	if q.Marks != nil {
		v.Heads = []Head{MarkHead}
	}
	for _, name := range names {
		column, err := reader.Shape().Column(name)
		if err != nil {
			return v, err
		}
		if v.Heads = append(v.Heads, Head{name, ShortType(column.Type()), Textual}); IsNumber(column) {
			v.Heads[len(v.Heads)-1].Role = Numeric
		}
	}
	if q.Marks != nil {
		names = slices.Concat([]string{markColumn}, names)
	}
	for batch, err := range markedRows(reader, q) {
		if err != nil {
			return v, err
		}
		rows := make([][]string, batch.Len())
		for _, name := range names {
			column, _ := batch.Column(name) // the shape had it
			c := CellsOf(batch, column)
			for i := range rows {
				rows[i] = append(rows[i], c.Brief(i))
			}
		}
		v.Rows = append(v.Rows, rows...)
	}
	return v, nil
}

// Pick keeps some columns, and the rows that have something beside labels in them.
func (v TextTable) Pick(columns []int) TextTable {
	picked := TextTable{Title: v.Title}
	for _, i := range columns {
		picked.Heads = append(picked.Heads, v.Heads[i])
	}
	for _, row := range v.Rows {
		if slices.ContainsFunc(columns, func(i int) bool { return !v.Heads[i].Role.Names() && row[i] != "" }) {
			picked.Rows = append(picked.Rows, lists.Pick(row, columns))
		}
	}
	return picked
}

// Trimmed leaves out the columns that are empty.
func (v TextTable) Trimmed() TextTable {
	var used []int
	for i := range v.Heads {
		if slices.ContainsFunc(v.Rows, func(row []string) bool { return row[i] != "" }) {
			used = append(used, i)
		}
	}
	return v.Pick(used)
}

// WithoutEmptyMarks leaves out the column of marks if no row has one.
func (v TextTable) WithoutEmptyMarks() TextTable {
	at := slices.Index(v.Heads, MarkHead)
	if slices.ContainsFunc(v.Rows, func(row []string) bool { return row[at] != "" }) {
		return v
	}
	var others []int
	for i := range v.Heads {
		if i != at {
			others = append(others, i)
		}
	}
	return v.Pick(others)
}

// MarkHead is the heading of the marks in a view.
var MarkHead = Head{Name: "note", Role: Mark}
