package compare

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/keyed"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

// A pairing says which rows of two tables have the same key.
type pairing struct {
	// key is empty if they are paired by position.
	key   []string
	index *keyed.Index
	// numbers has one for each later row. Those under len(paired) are earlier rows, and the rest are new.
	numbers []int
	paired  []bool
}

// pair takes the asked key or, if that is empty, the fewest leading labels that tell the rows of both tables apart.
func pair(ctx context.Context, before, after *schemas.Reader, asked []string) (*pairing, error) {
	candidates := asked
	if len(asked) == 0 {
		candidates = keyCandidates(before.Shape(), after.Shape())
	}
	q := query.Query{Columns: candidates}
	if err := cmp.Or(q.Check(before.Shape()), q.Check(after.Shape())); err != nil {
		return nil, project.Usagef("--key: %w", err)
	}
	for n := max(1, len(asked)); n <= len(candidates); n++ {
		p, unique, err := pairBy(ctx, before, after, candidates[:n])
		if unique || err != nil {
			return p, err
		}
	}
	if len(asked) > 0 {
		return nil, project.Usagef("several rows have the same %s; add a column to --key", strings.Join(asked, ", "))
	}
	p := &pairing{numbers: xslices.Indices(after.Len()), paired: make([]bool, before.Len())}
	for row := range min(before.Len(), after.Len()) {
		p.paired[row] = true
	}
	return p, nil
}

// pairBy stops at the first key that a table has twice.
func pairBy(ctx context.Context, before, after *schemas.Reader, key []string) (_ *pairing, unique bool, _ error) {
	p := &pairing{key, keyed.NewIndex(before.Len()), make([]int, after.Len()), make([]bool, before.Len())}
	unique = true
	err := p.index.Scan(ctx, before, key, func(_ int, key string) bool {
		_, unique = p.index.Add(key)
		return unique
	})
	if err != nil || !unique {
		return nil, false, err
	}
	guess := 0
	err = p.index.Scan(ctx, after, key, func(row int, key string) bool {
		number := p.index.Find(key, guess)
		switch {
		case number < 0:
			number, _ = p.index.Add(key)
		case number >= len(p.paired) || p.paired[number]:
			unique = false
		default:
			p.paired[number], guess = true, number+1
		}
		p.numbers[row] = number
		return unique
	})
	return p, unique, err
}

// rows lists the later rows that have a partner, and those partners.
func (p *pairing) rows() (earlier, later []int) {
	most := min(len(p.numbers), len(p.paired))
	earlier, later = make([]int, 0, most), make([]int, 0, most)
	for row, number := range p.numbers {
		if number < len(p.paired) {
			earlier, later = append(earlier, number), append(later, row)
		}
	}
	return earlier, later
}

func (p *pairing) added() []int {
	return xslices.Where(p.numbers, func(number int) bool { return number >= len(p.paired) })
}

func (p *pairing) removed() []int {
	return xslices.Where(p.paired, func(paired bool) bool { return !paired })
}

func (p *pairing) name(number int) string {
	if len(p.key) == 0 {
		return "row " + strconv.Itoa(number+1)
	}
	return keyed.Spell(p.index.Key(number), p.key, func(text string) string { return text })
}

func (p *pairing) few(numbers []int) []string {
	const most = 6
	if len(numbers) <= most {
		return xslices.Map(numbers, p.name)
	}
	return append(xslices.Map(numbers[:most-1], p.name), fmt.Sprintf("and %d more", len(numbers)-most+1))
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
