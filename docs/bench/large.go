package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func baseline(script string, args ...string) []string {
	return append([]string{"python3", filepath.Join(checkout, "docs/bench/baselines", script)}, args...)
}

func imports(module string) bool { return exec.Command("python3", "-c", "import "+module).Run() == nil }

func measure(dir, work string, args ...string) {
	alone(work, 1, func() cost { return run(dir, append([]string{"fovea"}, args...)...) })
}

// memory sorts and filters large pictures, and many small ones.
func memory() {
	dir := project(map[string]string{"pipeline.yaml": `stages:
  photos: {uses: image.import, in: {files: ./photos}, publish: false}
  sorted: {uses: table.sort, in: {table: photos}, with: {by: -id}, publish: false}
  few: {uses: table.filter, in: {table: photos}, with: {where: index() < 8}, publish: false}
  crop: {uses: image.crop, in: {images: few}}
  dedupe: {uses: image.dedupe, in: {images: few}, with: {near: true}}
  encode: {uses: image.encode, in: {images: few}}
  equalize: {uses: image.equalize, in: {images: few}, matrix: {dtype: [float32, float64]}, with: {dtype: $dtype}, publish: false}
  log: {uses: image.log, in: {images: few}}
  resize: {uses: image.resize, in: {images: few}, with: {size: 2000}}
  sheet: {uses: figure.sheet, in: {images: few}}
  export: {uses: dataset.export, in: {images: few}}
`})
	each(64, func(i int) { saveJPEG(filepath.Join(dir, "photos", nameOf(i)), scene(i, 3000, 4000), 90) })
	sorts(dir, "64 photographs of 12 MP", "-id")
	for stage := range strings.FieldsSeq("few crop dedupe encode equalize/dtype=float32 equalize/dtype=float64 log resize sheet export") {
		measure(dir, "8 of them, "+stage, "run", stage)
	}
	must(os.RemoveAll(dir))

	dir = project(map[string]string{"pipeline.yaml": `stages:
  photos: {uses: table.import, in: {file: ./images.parquet}, publish: false}
  sorted: {uses: table.sort, in: {table: photos}, with: {by: score}, publish: false}
`})
	run(dir, baseline("make.py", "images")...)
	sorts(dir, "200,000 images of 64 x 64", "score")
	must(os.RemoveAll(dir))
}

func sorts(dir, what, by string) {
	measure(dir, what+", import", "run", "photos")
	measure(dir, "The same, table.sort", "run", "sorted")
	measure(dir, "The same, show --sort", "show", "photos", "--sort", by)
	measure(dir, "The same, export --sort", "export", "photos", "--sort", by, "sorted.parquet")
	measure(dir, "The same, with --columns id", "export", "photos", "--sort", by, "--columns", "id", "ids.csv")
}

func components() {
	dir := project(map[string]string{"pipeline.yaml": `params: {file: "", k: 1}
stages: {pca: {uses: pca.fit, in: {features: $file}, with: {components: $k}}}`})
	run(dir, baseline("make.py", "features")...)
	for _, c := range []struct{ file, k, work string }{
		{"wide", "10", "2,000 x 4,096"}, {"flat", "10", "2,000 x 4,096 of white noise"}, {"tall", "50", "20,000 x 768"},
	} {
		file, work := "./"+c.file+".parquet", fmt.Sprintf("%s components of %s", c.k, c.work)
		ours := func() cost { return afresh(dir, "fovea", "run", "--set", "file="+file, "--set", "k="+c.k) }
		if !imports("sklearn") {
			alone(work, 3, ours)
			continue
		}
		compare(work, 5, ours, "scikit-learn", func() cost { return run(dir, baseline("pca.py", file, c.k)...) })
		run(dir, "fovea", "export", "pca:spectrum", "--columns", "variance", "variances.csv")
		found, worst := strings.Fields(run(dir, "tail", "-n", "+2", "variances.csv").output), 0.0
		for i, exact := range strings.Fields(run(dir, baseline("pca.py", file, c.k, "full")...).output) {
			worst = max(worst, math.Abs(number(found[i])/number(exact)-1))
		}
		fmt.Printf("| Its variances, relative to those of a full SVD | off by %.0e | | |\n", worst)
	}
}

func number(text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	must(err)
	return x
}

func tables() {
	dir := project(map[string]string{"pipeline.yaml": `params: {file: ./a.parquet}
stages:
  rows: {uses: table.import, in: {file: $file}, publish: false}
  joined: {uses: table.join, in: {table: ./a.parquet, labels: ./labels.parquet}, publish: false}
`})
	run(dir, baseline("make.py", "rows")...)
	for _, file := range []string{"a", "b", "shuffled"} {
		run(dir, "fovea", "run", "rows", "--set", "file=./"+file+".parquet")
	}
	for _, c := range []struct{ work, ours, says, theirs string }{
		{"diff", "diff rows@1 rows@2", "5000 changed", "diff a.parquet b.parquet"},
		{"diff with the rows shuffled", "diff rows@1 rows@3", "5000 changed", "diff a.parquet shuffled.parquet"},
		{"table.join with shuffled labels", "run joined --force", "1 ran", "join a.parquet labels.parquet"},
	} {
		ours := func() cost { return run(dir, strings.Fields("fovea "+c.ours)...).printed(c.says) }
		alone(c.work+", 5 million rows", 1, ours)
		if imports("duckdb") {
			compare("The same", 3, ours, "DuckDB", func() cost { return run(dir, baseline("tables.py", strings.Fields(c.theirs)...)...) })
		}
	}
}
