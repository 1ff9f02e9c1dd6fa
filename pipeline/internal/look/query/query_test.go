package query

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/schemas"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// stored writes each table to a file of its own, so that they come back as separate batches.
func stored(dir string, tables ...*schemas.Table) (*schemas.Reader, []string) {
	var sources []schemas.Source
	var paths []string
	for _, table := range tables {
		file := must(os.CreateTemp(dir, "*.parquet"))
		if err := errors.Join(writeParquet(file, Only(table, nil)), file.Close()); err != nil {
			panic(err)
		}
		sources, paths = append(sources, schemas.Source{Path: file.Name()}), append(paths, file.Name())
	}
	return must(schemas.Open(sources...)), paths
}

func TestPreviewReadsOnlyTheStart(t *testing.T) {
	vectors := slices.Repeat([][]float64{make([]float64, 1000)}, 100)
	for i := range vectors[0] {
		vectors[0][i] = math.Sqrt(float64(i))
	}
	table := schemas.NewTable(schemas.NewColumn("features", vectors))
	reader, paths := stored(t.TempDir(), table, table)
	if err := os.Truncate(paths[1], 0); err != nil {
		t.Fatal(err)
	}
	if view, err := Preview(reader, Query{Limit: 100}); err != nil || view.Rows[99][0] != "f64[1000]" {
		t.Errorf("the first rows: %v", err)
	}
	if _, err := Preview(reader, Query{Limit: 101}); err == nil {
		t.Error("the lost rows were not missed")
	}
}

func TestSaveKeepsTheOldFileThroughAnyFailure(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.csv")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	defer func() { disk.Fault = nil }()
	fresh := bytes.Repeat([]byte("new"), 50_000)
	for failing := 1; ; failing++ {
		step := 0
		disk.Fault = func(string, string) error {
			step++
			if step == failing {
				return errors.New("the disk is full")
			}
			return nil
		}
		err := Save(path, func(w io.Writer) error { _, err := w.Write(fresh); return err })
		now, left := must(os.ReadFile(path)), must(os.ReadDir(filepath.Dir(path)))
		if err == nil && failing > 2 && bytes.Equal(now, fresh) && must(os.Stat(path)).Mode().Perm() == 0o600 {
			return
		} else if err == nil || string(now) != "old" || len(left) != 1 {
			t.Fatalf("with step %d failing: %v, %d bytes, %d files", failing, err, len(now), len(left))
		}
	}
}

func TestColumnsShareTheirDecimals(t *testing.T) {
	for want, values := range map[string][]float64{
		"3 10":               {3, 10},
		"0.050 1.000":        {0.05, 1},
		"0.99871 0.99912":    {0.99871, 0.99912},
		"3.2 21.8 13.0":      {3.19, 21.84, 13},
		"0.500 0.400 1e-07":  {0.5, 0.4, 1e-7},
		"1.5e-09 2e-09":      {1.5e-9, 2e-9},
		"NaN +Inf 0.250":     {math.NaN(), math.Inf(1), 0.25},
		"-0.500 0.000 0.250": {-0.5, 0, 0.25},
	} {
		var texts []string
		for _, x := range values {
			texts = append(texts, fixed(x, decimalsFor(values, false)))
		}
		if got := strings.Join(texts, " "); got != want {
			t.Errorf("got %s, not %s", got, want)
		}
	}
}
