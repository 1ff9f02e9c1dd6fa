package query

import (
	"slices"
	"strconv"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// A TextTable is a table as text, for a terminal or a page. The text is not yet escaped for either.
type TextTable struct {
	Title string
	Heads []Head
	Rows  [][]string
	// exact has, for each row, the numbers behind some cells, by the name of their column. It may be nil.
	exact []map[string]float64
}

// Exact is every digit of a cell that is rounded, or "".
func (v TextTable) Exact(row, column int) string {
	if row >= len(v.exact) || v.Heads[column].Role != Numeric {
		return ""
	}
	x, has := v.exact[row][v.Heads[column].Name]
	if shown, _ := strconv.ParseFloat(v.Rows[row][column], 64); !has || x == shown || !Finite(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// A Head describes a column of a text table.
type Head struct {
	Name, Type string
	Role       Role
}

// Heads describes columns that have one role.
func Heads(role Role, names ...string) []Head {
	return xslices.Map(names, func(name string) Head { return Head{Name: name, Role: role} })
}

// A Role says how a column is aligned and coloured.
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

// Preview formats the rows that a query picks. Unless columns are named, those that an image's cell repeats are left out.
func Preview(reader *schemas.Reader, q Query) (v TextTable, err error) {
	shape := reader.Shape()
	if len(q.Columns) == 0 && pictures.Has(shape) {
		shape = shape.Without(ImageShape...)
	}
	names := q.Names(shape)
	if q.Marks != nil {
		v.Heads = []Head{MarkHead}
	}
	for _, name := range names {
		column, err := shape.Column(name)
		if err != nil {
			return v, err
		}
		role := Textual
		if IsNumber(column) {
			role = Numeric
		}
		v.Heads = append(v.Heads, Head{name, shortType(column.Type()), role})
	}
	if q.Marks != nil {
		names = slices.Concat([]string{markColumn}, names)
	}
	for batch, err := range pickedWhole(reader, q, names) {
		if err != nil {
			return v, err
		}
		rows := make([][]string, batch.Len())
		exact := xslices.Generate(len(rows), func(int) map[string]float64 { return map[string]float64{} })
		for _, name := range names {
			column, _ := batch.Column(name) // the shape had it
			c := CellsOf(batch, column)
			for i := range rows {
				rows[i] = append(rows[i], c.Brief(i))
				if c.Scalars != nil && IsFloat(column) && !c.IsNull(i) {
					exact[i][name] = c.Scalars[i]
				}
			}
		}
		v.Rows, v.exact = append(v.Rows, rows...), append(v.exact, exact...)
	}
	return v, nil
}

// Pick keeps some columns, and the rows that have something beside labels in them.
func (v TextTable) Pick(columns []int) TextTable {
	picked := TextTable{Title: v.Title, Heads: xslices.Pick(v.Heads, columns)}
	for k, row := range v.Rows {
		if slices.ContainsFunc(columns, func(i int) bool { return !v.Heads[i].Role.Names() && row[i] != "" }) {
			picked.Rows = append(picked.Rows, xslices.Pick(row, columns))
			if v.exact != nil {
				picked.exact = append(picked.exact, v.exact[k])
			}
		}
	}
	return picked
}

// Trimmed leaves out the columns that are empty.
func (v TextTable) Trimmed() TextTable {
	return v.Pick(xslices.Filter(xslices.Indices(len(v.Heads)), v.filled))
}

func (v TextTable) filled(column int) bool {
	return slices.ContainsFunc(v.Rows, func(row []string) bool { return row[column] != "" })
}

// WithoutEmptyMarks leaves out the column of marks if no row has one.
func (v TextTable) WithoutEmptyMarks() TextTable {
	at := slices.Index(v.Heads, MarkHead)
	if v.filled(at) {
		return v
	}
	return v.Pick(slices.Delete(xslices.Indices(len(v.Heads)), at, at+1))
}

// MarkHead is the heading of the marks in a text table.
var MarkHead = Head{Name: "note", Role: Mark}

// Table holds the text table's cells, with numbers as numbers where a whole column is.
func (v TextTable) Table() *schemas.Table {
	columns := make([]schemas.Column, len(v.Heads))
	for i, head := range v.Heads {
		texts := xslices.Map(v.Rows, func(row []string) string { return row[i] })
		column, err := schemas.ParseColumn(head.Name, texts, "")
		if err != nil || head.Role != Numeric {
			column = schemas.NewColumn(head.Name, texts)
		}
		columns[i] = column
	}
	return schemas.NewTable(columns...)
}
