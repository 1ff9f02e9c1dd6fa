package photo

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/rowlabel"
)

// A matching gives each photo the rows of a table that one column says are for it.
type matching struct {
	key     schemas.Column
	rows    [][]int
	missing []string
	// shared rows may serve several photos, as a person's row does.
	shared bool
	// folder is what the column's paths have before the photos' own, with a slash at its end.
	folder string
}

// match finds each photo's rows by the column named, or else by the one that finds the most photos.
// A column with the name of one of the photos' own labels is matched on that, unless it or another holds their names.
func match(table *schemas.Table, named *string, own *schemas.Table, photos []*photo) (matching, error) {
	if named != nil {
		var err error
		table, err = table.Select(*named)
		if err != nil {
			return matching{}, err
		}
	}
	var all, rowNumbers []matching
	for _, column := range table.Columns() {
		// Once a column of names fits every photo, another matters only if it does too.
		complete := slices.IndexFunc(all, func(m matching) bool { return m.missing == nil })
		m := matchPaths(column, photos, complete >= 0 && !isNumeric(all[complete].key))
		if named == nil && slices.Contains(rowlabel.Names, column.Name) && isNumeric(column) {
			rowNumbers = append(rowNumbers, m) // never chosen: they fit images named 0, 1, 2 by chance
		} else {
			all = append(all, m)
		}
	}
	for _, column := range table.Columns() {
		if label, err := own.Column(column.Name); err == nil && column.Name != "id" {
			m := newIndex(column, false).match(photos, func(i int) [][]string { return [][]string{{label.Text(i)}} })
			m.shared = true
			all = append(all, m)
		}
	}
	if len(all) == 0 {
		return matching{}, errors.New("the table has no column to say which image a row is for")
	}
	best := slices.MinFunc(all, byMissing)
	if len(best.missing) == len(photos) {
		return matching{}, noRows(table, photos)
	}
	if err := best.check(photos); err != nil {
		return matching{}, err
	}
	if isNumeric(best.key) {
		all = append(all, rowNumbers...) // other numbers may fit by chance too
	}
	for _, m := range all {
		// File names with a slip in them are likelier to be meant than numbers that all happen to fit.
		fits := m.missing == nil || isNumeric(best.key) && !isNumeric(m.key) && 2*len(m.missing) < len(photos)
		if fits && m.shared == best.shared && !slices.EqualFunc(m.rows, best.rows, slices.Equal) {
			return matching{}, fmt.Errorf("either %q or %q could say which image a row is for; set key to one", best.key.Name, m.key.Name)
		}
	}
	return best, nil
}

func byMissing(a, b matching) int { return len(a.missing) - len(b.missing) }

func isNumeric(column schemas.Column) bool { return strings.Contains(column.Type(), "int") }

// An index finds the rows of a column by their canonical text.
type index struct {
	key  schemas.Column
	rows map[string][]int
	// hasty ends a match at the first photo that has no row.
	hasty bool
}

func newIndex(key schemas.Column, hasty bool) index {
	rows, numeric := map[string][]int{}, isNumeric(key)
	for row := range key.Array.Len() {
		name := canonical(key.Text(row), numeric)
		rows[name] = append(rows[name], row)
	}
	return index{key, rows, hasty}
}

// match gives each photo the rows under the first of its sets of names that the column holds.
func (x index) match(photos []*photo, names func(photo int) [][]string) matching {
	m := matching{key: x.key, rows: make([][]int, len(photos))}
	numeric := isNumeric(x.key)
	for i, p := range photos {
		for _, set := range names(i) {
			for _, name := range set {
				m.rows[i] = append(m.rows[i], x.rows[canonical(name, numeric)]...)
			}
			slices.Sort(m.rows[i])
			if m.rows[i] != nil {
				break
			}
		}
		if m.rows[i] == nil {
			m.missing = append(m.missing, p.Origin)
			if x.hasty {
				break
			}
		}
	}
	return m
}

func (m matching) check(photos []*photo) error {
	switch {
	case m.missing != nil:
		return fmt.Errorf("the column %q has no row for %s", m.key.Name, firstFew(m.missing))
	case m.shared:
		return nil
	}
	owners := make([]*photo, m.key.Array.Len())
	for i, p := range photos {
		first := m.rows[i][0]
		if owner := owners[first]; owner != nil {
			return fmt.Errorf("%q could be %s or %s; write it with its folder and extension", m.key.Text(first), owner.Origin, p.Origin)
		}
		owners[first] = p
	}
	return nil
}

// canonical undoes what programs do to a file's name: Windows's slashes, the decomposed
// accents of macOS and, in a column of numbers, a spreadsheet's loss of leading zeros.
func canonical(name string, numeric bool) string {
	if numeric {
		if n, err := strconv.Atoi(name); err == nil {
			return strconv.Itoa(n)
		}
	}
	name = strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"), "./")
	if stem, extension := split(name); !strings.HasSuffix(name, extension) && slices.Contains(raster.Extensions, extension) {
		name = stem + extension
	}
	return nfc.Of(name)
}
