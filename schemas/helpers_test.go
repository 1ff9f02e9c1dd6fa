package schemas

import (
	"bytes"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func saveBytes(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(sources ...Source) (*Table, error) {
	reader, err := Open(sources...)
	if err != nil {
		return nil, err
	}
	return reader.ReadAll()
}

type writeFunc func(io.Writer, iter.Seq2[*Table, error]) error

// writeParquet makes a row group of each batch.
func writeParquet(out io.Writer, batches iter.Seq2[*Table, error]) error {
	w := NewWriter(out)
	err := eachBatch(batches, func(t *Table) error {
		if err := w.Write(t); err != nil {
			return err
		}
		return w.flush()
	})
	if err != nil {
		return err
	}
	return w.Close()
}

func written(t testing.TB, write writeFunc, batches ...*Table) []byte {
	t.Helper()
	var out bytes.Buffer
	err := write(&out, func(yield func(*Table, error) bool) {
		for _, batch := range batches {
			if !yield(batch, nil) {
				return
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// spell writes a table on one line: its columns, then each row, with _ for a null.
func spell(t *Table) string {
	lines := []string{strings.Join(describe(t), " ")}
	for row := range t.rows {
		cells := make([]string, len(t.columns))
		for i, c := range t.columns {
			cells[i] = c.Text(row)
			if c.IsNull(row) {
				cells[i] = "_"
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, " | ")
}

// expect compares a table with its spelling or, if want starts with "error: ", an error with the rest of want.
func expect(t *testing.T, what, want string, got *Table, err error) {
	t.Helper()
	message, wantsError := strings.CutPrefix(want, "error: ")
	switch {
	case err != nil && (!wantsError || !strings.Contains(err.Error(), message)):
		t.Errorf("%q\n got %v\nwant %s", what, err, want)
	case err == nil && spell(got) != want:
		t.Errorf("%q\n got %s\nwant %s", what, spell(got), want)
	}
}
