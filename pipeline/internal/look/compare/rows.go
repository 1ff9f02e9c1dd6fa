package compare

import (
	"context"
	"sort"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

// keys gives each row of both tables a text that no other row of its table has.
func (d *TableDiff) keys(ctx context.Context, before, after *schemas.Reader, asked []string) (old, now []string, err error) {
	candidates := asked
	if len(asked) == 0 {
		candidates = keyCandidates(before.Shape(), after.Shape())
	}
	var tables [2]*schemas.Table
	var texts [2][]string
	for i, reader := range []*schemas.Reader{before, after} {
		texts[i] = make([]string, reader.Len())
		q := query.Query{Columns: candidates, Limit: -1}
		if err := q.Check(reader.Shape()); err != nil {
			return nil, nil, project.Usagef("--key: %w", err)
		}
		if len(candidates) > 0 && ctx.Err() == nil {
			tables[i], err = query.Collect(reader, q)
			if err != nil {
				return nil, nil, err
			}
		}
	}
	for n := 1; n <= len(candidates) && ctx.Err() == nil; n++ {
		for i, table := range tables {
			column := table.Columns()[n-1]
			for row := range texts[i] {
				texts[i][row] += column.Canonical(row) + "\x00"
			}
		}
		if n >= len(asked) && len(xslices.Unique(texts[0])) == before.Len() && len(xslices.Unique(texts[1])) == after.Len() {
			d.Key = candidates[:n]
			return texts[0], texts[1], nil
		}
	}
	if len(asked) > 0 && ctx.Err() == nil {
		return nil, nil, project.Usagef("several rows have the same %s; add a column to --key", strings.Join(asked, ", "))
	}
	for _, side := range texts {
		for row := range side {
			side[row] = strconv.Itoa(row + 1)
		}
	}
	return texts[0], texts[1], ctx.Err()
}

// keyCandidates are the labels that both tables have. Before the last label, as on the axes of a sweep, a fraction is one too.
func keyCandidates(before, after *schemas.Table) (names []string) {
	var fractions []string
	for _, column := range after.Columns() {
		switch {
		case !before.Has(column.Name) || query.IsMetrics(after) && column.Name == "value":
		case query.IsLabel(after, column):
			names, fractions = append(append(names, fractions...), column.Name), nil
		case query.IsFloat(column):
			fractions = append(fractions, column.Name)
		}
	}
	return names
}

func (d *TableDiff) name(keys []string, row int) string {
	if len(d.Key) == 0 {
		return "row " + keys[row]
	}
	parts := strings.SplitN(strings.TrimSuffix(keys[row], "\x00"), "\x00", len(d.Key))
	for i := range parts {
		parts[i] = d.Key[i] + "=" + parts[i]
	}
	return strings.Join(parts, " ")
}

// match gives each row the index of the earlier row with its key, or -1, and says which earlier rows have a partner.
func (d *TableDiff) match(old, now []string) (partners []int, needed []bool) {
	places := make(map[string]int, len(old))
	for i, key := range old {
		places[key] = i
	}
	partners, needed = make([]int, len(now)), make([]bool, len(old))
	last := -1
	for i, key := range now {
		if j, known := places[key]; known {
			partners[i], needed[j] = j, true
			d.Reordered = d.Reordered || j < last
			last = j
		} else {
			partners[i] = -1
			d.Added = append(d.Added, d.name(now, i))
		}
	}
	for j := range old {
		if !needed[j] {
			d.Removed = append(d.Removed, d.name(old, j))
		}
	}
	return partners, needed
}

// A window reads a table as its rows are asked for, and lets go of each batch with its last needed row.
type window struct {
	next    func() (*schemas.Table, error, bool)
	needed  []bool
	columns []columnDiff
	held    []heldBatch
	read    int
}

type heldBatch struct {
	cells         []query.Cells
	first, wanted int
}

func (w *window) take(row int) ([]query.Cells, int, error) {
	for w.read <= row {
		batch, err, _ := w.next() // the reader yields an error if the rows run out
		if err != nil {
			return nil, 0, err
		}
		held := heldBatch{first: w.read}
		w.read += batch.Len()
		for _, needed := range w.needed[held.first:w.read] {
			if needed {
				held.wanted++
			}
		}
		if held.wanted > 0 {
			held.cells = comparedCells(batch, w.columns)
		}
		w.held = append(w.held, held)
	}
	held := &w.held[sort.Search(len(w.held), func(i int) bool { return w.held[i].first > row })-1]
	found := held.cells
	held.wanted--
	if held.wanted == 0 {
		held.cells = nil
	}
	return found, row - held.first, nil
}
