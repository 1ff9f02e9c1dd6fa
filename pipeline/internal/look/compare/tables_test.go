package compare

import (
	"errors"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

func inBatches(dir string, ids []int, value func(id int) float64) *schemas.Reader {
	var tables []*schemas.Table
	for part := range slices.Chunk(ids, 3) {
		values := make([]float64, len(part))
		for i, id := range part {
			values[i] = value(id)
		}
		tables = append(tables, schemas.NewTable(schemas.NewColumn("id", part), schemas.NewColumn("x", values)))
	}
	return stored(dir, tables...)
}

func TestDiffAndSortAcrossBatches(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		ids := rapid.SliceOfNDistinct(rapid.IntRange(0, 11), 1, 9, rapid.ID)
		old, now := ids.Draw(r, "before"), ids.Draw(r, "after")
		after := inBatches(dir, now, func(id int) float64 { return float64(id + id%2) })
		d := must(Tables(t.Context(), inBatches(dir, old, func(id int) float64 { return float64(id) }), after, nil, 0))
		var counts [2]int
		for _, id := range now {
			if slices.Contains(old, id) {
				counts[id%2]++
			}
		}
		both := counts[0] + counts[1]
		if d.Same != counts[0] || d.Changed != counts[1] || d.Added != len(now)-both || d.Removed != len(old)-both {
			r.Fatalf("%+v", d)
		}
		got := must(schemas.Values[int](must(query.Collect(after, query.Query{Sort: []string{"-id"}, Limit: 2})), "id"))
		want := slices.SortedFunc(slices.Values(now), func(a, b int) int { return b - a })
		if !slices.Equal(got, want[:min(2, len(want))]) {
			r.Fatalf("the top two are %v", got)
		}
	})
}

func TestDiffFindsAPixel(t *testing.T) {
	images := func(samples ...uint16) *schemas.Reader {
		return stored(t.TempDir(), schemas.Encode([]schemas.Image{schemas.NewImage(2, 3, samples)}))
	}
	d := must(Tables(t.Context(), images(0, 0, 0, 0, 0, 900), images(1, 5, 0, 0, 0, 300), nil, 1))
	if got, want := d.Columns().Rows[0], []string{"image", "1", "2", "600", "row 1 (x 2, y 1)", "900 -> 300"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// stored writes each table to a file of its own, so that they come back as separate batches.
func stored(dir string, tables ...*schemas.Table) *schemas.Reader {
	var sources []schemas.Source
	for _, table := range tables {
		file := must(os.CreateTemp(dir, "*.parquet"))
		out := schemas.NewWriter(file)
		if err := errors.Join(out.Write(table), out.Close(), file.Close()); err != nil {
			panic(err)
		}
		sources = append(sources, schemas.Source{Path: file.Name()})
	}
	return must(schemas.Open(sources...))
}
