package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/image/draw"
)

const growingPipeline = `version: 1
stages:
  images: {uses: image.import, in: {files: ./photos, labels: ./labels.csv}, with: {grey: true}, parts: true}
  features: {uses: image.log, in: {images: images}, with: {pool: [8, 8]}}
  embed:
    run: python3 "$script" "$rows" "$o"
    in: {script: ./embed.py, rows: {each: features, columns: [features]}}
    out: {o: embeddings.parquet}
`

var withoutParts = strings.NewReplacer(", parts: true", "", "{each: features, columns: [features]}", "features").Replace(growingPipeline)

// An album is a project with a folder of synthetic JPEGs, all different, and a sheet of their labels.
type album struct {
	dir    string
	size   image.Rectangle
	labels map[string]string
	made   int
}

func newAlbum(photos, height, width int) *album {
	script, err := os.ReadFile(filepath.Join(checkout, "docs/examples/growing/code/embed.py"))
	must(err)
	a := &album{size: image.Rect(0, 0, width, height), labels: map[string]string{}}
	a.dir = project(map[string]string{"pipeline.yaml": growingPipeline, "embed.py": string(script), "photos/.keep": ""})
	a.add(photos)
	return a
}

// nameOf scatters new photos among the old.
func nameOf(i int) string { return fmt.Sprintf("p%07d.jpg", i*7919%1_000_003) }

func (a *album) path(name string) string { return filepath.Join(a.dir, "photos", name) }

func (a *album) add(photos int) {
	for range photos {
		a.put(nameOf(a.made))
	}
}

// put writes a photo that is unlike any before it.
func (a *album) put(name string) {
	a.made++
	random := rand.New(rand.NewPCG(uint64(a.made), 1))
	coarse, photo := image.NewRGBA(image.Rect(0, 0, a.size.Dx()/8, a.size.Dy()/8)), image.NewRGBA(a.size)
	for i := range coarse.Pix {
		coarse.Pix[i] = uint8(random.Uint32()) | uint8(255*(i%4/3))
	}
	draw.ApproxBiLinear.Scale(photo, a.size, coarse, coarse.Rect, draw.Src, nil)
	var file bytes.Buffer
	must(jpeg.Encode(&file, photo, nil))
	must(os.WriteFile(a.path(name), file.Bytes(), 0o666))
	a.labels[name] = fmt.Sprintf("species%d,%d", random.IntN(20), random.IntN(1000))
}

func (a *album) remove(name string) {
	must(os.Remove(a.path(name)))
	delete(a.labels, name)
}

func (a *album) run() cost {
	sheet := []byte("file,species,weight\n")
	for name, label := range a.labels {
		sheet = fmt.Appendf(sheet, "%s,%s\n", name, label)
	}
	must(os.WriteFile(filepath.Join(a.dir, "labels.csv"), sheet, 0o666))
	return a.rerun()
}

func (a *album) rerun() cost { return run(a.dir, "fovea", "run", "--json") }

// cold builds one of the two pipelines from nothing.
func (a *album) cold(pipeline string) cost {
	must(os.RemoveAll(filepath.Join(a.dir, ".fovea")))
	must(os.RemoveAll(filepath.Join(a.dir, "data")))
	must(os.WriteFile(filepath.Join(a.dir, "pipeline.yaml"), []byte(pipeline), 0o666))
	run(a.dir, "sync")
	return a.run()
}

func (a *album) storeBytes() int64 { return bytesIn(filepath.Join(a.dir, ".fovea/store")) }

func bytesIn(dir string) (bytes int64) {
	must(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if info, infoErr := entry.Info(); err == nil && infoErr == nil && !entry.IsDir() {
			bytes += info.Size()
		}
		return err
	}))
	return bytes
}

func (a *album) parts() int {
	files, err := os.ReadDir(filepath.Join(a.dir, "data/out/images/images.parquet"))
	must(err)
	return len(files)
}

var embedded = regexp.MustCompile(`"job":"embed".*"rows_ran":(\d+)`)

func rowsEmbedded(c cost) int {
	match := embedded.FindStringSubmatch(c.output)
	if match == nil {
		return 0
	}
	rows, _ := strconv.Atoi(match[1])
	return rows
}

func growing() {
	if !installed("python3") {
		return
	}
	a := newAlbum(20_000, 240, 320)
	compare("20,000 photographs, cold", 3, func() cost { return a.cold(growingPipeline) },
		"without parts", func() cost { return a.cold(withoutParts) })
	cold := a.cold(growingPipeline)
	run(a.dir, "fovea", "export", "features", "none.parquet", "--limit", "0")
	python := medians(5, func() cost { return run(a.dir, "python3", "embed.py", "none.parquet", "out.parquet") })[0]
	fmt.Printf("| Python's own start: the script on no rows | %v | | |\n", python)
	alone("The same, no-op", 5, a.rerun)
	edits := 0
	next := func() string { edits++; return nameOf(edits) }
	measure := func(work string, change func()) {
		var growth int64
		var rows []string
		c := medians(5, func() cost {
			change()
			before, c := a.storeBytes(), a.run()
			growth, rows = max(growth, a.storeBytes()-before), append(rows, strconv.Itoa(rowsEmbedded(c)))
			if rowsEmbedded(c) > 0 {
				c.time -= python.time
			}
			return c
		})[0]
		fmt.Printf("| %s | %v beyond Python's start, %.1f%% of cold; the store grows by at most %.2f%%; rows embedded: %s | | |\n", work,
			c, 100*c.time.Seconds()/cold.time.Seconds(), 100*float64(growth)/float64(a.storeBytes()), strings.Join(rows, ", "))
	}
	measure("Add one", func() { a.add(1) })
	measure("Replace one", func() { a.put(next()) })
	measure("Delete one", func() { a.remove(next()) })
	measure("Correct a label", func() { a.labels[next()] = "corrected,1" })
	measure("Rename one", func() {
		name := next()
		must(os.Rename(a.path(name), a.path("renamed-"+name)))
		a.labels["renamed-"+name] = a.labels[name]
		delete(a.labels, name)
	})
	for before := a.parts(); a.parts() <= before; {
		before = a.parts()
		a.add(1)
		size, c := a.storeBytes(), a.run()
		if c.time -= python.time; a.parts() > before {
			fmt.Printf("| Add one that makes a new cut | %v beyond Python's start, %.1f%% of cold; the store grows by %.2f%% | | |\n",
				c, 100*c.time.Seconds()/cold.time.Seconds(), 100*float64(a.storeBytes()-size)/float64(size))
		}
	}
	measure("Add 100", func() { a.add(100) })
	must(os.RemoveAll(a.dir))
}

func many() {
	if !installed("python3") {
		return
	}
	a := newAlbum(0, 32, 32)
	for _, photos := range []int{50_000, 100_000, 200_000} {
		a.add(photos - a.made)
		alone(humanize.Comma(int64(photos))+" small images, cold", 1, func() cost { return a.cold(growingPipeline) })
	}
	alone("The same, no-op", 5, a.rerun)
	alone("The same, and one more", 5, func() cost {
		a.add(1)
		return a.run().printed(`"rows_ran":1,`)
	})
	must(os.RemoveAll(a.dir))
}
