package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
)

func scaled(m raster.Image, height, width int) raster.Image {
	return m.Adjust(raster.Options{Frame: raster.Frame{Height: height, Width: width, Filter: "bicubic"}})
}

// scene is a synthetic photograph: patches of colour, with detail at two finer scales.
// At quality 90 it takes about 2 bits a pixel, as a camera's do.
func scene(seed, height, width int) raster.Image {
	random := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)})
	noise := func(rows, columns, channels int) raster.Image {
		m := raster.Image{Bytes: make([]byte, rows*columns*channels), Height: rows, Width: columns, Channels: channels, Depth: 1}
		_, _ = random.Read(m.Bytes) // which cannot fail
		return scaled(m, height, width)
	}
	m, detail, grain := noise(5, 6, 3), noise(height/8, width/8, 1), noise(height, width, 1)
	for i, v := range m.Bytes {
		m.Bytes[i] = byte((24*int(v) + 6*int(detail.Bytes[i/3]) + 2*int(grain.Bytes[i/3])) / 32)
	}
	return m
}

func saveJPEG(path string, m raster.Image, quality int) {
	file, err := m.JPEG(quality)
	must(err)
	must(os.MkdirAll(filepath.Dir(path), 0o777))
	must(os.WriteFile(path, file, 0o666))
}

func each(n int, work func(i int)) {
	must(parallel.Each(runtime.NumCPU(), xslices.Indices(n), func(i int) error {
		work(i)
		return nil
	}))
	// On Linux, a child's peak memory starts at its parent's.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// afresh builds from nothing.
func afresh(dir string, command ...string) cost {
	must(os.RemoveAll(filepath.Join(dir, ".fovea")))
	must(os.RemoveAll(filepath.Join(dir, "data")))
	run(dir, "sync")
	return run(dir, command...)
}

const importPipeline = `params: {with: {}}
stages: {photos: {uses: image.import, in: {files: ./photos}, with: $with, parts: true}}`

func photos() {
	for _, set := range []struct {
		count, height, width int
		draft                bool
	}{{200, 3000, 4000, true}, {4000, 375, 500, false}} {
		dir := project(map[string]string{"pipeline.yaml": importPipeline})
		each(set.count, func(i int) { saveJPEG(filepath.Join(dir, "photos", nameOf(i)), scene(i, set.height, set.width), 90) })
		work := fmt.Sprintf("%d photographs of %d x %d (%s)", set.count, set.width, set.height, humanize.Bytes(uint64(bytesIn(dir))))
		resize := []string{"fovea", "run", "--set", fmt.Sprintf("with={size: 224, draft: %t}", set.draft)}
		for _, peer := range []string{"Pillow", "libvips"} {
			compare(work+", CPU time", 3, func() cost { return cost{time: afresh(dir, resize...).cpu} }, peer, func() cost {
				c := run(dir, "python3", filepath.Join(checkout, "docs/bench/baselines/resize.py"), peer, "photos", fmt.Sprint(set.draft))
				seconds, err := strconv.ParseFloat(strings.TrimSpace(c.output), 64)
				must(err)
				return cost{time: time.Duration(seconds * float64(time.Second))}
			})
		}
		both := medians(3, func() cost { return afresh(dir, resize...) },
			func() cost { return afresh(dir, append([]string{"taskset", "-c", "0"}, resize...)...) })
		fmt.Printf("| The same, wall time | %v, %s | On one core %v | 1/%.2f |\n", both[0], humanize.Bytes(both[0].memory), both[1],
			both[1].time.Seconds()/both[0].time.Seconds())

		c := afresh(dir, "fovea", "run", "--set", "with={decode: false}")
		fmt.Printf("| The same, with decode: false | %v, %s; the store is %.3f times their size | | |\n", c, humanize.Bytes(c.memory),
			float64(bytesIn(dir+"/.fovea"))/float64(bytesIn(dir+"/photos")))
		must(os.RemoveAll(dir))
	}
}

// release runs the example dataset on 20,000 photographs in 10 folders.
func release() {
	dir, made := project(nil), 20_000
	run(dir, "fovea", "init", "--example", "dataset")
	add := func(i int) {
		saveJPEG(filepath.Join(dir, "photos", fmt.Sprint("class", i%10), nameOf(i)), scene(i, 375, 500), 90)
	}
	each(made, add)
	command := []string{"fovea", "run", "--set", "photos=./photos"}
	cold := afresh(dir, command...)
	whole := bytesIn(dir + "/.fovea/store")
	fmt.Printf("| The example dataset on 20,000 photographs, cold | %v, %s; the store has %s | | |\n", cold, humanize.Bytes(cold.memory),
		humanize.Bytes(uint64(whole)))
	for range 9 {
		before := bytesIn(dir + "/.fovea/store")
		add(made)
		made++
		run(dir, "sync")
		c := run(dir, command...).printed("1 of 20,0")
		fmt.Printf("| One more | %v, %.1f%% of cold; the store grows by %.1f%% | | |\n", c, 100*c.time.Seconds()/cold.time.Seconds(),
			100*float64(bytesIn(dir+"/.fovea/store")-before)/float64(whole))
	}
	must(os.RemoveAll(dir))
}

const nearPipeline = `stages:
  photos: {uses: image.import, in: {files: ./photos}, with: {decode: false}, parts: true}
  unique: {uses: image.dedupe, in: {images: photos}, with: {near: true}}`

// near gives one picture in fifty a copy, halved and saved at quality 60.
func near() {
	dir, made := project(map[string]string{"pipeline.yaml": nearPipeline}), 0
	for _, count := range []int{25_000, 50_000, 100_000} {
		each(count-made, func(k int) {
			i := made + k
			m := scene(i, 96, 128)
			saveJPEG(filepath.Join(dir, "photos", fmt.Sprintf("%06d.jpg", i)), m, 90)
			if i%50 == 0 {
				saveJPEG(filepath.Join(dir, "photos", fmt.Sprintf("%06d_copy.jpg", i)), scaled(m, 48, 64), 60)
			}
		})
		made = count
		afresh(dir, "fovea", "run", "photos")
		c, found, wrong := run(dir, "fovea", "run"), 0, -1 // for the header
		for line := range strings.Lines(run(dir, "fovea", "show", "unique:duplicates", "--format", "csv", "--limit", "1000000").output) {
			if strings.HasPrefix(line, line[:6]+"_copy,"+line[:6]) {
				found++
			} else {
				wrong++
			}
		}
		fmt.Printf("| Near copies among %s images | %v, %s; %d of %d found, and %d wrongly | | |\n", humanize.Comma(int64(count)),
			c, humanize.Bytes(c.memory), found, count/50, wrong)
	}
	must(os.RemoveAll(dir))
}
