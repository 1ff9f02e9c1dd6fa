package main

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages"
)

// runScans runs a pipeline file in dir as far as one stage, and reads that stage's table.
func runScans(t *testing.T, dir, text, stage string, set ...string) *schemas.Table {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file := filepath.Join(dir, "pipeline.yaml")
	check(os.WriteFile(file, []byte(text), 0o666))
	p, err := pipeline.Load(file, pipeline.Options{Kinds: stages.Kinds(), Studies: stages.Studies(), Set: set})
	check(err)
	_, err = p.Run(t.Context(), pipeline.RunOptions{Select: []string{stage}})
	check(err)
	reader, err := p.Open(t.Context(), stage)
	check(err)
	table, err := reader.ReadAll()
	check(err)
	return table
}

func scansExample(t *testing.T) string {
	text, err := os.ReadFile(inRoot("docs/examples/scans/pipeline.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestScansRecoverTheGridOfRealHeads(t *testing.T) {
	testenv.Long(t)
	results := runScans(t, t.TempDir(), scansExample(t), "results", "meshes="+testenv.Data(t, "ict-facekit"))
	type result struct {
		schemas.Metric
		Method string `col:"method"`
	}
	rows, err := schemas.Decode[result](results)
	if err != nil {
		t.Fatal(err)
	}
	measured := map[string]*float64{}
	for _, row := range rows {
		measured[row.Method+" "+row.Name] = row.Value
	}
	for name, within := range map[string][2]float64{
		"mlp dichotomy_error":  {-1, 0.04},
		"mlp grid_spearman":    {0.85, 2},
		"mlp separation":       {8, math.Inf(1)},
		"half grid_spearman":   {0.85, 2},
		"untrained separation": {0, 2.5},
	} {
		if value := measured[name]; value == nil {
			t.Errorf("there is no %s", name)
		} else if !(within[0] < *value && *value < within[1]) {
			t.Errorf("%s is %v, outside %v", name, *value, within)
		}
	}
}

// These heads have none of the parts that the example hides, and no shoulders to crop.
func TestScansKeepTheWholeOfOtherHeads(t *testing.T) {
	source, project := t.TempDir(), t.TempDir()
	runScans(t, source, `version: 1
stages:
  traits: {uses: head.sample, with: {count: 4}}
  meshes: {uses: head.mesh, in: {traits: traits}, with: {detail: 0.5, hair: false}}
  files: {uses: mesh.export, in: {meshes: meshes}}
  read: {uses: mesh.import, in: {files: files}}
`, "read")
	frontal := runScans(t, project, scansExample(t), "frontal", "meshes="+filepath.Join(source, "data", "out", "files"))
	images, err := schemas.Decode[schemas.Image](frontal)
	if err != nil {
		t.Fatal(err)
	}
	// The mean head fills 400/1.2 rows.
	if len(images) != 18 || images[0].Height < 333 {
		t.Errorf("there are %d images, of %d rows", len(images), images[0].Height)
	}
}
