package conformance

import (
	"encoding/binary"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

// spoiltInputs asks for a result or an error, whichever the kind thinks right, from each input spoilt in turn.
func spoiltInputs(t *testing.T, j job) {
	try := func(what string, inputs map[string][]kind.File) {
		spoilt := job{j.kind, j.with, maps.Clone(j.inputs)}
		maps.Copy(spoilt.inputs, inputs)
		_, err := spoilt.run(t.Context(), t, what, 0)
		t.Logf("%s: %v", what, err)
	}
	allEmpty := map[string][]kind.File{}
	for _, port := range j.kind.Inputs {
		files := j.inputs[port.Name]
		if len(files) == 0 {
			continue
		}
		if port.Contract == nil {
			try(port.Name+" with no files", map[string][]kind.File{port.Name: nil})
			try(port.Name+" with a file cut short", map[string][]kind.File{port.Name: {halved(t, files[0])}})
			continue
		}
		table, err := readTable(files)
		must(t, err)
		tables := spoiltTables(t, table)
		for _, what := range slices.Sorted(maps.Keys(tables)) {
			try(port.Name+" with "+what, map[string][]kind.File{port.Name: {{Path: stagetest.Save(t, tables[what])}}})
		}
		allEmpty[port.Name] = []kind.File{{Path: stagetest.Save(t, table.Slice(0, 0))}}
	}
	if len(allEmpty) > 1 {
		try("no rows anywhere", allEmpty)
	}
}

func halved(t *testing.T, file kind.File) kind.File {
	text, err := os.ReadFile(file.Path)
	must(t, err)
	file.Path = filepath.Join(t.TempDir(), "half")
	must(t, os.WriteFile(file.Path, text[:len(text)/2], 0o666))
	return file
}

func spoiltTables(t *testing.T, table *schemas.Table) map[string]*schemas.Table {
	take := func(rows ...int) *schemas.Table {
		taken, err := table.Take(rows)
		must(t, err)
		return taken
	}
	tables := map[string]*schemas.Table{
		"no rows": table.Slice(0, 0), "one row": table.Slice(0, 1), "one row four times": take(0, 0, 0, 0), "a row of nulls": take(0, -1),
	}
	for what, bad := range map[string]float64{"a NaN": math.NaN(), "an infinity": math.Inf(1)} {
		var scalars []schemas.Column
		for _, c := range table.Columns() {
			if numbers, err := schemas.Values[*float64](table, c.Name); err == nil && c.Type() == "float64" {
				numbers[0] = &bad
				scalars = append(scalars, schemas.NewColumn(c.Name, numbers))
			}
			vectors, err := schemas.Values[[]float64](table, c.Name)
			if err == nil && c.Type() == "list<float64>" && len(vectors[0]) > 0 {
				vectors[0] = append([]float64{bad}, vectors[0][1:]...)
				tables[what+" in "+c.Name] = table.With(schemas.NewColumn(c.Name, vectors))
				vectors[0] = vectors[0][1:]
				tables["one entry missing in "+c.Name] = table.With(schemas.NewColumn(c.Name, vectors))
			}
		}
		if len(scalars) > 0 {
			tables[what+" in each number of a row"] = table.With(scalars...)
		}
		if dtypes, err := schemas.Values[string](table, "dtype"); err == nil && dtypes[0] == "float64" {
			images, err := schemas.Values[[]byte](table, "image")
			must(t, err)
			images[0] = append(binary.LittleEndian.AppendUint64(nil, math.Float64bits(bad)), images[0][8:]...)
			tables[what+" in an image"] = table.With(schemas.NewColumn("image", images))
		}
	}
	return tables
}
