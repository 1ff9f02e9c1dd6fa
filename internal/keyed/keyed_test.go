package keyed

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/fovea-dag/fovea/schemas"
)

func TestIndexAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, want := NewIndex(rapid.IntRange(0, 5).Draw(t, "room")), map[string]int{}
		for _, key := range rapid.SliceOfN(rapid.StringMatching(`[ab]{0,6}`), 0, 100).Draw(t, "keys") {
			number, known := want[key]
			if !known {
				number = -1
			}
			if got := index.Find(key, rapid.IntRange(-1, 9).Draw(t, "guess")); got != number {
				t.Fatalf("%q is found at %d, not %d", key, got, number)
			}
			if !known {
				want[key] = len(want)
			}
			if got, isNew := index.Add(key); got != want[key] || isNew == known || index.Key(got) != key {
				t.Fatalf("%q is added at %d (new: %v), not %d", key, got, isNew, want[key])
			}
		}
	})
}

func TestKeysTellAllCellsApart(t *testing.T) {
	keys := Keys(schemas.NewTable(
		schemas.NewColumnWithNulls("a", []string{"x\x00", "x", "", "", "\x01"}, []bool{3: true, 4: false}),
		schemas.NewColumn("b", []string{"y", "\x00y", "y", "y", "y"})))
	seen := map[string]bool{}
	for row, want := range []string{`a="x\x00" b="y"`, `a="x" b="\x00y"`, `a="" b="y"`, `a=null b="y"`, `a="\x01" b="y"`} {
		if got := Spell(keys[row], []string{"a", "b"}, strconv.Quote); got != want || seen[keys[row]] || HasNull(keys[row]) != (row == 3) {
			t.Errorf("row %d is %q, spelt %s", row, keys[row], got)
		}
		seen[keys[row]] = true
	}
}
