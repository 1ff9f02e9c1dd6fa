package schemas

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/testenv"
)

func runPython(t *testing.T, python, script string, args ...string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), python, append([]string{filepath.Join("testdata", script)}, args...)...).CombinedOutput()
	if err != nil {
		t.Errorf("%s: %v\n%s", script, err, out)
	}
}

// compareCopies rewrites each file in uneven slices, and has pyarrow compare the values.
func compareCopies(t *testing.T, python string, paths []string) {
	t.Helper()
	var pairs []string
	for _, path := range paths {
		table, err := load(Source{Path: path})
		if err != nil {
			t.Error(err)
			continue
		}
		cut, name := table.rows/3, filepath.Base(path)
		slices := []*Table{table.Slice(0, cut), table.Slice(cut, table.rows)}
		pairs = append(pairs, path, saveBytes(t, name, written(t, writeParquet, slices...)),
			path, saveBytes(t, name+".arrow", written(t, WriteArrow, slices...)))
		back, err := load(Source{Path: pairs[len(pairs)-3]})
		if _, rows, _ := strings.Cut(spell(table), " | "); err != nil || !strings.HasSuffix(spell(back), rows) {
			t.Errorf("our copy of %s does not read back: %v", name, err)
		}
		for line := range strings.Lines(string(written(t, WriteJSONL, table))) {
			if !json.Valid([]byte(line)) {
				t.Fatalf("%s gives the JSON %s", name, line)
			}
		}
	}
	runPython(t, python, "compare.py", pairs...)
}

func TestParquetTestingFilesHavePyarrowsValues(t *testing.T) {
	t.Parallel()
	paths := must(filepath.Glob(filepath.Join(testenv.Data(t, "parquet-testing"), "*.parquet")))
	if len(paths) < 27 {
		t.Fatalf("there are only %d files", len(paths))
	}
	compareCopies(t, testenv.Python(t, "pyarrow"), paths)
}

func TestWhatPythonAndDuckDBWrite(t *testing.T) {
	t.Parallel()
	python, dir := testenv.Python(t, "pyarrow, duckdb, pandas, polars"), t.TempDir()
	runPython(t, python, "write_foreign.py", dir)
	paths := slices.DeleteFunc(must(filepath.Glob(filepath.Join(dir, "*.*"))), func(path string) bool {
		return filepath.Ext(path) == ".want"
	})
	compareCopies(t, python, paths)
	for _, path := range must(filepath.Glob(filepath.Join(dir, "refused", "*"))) {
		got, err := load(Source{Path: path})
		expect(t, path, `error: column "odd"`, got, err)
	}
	got, err := load(Source{Path: filepath.Join(dir, "refused", "interval.parquet"), Drop: []string{"odd"}})
	expect(t, "dropping the interval", "n:int32 | 1", got, err)
	got, err = load(Source{Path: filepath.Join(dir, "refused", "int128.parquet"), Drop: []string{"odd"}})
	expect(t, "dropping the Int128", "took:duration[us] | 90000000us", got, err)
}

// randomColumn returns a column of one of a contract's types, and its values.
func randomColumn(r *rand.Rand, f Field, rows int) (Column, any) {
	word := func() string { return "é" + strconv.Itoa(r.Int()) }
	switch f.Type {
	case "bool":
		return drawn(f.Name, rows, func() bool { return r.IntN(2) == 0 })
	case "int64":
		return drawn(f.Name, rows, r.Int)
	case "float64":
		return drawn(f.Name, rows, func() *float64 { return []*float64{nil, new(r.NormFloat64()), new(1e-300)}[r.IntN(3)] })
	case "string":
		return drawn(f.Name, rows, word)
	case "binary":
		return drawn(f.Name, rows, func() []byte { return []byte("\x00\xff" + word()) })
	case "list<int64>":
		return drawn(f.Name, rows, func() []int { return draw(r.IntN(4), r.Int) })
	case "list<string>":
		return drawn(f.Name, rows, func() []string { return draw(r.IntN(4), word) })
	case "list<float64>":
		return drawn(f.Name, rows, func() []float64 { return draw(r.IntN(4), r.NormFloat64) })
	}
	panic(f.Type)
}

func draw[V any](n int, next func() V) []V { return fill(make([]V, n), func(int) V { return next() }) }

func drawn[V Value](name string, rows int, next func() V) (Column, any) {
	values := draw(rows, next)
	return NewColumn(name, values), values
}

func TestPythonAndDuckDBReadEveryContract(t *testing.T) {
	t.Parallel()
	python, dir := testenv.Python(t, "pyarrow, duckdb, pandas, polars"), t.TempDir()
	r := rand.New(rand.NewPCG(1, 1))
	for _, contract := range Contracts() {
		var columns []Column
		want := map[string]any{}
		for _, field := range append([]Field{{Name: "some_label", Type: "string"}}, contract.Fields...) {
			column, values := randomColumn(r, field, 30)
			columns, want[field.Name] = append(columns, column), values
		}
		table := NewTable(columns...)
		for extension, content := range map[string][]byte{
			".parquet": written(t, writeParquet, table.Slice(0, 3), table.Slice(3, 20), table.Slice(20, 30)),
			".json":    must(json.Marshal(want)),
		} {
			if err := os.WriteFile(filepath.Join(dir, contract.Name+extension), content, 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	runPython(t, python, "read_contracts.py", dir, strconv.Itoa(len(Contracts())))
}
