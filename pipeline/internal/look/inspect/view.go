package inspect

import (
	"slices"

	"github.com/fovea-dag/fovea/schemas"
)

// A View is a table as text, for a terminal or a page. The text is not yet escaped for either.
type View struct {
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
func (v View) Marked(row int) bool {
	i := slices.Index(v.Heads, markHead)
	return i >= 0 && v.Rows[row][i] != ""
}

// Preview spells the rows that a query picks. Unless columns are named, those that an image's cell repeats are left out.
func Preview(reader *schemas.Reader, q Query) (v View, err error) {
	names := q.Columns
	if q.Columns = nil; len(names) == 0 {
		names = reader.Shape().Names()
		if hasImages(reader.Shape()) {
			names = reader.Shape().Without(imageShape...).Names()
		}
	}
	if q.Marks != nil {
		v.Heads = []Head{markHead}
	}
	for _, name := range names {
		column, err := reader.Shape().Column(name)
		if err != nil {
			return v, err
		}
		if v.Heads = append(v.Heads, Head{name, ShortType(column.Type()), Textual}); isNumber(column) {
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
			c := cellsOf(batch, column)
			for i := range rows {
				rows[i] = append(rows[i], c.brief(i))
			}
		}
		v.Rows = append(v.Rows, rows...)
	}
	return v, nil
}

// Pick keeps some columns, and the rows that have something beside labels in them.
func (v View) Pick(columns []int) View {
	picked := View{Title: v.Title}
	for _, i := range columns {
		picked.Heads = append(picked.Heads, v.Heads[i])
	}
	for _, row := range v.Rows {
		if slices.ContainsFunc(columns, func(i int) bool { return !v.Heads[i].Role.Names() && row[i] != "" }) {
			picked.Rows = append(picked.Rows, pick(row, columns))
		}
	}
	return picked
}

// trimmed leaves out the columns that are empty.
func (v View) trimmed() View {
	var used []int
	for i := range v.Heads {
		if slices.ContainsFunc(v.Rows, func(row []string) bool { return row[i] != "" }) {
			used = append(used, i)
		}
	}
	return v.Pick(used)
}

// withoutEmptyMarks leaves out the column of marks if no row has one.
func (v View) withoutEmptyMarks() View {
	at := slices.Index(v.Heads, markHead)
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

func pick[E any](all []E, at []int) []E {
	picked := make([]E, len(at))
	for i, j := range at {
		picked[i] = all[j]
	}
	return picked
}
