package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const fractals = `params: {exemplars: 7, step: 0.015}
stages:
  images: {uses: fractal.quatjul, with: {exemplars: $exemplars, ck_step: $step}}
  equalized: {uses: image.equalize, in: {images: images}, with: {dtype: float32}, publish: false}
  features: {uses: image.log, in: {images: equalized}, with: {size: 9, sigma: 0.6}}
  training: {uses: table.filter, in: {table: features}, with: {where: exemplar % 2 == 0}}
  networks:
    uses: mlp.fit
    in: {features: training}
    with: $shape
    matrix:
      shape:
        cases:
          mlp: {trials: 10}
          bottleneck: {trials: 10, hidden: [30, 2, 18], linear: 2, rate: 0.1, epochs: 1500}
`

// kernels times the whole of Fovea's process, and of the peers only the loop.
func kernels() {
	files := map[string]string{"pipeline.yaml": fractals}
	for _, name := range []string{"quatjul.c", "ldr.py", "time_one.py"} {
		text, err := os.ReadFile(filepath.Join(checkout, "docs", "bench", "baselines", name))
		must(err)
		files[name] = string(text)
	}
	dir := project(files)
	render := func() cost { return run(project(files), "fovea", "run", "images") }
	train := func() cost { return run(dir, "fovea", "run", "--force", "networks").printed("2 ran") }
	run(dir, "fovea", "run", "training")
	if !installed("gcc") || exec.Command("python3", "-c", "import numpy; from scipy.optimize import isotonic_regression").Run() != nil {
		alone("Rendering 126 fractals", 5, render)
		alone("Training `mlp` and `bottleneck`, ten trials each", 5, train)
		return
	}
	run(dir, "gcc", "-O2", "-ffp-contract=off", "-shared", "-fPIC", "quatjul.c", "-o", "libquatjul.so")
	baseline := func(work string, threads int) cost {
		output := run(dir, "env", "OPENBLAS_NUM_THREADS="+strconv.Itoa(threads), "python3", "time_one.py", work).output
		seconds, err := strconv.ParseFloat(strings.TrimSpace(output), 64)
		must(err)
		return cost{time: time.Duration(seconds * float64(time.Second))}
	}
	compare("Rendering 126 fractals", 5, render, "C", func() cost { return baseline("render", 1) })
	compare("Training `mlp` and `bottleneck`, ten trials each", 3, train, "NumPy", func() cost {
		return slices.MinFunc([]cost{baseline("train", 1), baseline("train", runtime.NumCPU())}, byTime)
	})
}

func scaling() {
	for _, times := range []int{1, 10, 100} {
		dir := project(map[string]string{"pipeline.yaml": fractals})
		alone(fmt.Sprintf("Render, equalise and filter %s images", humanize.Comma(int64(126*times))), 1, func() cost {
			return run(dir, "fovea", "run", "features", fmt.Sprint("--set=exemplars=", 7*times),
				fmt.Sprint("--set=step=", 0.015/float64(times)))
		})
		must(os.RemoveAll(dir))
	}
}

func studies() {
	dir := project(nil)
	run(dir, "fovea", "init")
	alone("The default pipeline, cold", 1, func() cost { return run(dir, "fovea", "run") })
	alone("The default pipeline, no-op", 11, func() cost { return run(dir, "fovea", "run").printed("Up to date") })
	alone("The default pipeline, after `--set fractal_sigma=0.8`", 1, func() cost {
		return run(dir, "fovea", "run", "--set", "fractal_sigma=0.8")
	})
}
