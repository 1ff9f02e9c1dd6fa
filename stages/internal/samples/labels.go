package samples

import (
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// Labels numbers a column's values in order of first appearance.
type Labels struct {
	// Of gives each row's index in Names, or -1 for a row with no label.
	Of []int
	// Names are spelled as they first appear, so compare those of two tables with nfc.Equal.
	Names []string
}

// PartialLabels reads a column in which a row may be null, empty or NaN.
func PartialLabels(t *schemas.Table, name string) (l Labels, err error) {
	column, err := t.Column(name)
	if err != nil {
		return l, err
	}
	numeric := schemas.Holds[float64](column)
	index := map[string]int{}
	for row := range t.Len() {
		text, key := column.Text(row), column.Canonical(row)
		class, seen := index[key]
		if text == "" || numeric && text == "NaN" {
			class = -1
		} else if !seen {
			class = len(l.Names)
			index[key] = len(l.Names)
			l.Names = append(l.Names, text)
		}
		l.Of = append(l.Of, class)
	}
	return l, nil
}

// ReadLabels reads a column that every row must fill.
func ReadLabels(t *schemas.Table, name string) (Labels, error) {
	l, err := PartialLabels(t, name)
	if row := slices.Index(l.Of, -1); row >= 0 {
		return l, fmt.Errorf("row %d has no label in the column %q; fill it in or leave the row out", row+1, name)
	}
	return l, err
}

// Labelled returns the rows that have a label in each of the columns, and those labels.
func (s Set) Labelled(columns ...string) (Set, []Labels, error) {
	rows := xslices.Indices(s.Len())
	for _, name := range columns {
		l, err := PartialLabels(s.Others, name)
		if err != nil {
			return s, nil, err
		}
		rows = slices.DeleteFunc(rows, func(row int) bool { return l.Of[row] < 0 })
	}
	kept, err := s.Take(rows)
	if err != nil {
		return s, nil, err
	}
	labels, err := xslices.TryMap(columns, func(name string) (Labels, error) { return ReadLabels(kept.Others, name) })
	return kept, labels, err
}

// Places reads the numeric columns that locate each row on a grid. It returns nil
// if the grid is unknown: there are no columns, or they hold nothing but nulls.
func Places(t *schemas.Table, columns []string) ([][]float64, error) {
	places, filled := make([][]float64, t.Len()), 0
	var gap error
	for _, name := range columns {
		values, err := schemas.Values[*float64](t, name)
		if err != nil {
			return nil, err
		}
		for row, v := range values {
			if v != nil && num.IsFinite(*v) {
				places[row] = append(places[row], *v)
				filled++
			} else if gap == nil {
				gap = fmt.Errorf("row %d has no number in the column %q; fill it in or leave the row out", row+1, name)
			}
		}
	}
	if filled == 0 {
		return nil, nil
	}
	return places, gap
}

// ClassPlaces is [Places] for each class, all of whose rows must agree.
func ClassPlaces(t *schemas.Table, columns []string, classes Labels) ([][]float64, error) {
	ofRows, err := Places(t, columns)
	if err != nil || ofRows == nil {
		return nil, err
	}
	places := make([][]float64, len(classes.Names))
	for row, class := range classes.Of {
		if places[class] != nil && !slices.Equal(places[class], ofRows[row]) {
			return nil, fmt.Errorf("row %d puts class %s at %v in %v, and an earlier row puts it at %v; a class has one place on the grid",
				row+1, classes.Names[class], ofRows[row], columns, places[class])
		}
		places[class] = ofRows[row]
	}
	return places, nil
}
