package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages"
)

// formatsPipeline gives one kind a table in each way that chooses a reader.
const formatsPipeline = `
stages:
  fractals: {uses: fractal.quatjul, with: {size: 8, rows: 1, columns: 1, exemplars: 1}}
  fields: {uses: image.log, in: {images: fractals}, with: {size: 3}}
  parquet: {uses: table.sort, in: {table: ./a.parquet}, with: {by: x}}
  parquet-folder: {uses: table.sort, in: {table: ./plain/}, with: {by: x}}
  partitioned: {uses: table.sort, in: {table: ./sites/}, with: {by: x}}
  one-partition: {uses: table.sort, in: {table: [./a.parquet, ./sites/site=1/a.parquet]}, with: {by: x}}
  csv: {uses: table.sort, in: {table: ./a.csv}, with: {by: x}}
  csv-folder: {uses: table.sort, in: {table: ./mixed/}, with: {by: x}}
  csv-glob: {uses: table.sort, in: {table: "./mixed/*/*.TSV"}, with: {by: x}}
  json: {uses: table.sort, in: {table: ./a.jsonl}, with: {by: x}}
  imported: {uses: table.import, in: {file: ./a.parquet}}
  made: {run: 'printf "x\n5\n" >a.csv; mkdir more; printf "x\n6\n" >more/a.csv', out: {file: a.csv, folder: more/}}
  stored-csv: {uses: table.sort, in: {table: "made:file"}, with: {by: x}}
  stored-folder: {uses: table.sort, in: {table: "made:folder"}, with: {by: x}}
`

func writeFormatsProject(t *testing.T, dir string) {
	t.Helper()
	var parquet strings.Builder
	writer := schemas.NewWriter(&parquet)
	if err := writer.Write(schemas.NewTable(schemas.NewColumn("x", []int{1}))); err != nil {
		t.Fatal(err)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"pipeline.yaml": formatsPipeline, "a.csv": "x\n2\n", "a.jsonl": `{"x": 3}`, "mixed/deep/b.TSV": "x\n4\n",
		"a.parquet": parquet.String(), "plain/a.parquet": parquet.String(),
		"mixed/a.parquet": parquet.String(), "sites/site=1/a.parquet": parquet.String(),
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
}

func TestEditOfAReaderRerunsTheJobsThatUseIt(t *testing.T) {
	dir := t.TempDir()
	writeFormatsProject(t, dir)
	p, err := pipeline.Load(filepath.Join(dir, "pipeline.yaml"), pipeline.Options{Kinds: stages.Kinds()})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.Run(t.Context(), pipeline.RunOptions{}); err != nil {
		t.Fatal(err)
	}
	const textual, always = "schemas/internal/textual/", "imported stored-folder "
	const csv = always + "csv csv-folder csv-glob stored-csv "
	for _, c := range []struct{ name, file, from, to, reruns string }{
		{"a comment", textual + "csv.go", "// ", "// Note: ", ""},
		{"CSV", textual + "csv.go", "return f.rows", "return f.rows + 1", csv},
		{"JSON", textual + "json.go", "return f.rows", "return f.rows + 1", always + "json"},
		{"the types of cells", textual + "guess.go", `"#N/A", `, "", csv + "json partitioned one-partition"},
		{"arithmetic", "stages/internal/filter/log.go", " * ", " / ", "fields"},
	} {
		t.Run(c.name, func(t *testing.T) {
			editSource(t, c.file, c.from, c.to)
			jobs, err := p.Status(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for _, job := range jobs {
				want, reasons := slices.Contains(strings.Fields(c.reruns), job.Name), strings.Join(job.Reasons, "; ")
				if (job.State == pipeline.MustRun) != want || want != codeChanged.MatchString(reasons) {
					t.Errorf("%s: %s (%s)", job.Name, job.State, reasons)
				}
			}
		})
	}

	t.Run("another format is no change of code", func(t *testing.T) {
		swapped := strings.NewReplacer("table: ./a.csv", "table: ./plain/a.parquet", "table: ./a.parquet", "table: ./mixed/deep/b.TSV")
		text := strings.Replace(swapped.Replace(formatsPipeline), `n5`, `n7`, 1)
		if err := os.WriteFile(filepath.Join(dir, "pipeline.yaml"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		jobs, err := p.Status(t.Context(), "csv", "parquet", "stored-csv")
		if err != nil {
			t.Fatal(err)
		}
		for _, job := range jobs {
			reasons := strings.Join(job.Reasons, "; ")
			if job.State == pipeline.Fresh || strings.Contains(reasons, "code") || strings.Contains(reasons, "unset") {
				t.Errorf("%s: %s (%s)", job.Name, job.State, reasons)
			}
		}
	})
}

var codeChanged = regexp.MustCompile(`^the code of [a-z.]+ changed$`)
