package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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

func (j *join) index(labels *schemas.Table) (map[string]int, error) {
	all, err := keys(labels, j.On)
	if err != nil {
		return nil, fmt.Errorf("input labels: %w", err)
	}
	key, _ := labels.Select(j.On...)
	columns := key.Columns()
	index := make(map[string]int, len(all))
	for row, key := range all {
		if slices.ContainsFunc(columns, func(c schemas.Column) bool { return c.IsNull(row) }) {
			continue
		}
		if before, seen := index[key]; seen {
			return nil, fmt.Errorf("input labels: rows %d and %d both have %s; keep one, or add a column to on", before+1, row+1, key)
		}
		index[key] = row
	}
	return index, nil
}

func (j *join) Run(ctx context.Context, job *stage.Job) error {
	labels, err := load(ctx, job, &j.Labels)
	if err != nil {
		return err
	}
	index, err := j.index(labels)
	if err != nil {
		return err
	}
	m := &matcher{join: j, labels: labels, rowOf: index}
	if job.InParts() {
		return m.amend(ctx, job)
	}
	err = stream(ctx, job, j.Table.Open, &j.Joined, func(batch *schemas.Table, _ int) (*schemas.Table, error) {
		all, err := j.keysOf(batch)
		if err != nil {
			return nil, err
		}
		added, err := m.labelsAt(m.match(all))
		if err != nil {
			return nil, err
		}
		return addLabels(batch, added)
	})
	if err != nil {
		return err
	}
	return m.reportUnmatched(job)
}

func (j *join) keysOf(batch *schemas.Table) ([]string, error) {
	all, err := keys(batch, j.On)
	if err != nil {
		return nil, fmt.Errorf("input table: %w", err)
	}
	return all, nil
}

// A matcher finds each row's labels.
type matcher struct {
	*join
	labels    *schemas.Table
	rowOf     map[string]int
	unmatched tally
}

// amend holds every row's key, so that it need write only the parts whose labels differ.
func (m *matcher) amend(ctx context.Context, job *stage.Job) error {
	all, err := stage.Survey(ctx, job, &m.Table, "keys", func(batch stage.Batch[schemas.Any]) ([]string, error) {
		return m.keysOf(batch.Others)
	})
	if err != nil {
		return err
	}
	matches := m.match(all)
	if err := m.reportUnmatched(job); err != nil {
		return err
	}
	decided := func(from, to int) (*schemas.Table, error) { return m.labelsAt(matches[from:to]) }
	return stage.Amend(ctx, job, &m.Table, &m.Joined, decided, addLabels)
}

// match gives each key its row of labels, or -1.
func (m *matcher) match(keys []string) []int {
	return xslices.Map(keys, func(key string) int {
		row, found := m.rowOf[key]
		if !found {
			m.unmatched.add(key)
			return -1
		}
		return row
	})
}

func (m *matcher) labelsAt(matches []int) (*schemas.Table, error) {
	added, err := m.labels.Without(m.On...).Take(matches)
	if err != nil {
		return nil, err
	}
	kept := xslices.Map(matches, func(row int) bool { return row >= 0 || m.Unmatched != "drop" })
	return added.With(schemas.NewColumn(keptColumn, kept)), nil
}

func (m *matcher) reportUnmatched(job *stage.Job) error {
	switch {
	case m.unmatched.count == 0:
		return nil
	case m.Unmatched != "fail":
		job.Logf("there are no labels for %s", m.unmatched)
		return nil
	}
	offered, _ := keys(m.labels.Slice(0, min(3, m.labels.Len())), m.On)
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
	return batch.With(labels.Columns()...).Take(xslices.Where(kept, func(keep bool) bool { return keep }))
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
