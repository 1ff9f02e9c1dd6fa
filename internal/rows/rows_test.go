package rows

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func idsOf(n int) []string {
	return xslices.Generate(n, func(i int) string { return fmt.Sprint("id", i) })
}

// partsOf spells each part as its ids.
func partsOf(size Size, ids []string) (parts []string) {
	from := 0
	for _, to := range size.Ends(ids, slices.Repeat([]int{10}, len(ids))) {
		parts, from = append(parts, strings.Join(ids[from:to], " ")), to
	}
	return parts
}

func TestPartsHaveTheMeanAndKeepTheBounds(t *testing.T) {
	for _, c := range []struct {
		size       Size
		ids        []string
		mean, most int
	}{
		{Size{50, math.MaxInt}, idsOf(20_000), 50, 99},
		{Size{math.MaxInt, 400}, idsOf(20_000), 20, 40},
		{Size{1, 5}, idsOf(100), 1, 1},
		{Size{50, math.MaxInt}, slices.Repeat([]string{"same"}, 20_000), 50, 99},
	} {
		parts := partsOf(c.size, c.ids)
		lengths := xslices.Map(parts, func(part string) int { return len(strings.Fields(part)) })
		mean := float64(len(c.ids)) / float64(len(parts))
		if math.Abs(mean/float64(c.mean)-1) > 0.1 || slices.Max(lengths) > c.most || strings.Join(parts, " ") != strings.Join(c.ids, " ") {
			t.Errorf("%v: the mean is %.1f and the largest has %d", c.size, mean, slices.Max(lengths))
		}
	}
}

func TestOneRowMoreChangesFewParts(t *testing.T) {
	size, ids, random := Size{20, math.MaxInt}, idsOf(2000), rand.New(rand.NewPCG(1, 1))
	before, changed := partsOf(size, ids), 0
	const tries = 300
	for i := range tries {
		after := partsOf(size, slices.Insert(slices.Clone(ids), random.IntN(len(ids)), fmt.Sprint("new", i)))
		fresh := len(xslices.Filter(after, func(part string) bool { return !slices.Contains(before, part) }))
		if fresh > 4 {
			t.Errorf("one row changed %d parts", fresh)
		}
		changed += fresh
	}
	if changed > tries*13/10 {
		t.Errorf("%d rows changed %d parts", tries, changed)
	}
}

func column(of arrow.DataType, values string) *schemas.Table {
	a, _, err := array.FromJSON(memory.DefaultAllocator, of, strings.NewReader(values))
	return schemas.NewTable(schemas.Column{Name: "c", Array: must(a, err)})
}

func TestRowsThatDifferHaveDifferentDigests(t *testing.T) {
	text, number := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Float64
	pair := arrow.StructOf(arrow.Field{Name: "a", Type: text, Nullable: true}, arrow.Field{Name: "b", Type: text, Nullable: true})
	seen := map[Digest]string{}
	for _, table := range []*schemas.Table{
		column(text, `["", null, "a", "(null)"]`), column(arrow.BinaryTypes.Binary, `["", null, "YQ=="]`),
		column(arrow.PrimitiveTypes.Int64, `[0, null, 1]`), column(arrow.PrimitiveTypes.Uint64, `[0, 1]`),
		column(arrow.FixedWidthTypes.Boolean, `[true, false, null]`), column(arrow.Null, `[null]`),
		column(arrow.ListOf(number), `[[], null, [0], [null], [0, 0], [0, null], [null, 0]]`),
		column(arrow.ListOf(arrow.ListOf(number)), `[[], [[]], [[1], []], [[], [1]], [null]]`),
		column(pair, `[{"a": "x", "b": ""}, {"a": "", "b": "x"}, {"a": null, "b": null}, null]`),
		column(arrow.MapOf(text, number), `[[], [{"key": "k", "value": 1}], [{"key": "k", "value": 2}]]`),
		schemas.NewTable(schemas.NewColumn("c", []float64{0, math.Copysign(0, -1), math.NaN()})),
		schemas.NewTable(schemas.NewColumn("d", []float64{0})),
	} {
		digests := Digests(table)
		for row, digest := range digests {
			name := fmt.Sprint(Columns(table), " row ", row)
			if other, taken := seen[digest]; taken {
				t.Errorf("%s and %s have one digest", name, other)
			}
			seen[digest] = name
			if Digests(table.Slice(row, row+1))[0] != digest || Digests(must(table.Take([]int{row})))[0] != digest {
				t.Errorf("%s has another digest when it is alone", name)
			}
		}
	}
}

func TestAPartsBytesDoNotDependOnItsPieces(t *testing.T) {
	texts := column(arrow.BinaryTypes.String, `["z", "a", null, "", "b", "z"]`).Columns()[0]
	texts.Name = "text"
	table := column(arrow.ListOf(arrow.PrimitiveTypes.Float32), `[[9], [1, null], null, [], [2, 3], [9]]`).With(texts)
	bytesOf := func(pieces ...*schemas.Table) string {
		path := filepath.Join(t.TempDir(), "part")
		must(0, Save(path, pieces...))
		return string(must(os.ReadFile(path)))
	}
	whole := bytesOf(must(table.Take([]int{1, 2, 3, 4})))
	if bytesOf(table.Slice(1, 5)) != whole || bytesOf(table.Slice(1, 2), table.Slice(2, 2), table.Slice(2, 5)) != whole {
		t.Error("the same rows gave other bytes")
	}
}
