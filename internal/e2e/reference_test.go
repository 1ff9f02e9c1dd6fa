package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/stages"
)

func printedReference(t *testing.T, format string) []byte {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "fovea", "kinds", "--format", format).Output()
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func TestReferenceIsCurrent(t *testing.T) {
	for format, file := range map[string]string{"markdown": "docs/kinds.md", "schema": "schemas/pipeline.schema.json"} {
		if committed, _ := os.ReadFile(inRoot(file)); !bytes.Equal(committed, printedReference(t, format)) {
			t.Errorf("%s is out of date; rewrite it with: go generate .", file)
		}
	}
}

// schemaValidator judges YAML as an editor would. Compiling also checks the schema against that of draft 7.
func schemaValidator(t *testing.T) func(text string) error {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(printedReference(t, "schema")))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("pipeline.schema.json", document); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("pipeline.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) error {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		return schema.Validate(value)
	}
}

func TestSchemaPassesEveryPipeline(t *testing.T) {
	validate, count := schemaValidator(t), 0
	check := func(name string, b fencedBlock) {
		if !b.hasKey("stages") {
			return
		}
		count++
		if err := validate(b.text); err != nil {
			t.Errorf("%s:%d: %v", name, b.line, err)
		}
	}
	err := fs.WalkDir(os.DirFS(inRoot(".")), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || path == "data"): // what git and runs leave
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(path) != ".yaml" || path == "docs/go/pipeline.yaml": // which uses a kind of its own
			return nil
		}
		text, err := os.ReadFile(inRoot(path))
		check(path, fencedBlock{line: 1, language: "yaml", text: string(text)})
		return err
	})
	for _, page := range manualPages(t) {
		for _, block := range fencedBlocks(t, page) {
			check(page, block)
		}
	}
	if err != nil || count < 10 {
		t.Fatalf("found %d pipelines: %v", count, err)
	}
}

func TestSchemaAgreesWithCheck(t *testing.T) {
	const valid = `version: 1
x-small: &small {size: 16}
params: {sigma: 0.6}
stages:
  images: {uses: fractal.quatjul, with: {<<: *small, window: [-2, 2, -1, 1]}}
  features: {uses: image.log, in: {images: images}, with: {size: 9, sigma: $sigma, stride: null}}
  grid: {uses: table.grid, with: {columns: {name: n, count: 2}}}
  map: {uses: figure.scatter, in: {table: features}, with: {format: png}}
  study: {uses: study.ldr, in: {features: features}, with: {trials: 2}}
  fit: {run: "true", matrix: {seed: {from: 1, to: 3}}, out: {m: {path: m.json, schema: metrics}},
    resources: {cpus: 1}, retries: 1, publish: false}
  all: {uses: table.concat, in: {tables: {gather: fit}}}
`
	validate := schemaValidator(t)
	mistakes := [][2]string{
		{"", ""},
		{"version: 1", "version: 2"}, {"params:", "parameters:"}, {"stages:", "steps:"}, {"  all:", "  All:"},
		{"image.log", "image.lgo"}, {"size: 9", "szie: 9"}, {"size: 9", "size: 9.5"}, {"size: 9", "size: 1"}, {"size: 9", "size: big"},
		{"size: 16", "size: [16]"}, {"-1, 1]", "-1, one]"}, {"format: png", "format: jpeg"}, {"trials: 2", "trails: 2"},
		{"{images: images}", "{image: images}"}, {"in: {images: images}, ", ""}, {"name: n, ", ""},
		{", with: {columns: {name: n, count: 2}}", ""},
		{`run: "true"`, `cmd: "true"`}, {`run: "true", `, ""}, {`run: "true"`, `run: "true", uses: table.grid`},
		{"uses: table.concat", "uses: table.concat, out: {t: t.csv}"},
		{"from: 1, to: 3", "from: 1"}, {"to: 3", "to: 3, by: 1"}, {"schema: metrics", "schema: metric"}, {"path: m.json, ", ""},
		{"cpus: 1", "cpu: 1"}, {"cpus: 1", "cpus: 0"}, {"retries: 1", "retries: -1"}, {"publish: false", "publish: never"},
		{"gather: fit", "gahter: fit"},
	}
	for i, mistake := range mistakes {
		text, file := strings.Replace(valid, mistake[0], mistake[1], 1), filepath.Join(t.TempDir(), "pipeline.yaml")
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		_, checked := pipeline.Load(file, pipeline.Options{Kinds: stages.Kinds(), Studies: stages.Studies()})
		if validated := validate(text); (validated == nil) != (i == 0) || (checked == nil) != (i == 0) {
			t.Errorf("with %q for %q, the schema says: %v\nand check: %v", mistake[1], mistake[0], validated, checked)
		}
	}
}
