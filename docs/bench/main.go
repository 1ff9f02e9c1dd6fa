// Bench measures Fovea beside its peers, and prints a Markdown table. Run it from the top of the checkout:
//
//	go run ./docs/bench [NAME...]
//
// A peer that is not installed is left out.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

var benchmarks = []struct {
	name string
	run  func()
}{
	{"graph", func() { jobGraph(1000) }},
	{"large", func() { jobGraph(10000) }},
	{"sources", sources},
	{"kernels", kernels},
	{"scaling", scaling},
	{"sweep", sweep},
	{"studies", studies},
	{"growing", growing},
	{"many", many},
	{"photos", photos},
	{"release", release},
	{"near", near},
	{"ui", browse},
	{"memory", memory},
	{"pca", components},
	{"tables", tables},
}

var checkout, scratch string

func main() {
	var err error
	checkout, err = os.Getwd()
	must(err)
	scratch, err = os.MkdirTemp("", "fovea-bench")
	must(err)
	defer os.RemoveAll(scratch)
	for name, value := range map[string]string{
		"CGO_ENABLED": "0", "DVC_NO_ANALYTICS": "1", "FOVEA_STORE": "", "FOVEA_REMOTE": "", "PATH": scratch + ":" + os.Getenv("PATH"),
	} {
		must(os.Setenv(name, value))
	}
	run(checkout, "go", "build", "-o", scratch+"/fovea", ".")
	fmt.Printf("%d cores, %s\n\n| Work | Fovea | Peer | Fovea's time over the peer's |\n|---|---|---|---|\n",
		runtime.NumCPU(), runtime.Version())
	for _, b := range benchmarks {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], b.name) {
			b.run()
		}
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	if err != nil {
		log.Printf("%s is not installed, and is left out", program)
	}
	return err == nil
}

// project makes a new folder with some files in it.
func project(files map[string]string) string {
	dir, err := os.MkdirTemp(scratch, "")
	must(err)
	for name, text := range files {
		must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

// A cost is wall time, CPU time and peak memory, with what was printed.
type cost struct {
	time, cpu time.Duration
	memory    uint64
	output    string
}

func byTime(a, b cost) int { return int(a.time - b.time) }

func run(dir string, args ...string) cost {
	output, err := os.Create(filepath.Join(scratch, "output"))
	must(err)
	defer output.Close()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
	start := time.Now()
	failure := cmd.Run()
	took := time.Since(start)
	text, err := os.ReadFile(output.Name())
	must(err)
	if failure != nil {
		log.Fatalf("%v in %s: %v\n%s", args, dir, failure, text)
	}
	memory := uint64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		memory *= 1024
	}
	return cost{took, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), memory, string(text)}
}

// printed guards a measurement against timing the wrong work.
func (c cost) printed(text string) cost {
	if !strings.Contains(c.output, text) {
		log.Fatalf("expected %q in:\n%s", text, c.output)
	}
	return c
}

// medians takes turns between the measurements, so that a busy spell slows them alike.
func medians(rounds int, measures ...func() cost) []cost {
	all := make([][]cost, len(measures))
	for range rounds {
		for i, measure := range measures {
			all[i] = append(all[i], measure())
		}
	}
	middle := make([]cost, len(all))
	for i, costs := range all {
		slices.SortFunc(costs, byTime)
		middle[i] = costs[rounds/2]
	}
	return middle
}

func (c cost) String() string {
	if c.time < time.Second {
		return fmt.Sprintf("%.3g ms", c.time.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", c.time.Seconds())
}

func compare(work string, rounds int, ours func() cost, peer string, theirs func() cost) {
	c := medians(rounds, ours, theirs)
	ratio := c[0].time.Seconds() / c[1].time.Seconds()
	text := fmt.Sprintf("%.1f", ratio)
	if ratio < 0.9 {
		text = "1/" + humanize.FtoaWithDigits(1/ratio, 1)
	}
	fmt.Printf("| %s | %v | %s %v | %s |\n", work, c[0], peer, c[1], text)
}

func alone(work string, rounds int, ours func() cost) {
	c := medians(rounds, ours)[0]
	fmt.Printf("| %s | %v, %s | | |\n", work, c, humanize.Bytes(c.memory))
}
