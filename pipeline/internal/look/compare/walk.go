package compare

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

// Matched is the rows of two tables, paired as [Tables] pairs them, before any have been compared.
type Matched struct {
	// Key is empty if they are paired by position.
	Key, Schema []string
	// Added has rows of the later table, Removed of the earlier, and Pairs one of each, the earlier first.
	Added, Removed []int
	Pairs          [][2]int

	sides  [2]*schemas.Reader
	shared []string
}

// Match reads only the labels. A column id that tells the rows apart is the key, whatever stands before it.
func Match(ctx context.Context, before, after *schemas.Reader) (*Matched, error) {
	d := &TableDiff{}
	d.compareShapes(before.Shape(), after.Shape())
	p, err := pair(ctx, before, after, []string{"id"})
	if _, unfit := errors.AsType[*project.UsageError](err); unfit {
		p, err = pair(ctx, before, after, nil)
	}
	if err != nil {
		return nil, err
	}
	m := &Matched{Key: p.key, Schema: d.Schema, Added: p.added(), Removed: p.removed(), sides: [2]*schemas.Reader{before, after}}
	m.shared = xslices.Map(d.columns, func(c columnDiff) string { return c.name })
	earlier, later := p.rows()
	m.Pairs = xslices.Generate(len(later), func(i int) [2]int { return [2]int{earlier[i], later[i]} })
	return m, nil
}

// Differing names the columns that differ in each of some pairs. It holds all their rows.
func (m *Matched) Differing(pairs [][2]int) ([][]string, error) {
	var cells [2][]query.Cells
	err := parallel.Each(2, []int{0, 1}, func(side int) error {
		view, err := m.sides[side].Take(xslices.Map(pairs, func(pair [2]int) int { return pair[side] }))
		if err != nil {
			return err
		}
		table, err := view.ReadAll()
		for i := 0; err == nil && i < len(m.shared); i++ {
			column, _ := table.Column(m.shared[i]) // both have it
			cells[side] = append(cells[side], query.CellsOf(table, column))
		}
		return err
	})
	names := make([][]string, len(pairs))
	for row := 0; err == nil && row < len(pairs); row++ {
		for i, name := range m.shared {
			if !sameCell(cells[0][i], cells[1][i], row) {
				names[row] = append(names[row], name)
			}
		}
	}
	return names, err
}

func sameCell(was, is query.Cells, row int) bool {
	switch {
	case was.IsNull(row) || is.IsNull(row):
		return was.IsNull(row) == is.IsNull(row)
	case was.Images != nil && is.Images != nil:
		return was.Shape(row) == is.Shape(row) && bytes.Equal(was.Images[row].Stored(), is.Images[row].Stored())
	case was.Vectors != nil && is.Vectors != nil:
		return slices.EqualFunc(was.Vectors[row], is.Vectors[row], func(a, b float64) bool { return distance(a, b) == 0 })
	}
	return was.Canonical(row) == is.Canonical(row)
}
