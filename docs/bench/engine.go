package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
)

const (
	layers = 10
	leaf   = "j10-50" // a job that no other reads from
)

// graphFiles spells out, for each tool, ten layers of jobs that each join two files of the layer before and add a line.
func graphFiles(jobs int, leafLine string) map[string]string {
	width, files := jobs/layers, map[string]string{}
	var fovea, ninja, dvc strings.Builder
	fovea.WriteString("stages:\n")
	dvc.WriteString("stages:\n")
	ninja.WriteString("rule join\n  command = cat $in >$out; echo $name >>$out\n")
	for layer := 1; layer <= layers; layer++ {
		for i := range width {
			name := fmt.Sprintf("j%d-%d", layer, i)
			a := fmt.Sprintf("j%d-%d", layer-1, i)
			b := fmt.Sprintf("j%d-%d", layer-1, (i+1)%width)
			folder, from, line := "out/", "", name
			if name == leaf {
				line = leafLine
			}
			if layer == 1 {
				folder, from, files["in/"+a] = "in/", "./in/", a+"\n"
			}
			fmt.Fprintf(&fovea,
				"  %s:\n    run: cat \"$a\" \"$b\" >\"$o\"; echo %s >>\"$o\"\n    in: {a: %s, b: %s}\n    out: {o: o.txt}\n",
				name, line, from+a, from+b)
			fmt.Fprintf(&ninja, "build out/%s: join %s %s\n  name = %s\n", name, folder+a, folder+b, line)
			fmt.Fprintf(&dvc,
				"  %s:\n    cmd: cat %s %s >out/%[1]s; echo %[4]s >>out/%[1]s\n    deps: [%[2]s, %[3]s]\n    outs: [out/%[1]s]\n",
				name, folder+a, folder+b, line)
		}
	}
	files["pipeline.yaml"], files["build.ninja"], files["dvc.yaml"], files["out/.keep"] = fovea.String(), ninja.String(), dvc.String(), ""
	files["Snakefile"] = fmt.Sprintf(`W = %d
rule all:
    input: [f"out/j%d-{i}" for i in range(W)]
rule join:
    input: lambda w: [f"{'in' if w.l == '1' else 'out'}/j{int(w.l) - 1}-{(int(w.i) + k) %% W}" for k in (0, 1)]
    output: "out/j{l}-{i}"
    params: lambda w: "%[3]s" if f"j{w.l}-{w.i}" == "%[4]s" else f"j{w.l}-{w.i}"
    shell: "cat {input} >{output}; echo {params} >>{output}"
`, width, layers, leafLine, leaf)
	return files
}

var (
	foveaRun     = []string{"fovea", "run", "-j", "2"}
	ninjaRun     = []string{"ninja", "-j", "2"}
	snakemakeRun = []string{"snakemake", "--cores", "2", "--quiet"}
)

func jobGraph(jobs int) {
	files := graphFiles(jobs, leaf)
	size := humanize.Comma(int64(jobs)) + " jobs"
	dirs := map[string]string{}
	cold := func(args []string) func() cost {
		return func() cost {
			dirs[args[0]] = project(files)
			syscall.Sync()
			return run(dirs[args[0]], args...)
		}
	}
	again := func(args []string, says string) func() cost {
		return func() cost { return run(dirs[args[0]], args...).printed(says) }
	}
	// edited puts a new line in a file, and checks that a run carries it to the leaf's output.
	edited := func(args []string, file, output, says string) func() cost {
		return func() cost {
			line, dir := rand.Text(), dirs[args[0]]
			text := graphFiles(jobs, line)[file]
			if strings.HasPrefix(file, "in/") {
				text = line + "\n"
			}
			must(os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666))
			defer func() { run(dir, "cat", output).printed(line) }()
			return again(args, says)()
		}
	}
	noOp := again(foveaRun, "Up to date")
	if installed("ninja") {
		compare("Cold, "+size, 3, cold(foveaRun), "ninja", cold(ninjaRun))
		alone("The first no-op, "+size, 1, noOp)
		compare("No-op, "+size, 31, noOp, "ninja", again(ninjaRun, "no work"))
	} else {
		alone("Cold, "+size, 3, cold(foveaRun))
		alone("No-op, "+size, 31, noOp)
	}
	if jobs > 1000 {
		return
	}
	if installed("snakemake") {
		cold(snakemakeRun)()
		compare("No-op, "+size, 3, noOp, "Snakemake", again(snakemakeRun, ""))
		ours, theirs := "data/out/"+leaf+"/o.txt", "out/"+leaf
		compare("One leaf's command edited, "+size, 11,
			edited(foveaRun, "pipeline.yaml", ours, ": 1 ran"), "Snakemake", edited(snakemakeRun, "Snakefile", theirs, ""))
		compare("One source edited, so that 65 of "+size+" run", 5,
			edited(foveaRun, "in/j0-50", ours, "65 ran"), "Snakemake", edited(snakemakeRun, "in/j0-50", theirs, ""))
	}
	if installed("dvc") && installed("ninja") {
		cold(ninjaRun)() // DVC would take many minutes to run the jobs itself
		dirs["dvc"] = dirs["ninja"]
		for _, args := range []string{"init --no-scm", "config core.analytics false", "config core.check_update false", "commit --force"} {
			run(dirs["dvc"], append([]string{"dvc"}, strings.Fields(args)...)...)
		}
		compare("No-op, "+size, 3, noOp, "DVC", again([]string{"dvc", "repro"}, "up to date"))
	}
}

func sources() {
	files := map[string]string{"pipeline.yaml": "stages:\n  count: {run: ls \"$in\" >\"$o\", in: {in: ./in}, out: {o: o.txt}}\n"}
	var names strings.Builder
	for i := range 20000 {
		name := fmt.Sprintf("in/%05d.txt", i)
		files[name] = name
		names.WriteString(" " + name)
	}
	files["build.ninja"] = "rule count\n  command = ls in >$out\nbuild o.txt: count" + names.String() + "\n"
	dir := project(files)
	noOp := func() cost { return run(dir, foveaRun...).printed("Up to date") }
	run(dir, foveaRun...)
	if installed("ninja") {
		run(dir, ninjaRun...)
		compare("No-op, a folder of 20,000 files", 21, noOp, "ninja", func() cost { return run(dir, ninjaRun...).printed("no work") })
	}

	dir = project(map[string]string{"pipeline.yaml": files["pipeline.yaml"]})
	large, err := os.Create(filepath.Join(dir, "in"))
	must(err)
	_, err = io.CopyN(large, rand.Reader, 1<<30)
	must(err)
	must(large.Close())
	alone("First run, a file of 1 GiB", 1, func() cost { return run(dir, foveaRun...) })
	alone("No-op, a file of 1 GiB", 21, noOp)
	must(os.RemoveAll(dir))
}

func sweep() {
	for _, jobs := range []int{10000, 100000} {
		dir := project(map[string]string{"pipeline.yaml": fmt.Sprintf(`stages:
  fit: {run: echo "$a $b" >"$o", matrix: {a: {from: 1, to: 100}, b: {from: 1, to: %d}}, out: {o: o.txt}}
  all: {run: ls "$fits", in: {fits: {gather: fit}}}
`, jobs/100)})
		alone("`status`, a sweep of "+humanize.Comma(int64(jobs))+" jobs", 3, func() cost { return run(dir, "fovea", "status") })
	}
}
