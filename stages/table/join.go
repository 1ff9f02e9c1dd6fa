package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/keyed"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var joinKind = stage.Define[join]("table.join",
	"Adds to each row the columns of the row of labels that has its key. Keys are compared as text, so 7 matches \"7\" but not \"007\".")

type join struct {
	Table     stage.In[schemas.Any]  `port:"table,through" doc:"The rows to label."`
	Labels    stage.In[schemas.Any]  `port:"labels" doc:"At most one row for each key."`
	Joined    stage.Out[schemas.Any] `port:"joined" doc:"The rows of table, in their order."`
	On        []string               `param:"on" default:"[id]" doc:"The key's columns, which both inputs have. A key with a null in it matches nothing."`
	Unmatched string                 `param:"unmatched" default:"fail" oneof:"fail keep drop" doc:"What a row with no labels does: fail the job, keep its place with nulls (a left join), or drop out (an inner join)."`
}

func (j *join) Check() error {
	if len(j.On) == 0 {
		return errors.New("on needs at least one column")
	}
	return nil
}

func (j *join) Run(ctx context.Context, job *stage.Job) error {
	labels, err := j.Labels.Open()
	if err != nil {
		return err
	}
	m := &matcher{join: j}
	if err := m.index(ctx, labels); err != nil {
		return fmt.Errorf("input labels: %w", err)
	}
	labels, _ = labels.Select(labels.Shape().Without(j.On...).Names()...) // which it has
	if job.InParts() {
		return m.amend(ctx, job, labels)
	}
	return m.stream(ctx, job, labels)
}

// A matcher finds each row's labels.
type matcher struct {
	*join
	keys      *keyed.Index
	unmatched tally
}

func (j *join) spell(key string) string { return keyed.Spell(key, j.On, strconv.Quote) }

// index numbers the labels' keys as their rows are.
func (m *matcher) index(ctx context.Context, labels *schemas.Reader) error {
	m.keys = keyed.NewIndex(labels.Len())
	var twice error
	err := m.keys.Scan(ctx, labels, m.On, func(row int, key string) bool {
		if keyed.HasNull(key) {
			key += fmt.Sprint("\x00", row) // which nothing matches
		}
		if before, isNew := m.keys.Add(key); !isNew {
			twice = fmt.Errorf("rows %d and %d both have %s; keep one, or add a column to on", before+1, row+1, m.spell(key))
		}
		return twice == nil
	})
	return cmp.Or(err, twice)
}

// match gives a key its row of labels, or -1.
func (m *matcher) match(row int, key string) int {
	found := m.keys.Find(key, row)
	if found < 0 {
		m.unmatched.add(key)
	}
	return found
}

// stream holds every row's match, and of both tables a batch at a time.
func (m *matcher) stream(ctx context.Context, job *stage.Job, labels *schemas.Reader) error {
	table, err := m.Table.Open()
	if err != nil {
		return err
	}
	matches := make([]int, table.Len())
	err = m.keys.Scan(ctx, table, m.On, func(row int, key string) bool {
		matches[row] = m.match(row, key)
		return true
	})
	if err != nil {
		return fmt.Errorf("input table: %w", err)
	}
	if err := m.reportUnmatched(job); err != nil {
		return err
	}
	m.keys = nil
	labels, _ = labels.Take(matches) // they are its own
	return keyed.Zip(table, labels, func(first int, batch, added *schemas.Table) error {
		joined, err := addLabels(batch, m.markKept(added, matches[first:first+batch.Len()]))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		job.Progress(first+batch.Len(), table.Len())
		return m.Joined.WriteTable(joined)
	})
}

// amend holds the labels and every row's key, so that it need write only the parts whose labels differ.
func (m *matcher) amend(ctx context.Context, job *stage.Job, reader *schemas.Reader) error {
	all, err := stage.Survey(ctx, job, &m.Table, "keys", func(batch stage.Batch[schemas.Any]) ([]string, error) {
		columns, err := batch.Others.Select(m.On...)
		if err != nil {
			return nil, fmt.Errorf("input table: %w", err)
		}
		return xslices.Map(keyed.Keys(columns), strings.Clone), nil
	})
	if err != nil {
		return err
	}
	matches := xslices.Generate(len(all), func(row int) int { return m.match(row, all[row]) })
	if err := m.reportUnmatched(job); err != nil {
		return err
	}
	labels, err := hold(ctx, job, reader)
	if err != nil {
		return err
	}
	decided := func(from, to int) (*schemas.Table, error) {
		added, err := labels.Take(matches[from:to])
		if err != nil {
			return nil, err
		}
		return m.markKept(added, matches[from:to]), nil
	}
	return stage.Amend(ctx, job, &m.Table, &m.Joined, decided, addLabels)
}

func (m *matcher) markKept(added *schemas.Table, matches []int) *schemas.Table {
	kept := xslices.Map(matches, func(row int) bool { return row >= 0 || m.Unmatched != "drop" })
	return added.With(schemas.NewColumn(keptColumn, kept))
}

func (m *matcher) reportUnmatched(job *stage.Job) error {
	if m.unmatched.count == 0 {
		return nil
	}
	m.unmatched.first = xslices.Map(m.unmatched.first, m.spell)
	if m.Unmatched != "fail" {
		job.Logf("there are no labels for %s", m.unmatched)
		return nil
	}
	offered := xslices.Generate(min(3, m.keys.Len()), func(row int) string { return m.spell(m.keys.Key(row)) })
	return fmt.Errorf("there are no labels for %s; the labels start with [%s]; add the missing ones, or set unmatched to keep or drop",
		m.unmatched, strings.Join(offered, ", "))
}

// keptColumn goes with the labels, and says whether their row stays. No table's own has a NUL in its name.
const keptColumn = "\x00kept"

func addLabels(batch, labels *schemas.Table) (*schemas.Table, error) {
	kept, _ := schemas.Values[bool](labels, keptColumn)
	labels = labels.Without(keptColumn)
	if i := slices.IndexFunc(labels.Names(), batch.Has); i >= 0 {
		return nil, fmt.Errorf("both inputs have a column %q; add it to on, or drop or rename one with table.select", labels.Names()[i])
	}
	batch = batch.With(labels.Columns()...)
	if !slices.Contains(kept, false) {
		return batch, nil
	}
	return batch.Take(xslices.Where(kept, func(keep bool) bool { return keep }))
}

// A tally counts rows, and remembers the first few keys among them.
type tally struct {
	count int
	first []string
}

func (t *tally) add(key string) {
	t.count++
	if len(t.first) < 5 && !slices.Contains(t.first, key) {
		t.first = append(t.first, key)
	}
}

func (t tally) String() string {
	if t.count == 1 {
		return "the row with " + t.first[0]
	}
	return fmt.Sprintf("%d rows, such as %s", t.count, strings.Join(t.first, ", "))
}
