package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/rowlabel"
)

var featuresKind = stage.Define[features]("table.features",
	"Packs numeric columns into one vector a row. A column of vectors gives all its numbers, and a missing number becomes NaN.")

type features struct {
	Table    stage.In[schemas.Any]       `port:"table,each" doc:"Any table."`
	Features stage.Out[schemas.Features] `port:"features" doc:"The same rows, with the columns that were not packed as their labels."`
	Columns  []string                    `param:"columns" default:"[]" doc:"The columns to pack, in this order; if empty, every numeric column but id, the row numbers that pandas and R save (index), and those in except."`
	Except   []string                    `param:"except" default:"[]" doc:"Columns of numbers that are labels."`
	Keep     bool                        `param:"keep" default:"false" doc:"Whether the packed columns also stay as they are."`
}

func (f *features) Check() error {
	if len(f.Columns) > 0 && len(f.Except) > 0 {
		return errors.New("give columns or except, not both")
	}
	return checkNames(f.Columns)
}

// NeedsWholeTable reports that columns are chosen, for which those of text are judged by all their cells.
func (f *features) NeedsWholeTable() bool { return len(f.Columns) == 0 }

func (f *features) Run(ctx context.Context, job *stage.Job) error {
	texts := textColumns{}
	err := stream(ctx, job, f.Table.Open, &f.Features, func(batch *schemas.Table, first int) (*schemas.Table, error) {
		packed, err := f.choose(batch, texts)
		if err != nil {
			return nil, err
		}
		if first == 0 {
			job.Logf("the features are %s", strings.Join(packed.Names(), ", "))
		}
		rows := make([]schemas.Features, batch.Len())
		for _, c := range packed.Columns() {
			if err := pack(rows, c, first); err != nil {
				return nil, err
			}
		}
		if !f.Keep {
			batch = batch.Without(packed.Names()...)
		}
		return batch.With(schemas.Encode(rows).Columns()...), nil
	})
	return cmp.Or(texts.strayWord(), err)
}

func (f *features) choose(t *schemas.Table, texts textColumns) (*schemas.Table, error) {
	if len(f.Columns) > 0 {
		return t.Select(f.Columns...)
	}
	if _, err := t.Select(f.Except...); err != nil {
		return nil, err
	}
	t = t.Without(f.Except...)
	if index, err := t.Column("index"); err == nil && strings.HasPrefix(index.Type(), "float") {
		return nil, errors.New(
			`column "index" has fractions, so it is not row numbers; list it in except if it is a label, or else set columns`)
	}
	var names []string
	for _, c := range t.Without("id").Without(rowlabel.Names...).Columns() {
		if c.Type() != "null" && (schemas.Holds[float64](c) || schemas.Holds[[]float64](c)) {
			names = append(names, c.Name)
		} else {
			texts.add(c)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the table has no numeric column to pack; it has %s", strings.Join(t.Names(), ", "))
	}
	return t.Select(names...)
}

// textColumns counts the cells of the columns that are not packed.
type textColumns map[string]*textCount

type textCount struct {
	numbers, words int
	firstWord      string
}

func (t textColumns) add(c schemas.Column) {
	count := cmp.Or(t[c.Name], &textCount{})
	t[c.Name] = count
	cells, _ := schemas.ValuesOrZero[string](c) // none, unless it is text
	for _, cell := range cells {
		if _, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
			count.numbers++
		} else if cell != "" {
			count.firstWord = cmp.Or(count.firstWord, cell)
			count.words++
		}
	}
}

// strayWord finds what turned a column of numbers into text, so that it is not left out unnoticed.
func (t textColumns) strayWord() error {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if count := t[name]; count.words > 0 && count.numbers > count.words {
			return fmt.Errorf("column %q is mostly numbers, but holds %.40q; "+
				"if that means no value, list it in missing of table.import, and if the column is a label, in except",
				name, count.firstWord)
		}
	}
	return nil
}

func pack(rows []schemas.Features, c schemas.Column, first int) error {
	if !schemas.Holds[float64](c) && schemas.Holds[[]float64](c) {
		vectors, err := schemas.ValuesOrZero[[]float64](c)
		for i := 0; err == nil && i < len(rows); i++ {
			if c.IsNull(i) {
				return &schemas.RowError{
					Row: first + i,
					Err: fmt.Errorf("column %q is empty; leave such rows out with table.filter", c.Name),
				}
			}
			rows[i].Vector = append(rows[i].Vector, vectors[i]...)
		}
		return err
	}
	numbers, err := schemas.ValuesOrZero[float64](c)
	if err != nil {
		return fmt.Errorf("%w; table.compute converts with float(x)", err)
	}
	for i, x := range numbers {
		if c.IsNull(i) {
			x = math.NaN()
		}
		rows[i].Vector = append(rows[i].Vector, x)
	}
	return nil
}
