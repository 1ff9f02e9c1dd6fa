package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

// lastColumn runs a kind with one output, and spells the column that it added.
func lastColumn(t *testing.T, kind stage.Kind, with string, columns ...schemas.Column) (texts []string, _ error) {
	out, err := stagetest.Run(t.Context(), t, kind, with, stagetest.Ports{"table": stagetest.Save(t, schemas.NewTable(columns...))})
	for _, path := range out {
		table := stagetest.Load(t, path)
		texts = xslices.Generate(table.Len(), table.Columns()[len(columns)].Text)
	}
	return texts, err
}

func TestNoRowMovesWhenOthersComeAndGo(t *testing.T) {
	ids := xslices.Indices(4000)
	fewer := xslices.Generate(1000, func(i int) int { return 3999 - 3*i })
	for with, c := range map[string]struct {
		kind   stage.Kind
		shares map[string]float64
	}{
		"{shares: {train: 70, val: 10, test: 20, none: 0}}": {splitKind, map[string]float64{"train": 0.7, "val": 0.1, "test": 0.2}},
		"{stable: true, folds: 2}":                          {foldsKind, map[string]float64{"0": 0.5, "1": 0.5}},
	} {
		all, err := lastColumn(t, c.kind, with, schemas.NewColumn("id", ids))
		if err != nil {
			t.Fatal(err)
		}
		some, _ := lastColumn(t, c.kind, with, schemas.NewColumn("id", xslices.Map(fewer, strconv.Itoa)))
		if !slices.Equal(some, xslices.Pick(all, fewer)) {
			t.Errorf("%s: rows moved", with)
		}
		for _, group := range xslices.Groups(all) {
			if name := all[group[0]]; math.Abs(float64(len(group))/4000-c.shares[name]) > 0.025 {
				t.Errorf("%s: %s has %d rows", with, name, len(group))
			}
		}
	}
}

// The numbers are Python's: int.from_bytes(hashlib.sha256(b"1:ann").digest()[:8]) >> 1.
func TestTheHashNeverChanges(t *testing.T) {
	people := schemas.NewColumn("person", []string{"ann", "7", "Zoe\u0308", "bo", "cy", "di"})
	for with, c := range map[string]struct {
		kind stage.Kind
		want string
	}{
		"{columns: {h: hash(person)}}":                     {computeKind, "9096642735410134006 2211135390217156495 8577935934184920112"},
		"{columns: {h: 'hash(7, 2) % 1000'}}":              {computeKind, "194"},
		"{group: person, shares: {b: 0.5, a: 0.5}}":        {splitKind, "b a b b b b"},
		"{group: person, stable: true, seed: 2, folds: 3}": {foldsKind, "1 2 1 0 1 0"},
	} {
		if got, err := lastColumn(t, c.kind, with, people); !strings.HasPrefix(strings.Join(got, " "), c.want) {
			t.Errorf("%s: %v, %v", with, got, err)
		}
	}
}

func TestSplitRefuses(t *testing.T) {
	for with, want := range map[string]string{
		"{}":                                 "has no column id",
		"{group: person}":                    "row 2: its person is empty",
		"{group: persn}":                     `did you mean "person"`,
		"{group: person, column: person}":    "already has a column",
		"{shares: {train: 0.7, test: 0.15}}": "add up to 0.85",
	} {
		_, err := lastColumn(t, splitKind, with, schemas.NewColumn("person", []string{"ann", ""}))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", with, err)
		}
	}
}
