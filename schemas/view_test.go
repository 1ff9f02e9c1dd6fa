package schemas

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// The rows are large enough for several row groups in each file, and for several windows.
func TestViewsAgreeWithTables(t *testing.T) {
	const files, rows, blobBytes = 3, 30, 1 << 20
	var sources []Source
	for file := range files {
		var text bytes.Buffer
		ids := xslices.Generate(rows, func(i int) int { return file*rows + i })
		blobs := xslices.Map(ids, func(id int) []byte { return bytes.Repeat([]byte{byte(id)}, blobBytes) })
		table, writer := NewTable(NewColumn("id", ids), NewColumn("blob", blobs)), NewWriter(&text)
		sources = append(sources, Source{Path: filepath.Join(t.TempDir(), "t.parquet"), Labels: NewTable(NewColumn("file", []int{file}))})
		if writer.Write(table) != nil || writer.Close() != nil || os.WriteFile(sources[file].Path, text.Bytes(), 0o666) != nil {
			t.Fatal("it cannot be written")
		}
	}
	reader, err := Open(sources...)
	if err != nil {
		t.Fatal(err)
	}
	shuffled := rand.New(rand.NewPCG(1, 2)).Perm(files * rows)
	for _, picked := range [][]int{shuffled, {}, {-1}, {5, 5, 40, 89}, {89, -1, 0, 89}} {
		view, _ := reader.Take(picked)
		view = view.Beside(NewTable(NewColumn("place", xslices.Indices(len(picked)))))
		backwards := xslices.Generate(len(picked), func(i int) int { return len(picked) - 1 - i })
		view, _ = view.Take(backwards)
		view, _ = view.Select("blob", "place", "file")
		var got, want []string
		for batch, err := range view.Batches() {
			if err != nil || !slices.Equal(batch.Names(), []string{"blob", "place", "file"}) || batch.Size() > 2*batchBytes {
				t.Fatal(err, batch.Names(), batch.Size())
			}
			blobs, _ := ValuesOrZero[[]byte](batch.columns[0])
			for i, blob := range blobs {
				got = append(got, fmt.Sprintf("%d%s %s", blob[:min(1, len(blob))], batch.columns[1].Text(i), batch.columns[2].Text(i)))
			}
		}
		for _, i := range backwards {
			if picked[i] < 0 {
				want = append(want, fmt.Sprintf("[]%d ", i))
			} else {
				want = append(want, fmt.Sprintf("[%d]%d %d", picked[i], i, picked[i]/rows))
			}
		}
		if !slices.Equal(got, want) || view.Len() != len(want) {
			t.Errorf("rows %v gave %q", picked, got)
		}
	}
}
