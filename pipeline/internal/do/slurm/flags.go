package slurm

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
)

// reserved are the flags of sbatch by which Fovea finds and follows its jobs.
var reserved = []string{
	"--array", "-a", "--job-name", "-J", "--output", "-o", "--error", "-e", "--export", "--export-file",
	"--wait", "-W", "--wrap", "--test-only", "--clusters", "-M", "--quiet", "-Q",
}

// An option is one flag of sbatch, whose name may be abbreviated.
type option struct {
	name, value string
	words       []string // as sbatch gets it
}

func newOption(name, value string) option { return option{name, value, []string{name + "=" + value}} }

func (o option) is(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == o.name || len(o.name) > 2 && strings.HasPrefix(name, o.name)
	})
}

// parseOptions takes a value after an equals sign, after a space as in an #SBATCH line, or as the next entry.
func parseOptions(flags []string) (options []option) {
	for _, flag := range flags {
		o := option{name: flag, words: []string{flag}}
		end := strings.IndexAny(flag, "= ")
		switch last := len(options) - 1; {
		case !strings.HasPrefix(flag, "-") && last >= 0:
			options[last].value, options[last].words = flag, append(options[last].words, flag)
			continue
		case end > 0 && flag[end] == ' ':
			o.name, o.value = flag[:end], strings.TrimSpace(flag[end:])
			o.words = []string{o.name, o.value}
		case len(flag) > 2 && flag[1] != '-':
			o.name, o.value = flag[:2], flag[2:]
		case end > 0:
			o.name, o.value = flag[:end], flag[end+1:]
		}
		options = append(options, o)
	}
	return options
}

func has(options []option, names ...string) bool {
	return slices.ContainsFunc(options, func(o option) bool { return o.is(names...) })
}

// flagsFor lets the user's own flags win. They come last, and ours are left out where sbatch would refuse both or obey ours.
func flagsFor(r graph.Resources) ([]string, error) {
	own := parseOptions(r.Slurm)
	if signal := os.Getenv("SBATCH_SIGNAL"); signal != "" {
		own = slices.Insert(own, 0, newOption("--signal", signal))
	}
	flags := []string{"--nodes=1"}
	add := func(flag string, rivals ...string) {
		if !has(own, rivals...) {
			flags = append(flags, flag)
		}
	}
	add("--ntasks=1", "--nodes", "-N", "--ntasks-per-node", "--ntasks-per-gpu")
	add("--no-requeue")
	add(fmt.Sprint("--cpus-per-task=", r.CPUs), "--cpus-per-gpu")
	gpus := ""
	if r.GPUs > 0 && !has(own, "--gpus", "-G", "--gpus-per-node", "--gpus-per-socket", "--gpus-per-task") {
		gpus = fmt.Sprint("gpu:", r.GPUs)
		flags = append(flags, "--gres="+gpus)
	}
	if r.Memory > 0 {
		add(fmt.Sprintf("--mem=%dM", (r.Memory-1)>>20+1), "--mem-per-cpu", "--mem-per-gpu")
	}
	if r.Time > 0 {
		flags = append(flags, fmt.Sprintf("--time=%d", minutes(r.Time)))
	}
	for _, o := range own {
		switch {
		case o.is(reserved...):
			return nil, fmt.Errorf("the flag %s would keep Fovea from following the job; take it out of slurm, under resources", o.name)
		case o.is("--gres") && gpus != "" && !strings.Contains(o.value, "gpu"): // only the last --gres counts
			o = newOption("--gres", gpus+","+o.value)
		case o.is("--signal"):
			o = newOption("--signal", toWorker(o.value))
		}
		flags = append(flags, o.words...)
	}
	return flags, nil
}

// stepSignal matches a value of --signal that sends USR1 or USR2 to the steps of srun only.
var stepSignal = regexp.MustCompile(`^(?i)(?:(R):)?((?:(?:SIG)?USR[12]|10|12)(?:@\d+)?)$`)

// toWorker has such a signal sent to the worker, which forwards it, since most commands start no step.
func toWorker(signal string) string { return stepSignal.ReplaceAllString(signal, "${1}B:${2}") }

func minutes(limit time.Duration) int64 { return int64((limit-1)/time.Minute + 1) }

// ownLimit is the time limit that the worker enforces. It has none if Slurm's SIGTERM would follow its own too closely,
// and interrupt a command that is saving a checkpoint.
func ownLimit(r graph.Resources, killWait time.Duration) time.Duration {
	spare := time.Duration(minutes(r.Time))*time.Minute - r.Time
	if spare < killWait && !has(parseOptions(r.Slurm), "--time", "-t") {
		return 0
	}
	return r.Time
}

// literal keeps sbatch from reading a path as a pattern.
func literal(path string) string { return strings.ReplaceAll(path, "%", "%%") }
