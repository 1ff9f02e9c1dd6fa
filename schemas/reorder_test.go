package schemas

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
	"pgregory.net/rapid"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// Any rows in any order, in one window, in a few, and in so many that they are spilled.
func TestReaderTakesAsATableDoes(t *testing.T) {
	defer func(usual int) { windowBytes = usual }(windowBytes)
	ids := xslices.Indices(200)
	whole := NewTable(NewColumn("id", ids),
		NewColumnWithNulls("name", xslices.Map(ids, func(i int) string { return strings.Repeat("x", i%7) }),
			xslices.Map(ids, func(i int) bool { return i%5 == 0 })),
		NewColumn("vector", xslices.Map(ids, func(i int) []float64 { return []float64{1, 2, float64(i)}[i%3:] })))
	var sources []Source
	for from := 0; from < len(ids); from += 40 {
		var file bytes.Buffer
		out, path := NewWriter(&file), filepath.Join(t.TempDir(), "part.parquet")
		if out.Write(whole.Slice(from, from+40)) != nil || out.Close() != nil || os.WriteFile(path, file.Bytes(), 0o666) != nil {
			t.Fatal("cannot write a part")
		}
		sources = append(sources, Source{Path: path})
	}
	reader, err := Open(sources...)
	if err != nil {
		t.Fatal(err)
	}
	take := func(rows []int) (*Table, error) {
		view, _ := reader.Take(rows)
		return view.ReadAll()
	}
	rapid.Check(t, func(t *rapid.T) {
		windowBytes = rapid.SampledFrom([]int{1, 900, 5000, 1 << 20}).Draw(t, "window")
		rows := rapid.SliceOfN(rapid.IntRange(-1, len(ids)-1), 1, 150).Draw(t, "rows")
		want, _ := whole.Take(rows)
		if got, err := take(rows); err != nil || !array.RecordEqual(got.record(), want.record()) {
			t.Fatalf("got %v, %v", got, err)
		}
	})

	windowBytes = 900
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	if _, err := take(xslices.Map(ids, func(i int) int { return 199 - i })); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("with nowhere to spill: %v", err)
	}
}

func TestADictionaryOfBlobsComesInSmallBatches(t *testing.T) {
	blob := bytes.Repeat([]byte{7}, 200_000)
	table := NewTable(NewColumn("blob", xslices.Generate(200, func(int) []byte { return blob })))
	path := filepath.Join(t.TempDir(), "blobs.parquet")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	out, err := pqarrow.NewFileWriter(table.schema(), file, nil, pqarrow.DefaultWriterProps())
	if err != nil || out.Write(table.record()) != nil || out.Close() != nil {
		t.Fatal("cannot write it: ", err)
	}
	reader, err := Open(Source{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	if view, _ := reader.Take(xslices.Indices(200)); view.members[0].rowBytes(view.shape) < len(blob) {
		t.Error("a window would have too many rows")
	}
	for batch, err := range reader.Batches() {
		if err != nil || batch.Size() > 2*batchBytes {
			t.Fatalf("a batch has %d bytes: %v", batch.Size(), err)
		}
	}
}
