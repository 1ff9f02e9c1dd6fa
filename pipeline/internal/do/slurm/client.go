package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Installed says which of Slurm's programs is missing. Only sacct may be.
func Installed() error {
	for _, program := range []string{"sbatch", "squeue", "scancel", "scontrol"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("--executor slurm needs %s, which is not on PATH; run this on the cluster's login node", program)
		}
	}
	return nil
}

// misleading are variables that would hide jobs from us, or give a job the driver's own GPUs and place in an array.
// The cluster is always named by a flag.
var misleading = []string{
	"SQUEUE_", "SCANCEL_", "SBATCH_WAIT=", "SBATCH_ARRAY_INX=", "SBATCH_CLUSTERS=", "SLURM_CLUSTERS=", "SLURM_ARRAY_",
	"CUDA_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES=", "GPU_DEVICE_ORDINAL=", "ZE_AFFINITY_MASK=",
}

// environ is for Slurm's programs, and so for the jobs. If the driver is itself a job, theirs must not describe its allocation.
func environ() []string {
	inJob := os.Getenv("SLURM_JOB_ID") != ""
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		starts := func(prefixes ...string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
		}
		return starts(misleading...) || inJob && starts("SLURM_", "SRUN_") && !starts("SLURM_CONF", "SLURM_JWT=")
	})
}

// askedClusters is where the user wants jobs to go, or "".
func askedClusters() string { return cmp.Or(os.Getenv("SLURM_CLUSTERS"), os.Getenv("SBATCH_CLUSTERS")) }

func onCluster(cluster string, args []string) []string {
	if cluster == "" {
		return args
	}
	return slices.Concat([]string{"--clusters=" + cluster}, args)
}

// call runs one of Slurm's programs, out of the reach of Ctrl-C. The cluster is "" for the default one.
func call(ctx context.Context, cluster, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 5*time.Minute, errors.New("it timed out after 5 minutes"))
	defer cancel()
	cmd := exec.CommandContext(ctx, program, onCluster(cluster, args)...)
	cmd.SysProcAttr, cmd.WaitDelay, cmd.Env = &syscall.SysProcAttr{Setpgid: true}, time.Second, environ()
	output, err := cmd.Output()
	if exit, is := errors.AsType[*exec.ExitError](err); is {
		said := strings.ReplaceAll(strings.TrimSpace(string(exit.Stderr)), program+": error: ", "")
		err = errors.New(cmp.Or(strings.ReplaceAll(strings.TrimPrefix(said, program+": "), "\n", "; "), exit.Error()))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", program, cmp.Or(context.Cause(ctx), err))
	}
	return string(output), nil
}

// passing matches what Slurm's programs say of a controller that is busy, full or restarting, and not of one that refuses.
var passing = regexp.MustCompile(`(?i)timed out|unable to contact slurm controller|standby mode|zero bytes were transmitted|` +
	`(communication \w+|message (send|receive)) failure|unexpected message received|connection (refused|reset)|` +
	`transport endpoint is not connected|temporarily (unavailable|disabled)|job record, try again|nodes are busy|rate limit`)

// A site is what matters of a cluster's configuration.
type site struct {
	name       string
	arrayLimit int
	killWait   time.Duration
}

// parseSite reads `scontrol show config`.
func parseSite(config string) site {
	word := func(setting string) string {
		found := regexp.MustCompile(`\b` + setting + ` *= *([^\s,]+)`).FindStringSubmatch(config)
		if found == nil {
			return ""
		}
		return found[1]
	}
	number := func(setting string, otherwise int) int {
		n, err := strconv.Atoi(word(setting))
		if err != nil {
			return otherwise
		}
		return n
	}
	size := number("MaxArraySize", 1)
	return site{
		name:       word("ClusterName"),
		arrayLimit: max(1, min(size, number("max_array_tasks", size))), // 0 turns arrays off
		killWait:   time.Duration(number("KillWait", 30)) * time.Second,
	}
}

// A status is what Slurm says of a job. The zero status is that of a job it does not know.
type status struct{ state, node, reason string }

// endings has the states that a job never leaves, and what each says of it.
var endings = map[string]string{
	"COMPLETED": "", "FAILED": "", "REVOKED": "",
	"BOOT_FAIL":     "its node did not boot",
	"CANCELLED":     "it was cancelled from outside this run",
	"DEADLINE":      "it missed its deadline in Slurm",
	"NODE_FAIL":     "its node was lost",
	"OUT_OF_MEMORY": "it ran out of memory; raise memory, under resources",
	"PREEMPTED":     "it was preempted by another job",
	"TIMEOUT":       "it ran past Slurm's time limit; raise time, under resources",
}

func (s status) over() bool {
	_, ended := endings[s.state]
	return ended || s.state == ""
}

// queue asks each cluster once for all jobs of a user. Unlike a list of ids, that is no error when Slurm has forgotten one.
// It gives each batch that it finds its id.
func queue(ctx context.Context, batches []*batch) (map[member]status, error) {
	type account struct {
		cluster string
		user    int
	}
	groups := map[account][]*batch{}
	for _, b := range batches {
		at := account{b.Cluster, b.User}
		groups[at] = append(groups[at], b)
	}
	jobs := map[member]status{}
	for at, group := range groups {
		text, err := call(ctx, at.cluster, "squeue", "--noheader", "--all", "--array", "--states=all",
			"--user="+strconv.Itoa(at.user), "--format=%i|%T|%N|%r|%j %o")
		if err != nil {
			return nil, err
		}
		maps.Copy(jobs, parseQueue(text, group))
	}
	return jobs, nil
}

// parseQueue knows a batch by its id, or else by its name or its script's path. Anyone may rename a job, and a wrapper
// around sbatch may submit another script.
func parseQueue(text string, batches []*batch) map[member]status {
	byID := map[string]*batch{}
	var unseen []*batch
	for _, b := range batches {
		if b.id == "" {
			unseen = append(unseen, b)
		} else {
			byID[b.id] = b
		}
	}
	jobs := map[member]status{}
	for line := range strings.Lines(text) {
		f := strings.SplitN(strings.TrimSpace(line), "|", 5)
		id, task, _ := strings.Cut(f[0], "_")
		index, err := strconv.Atoi(cmp.Or(task, "0"))
		if len(f) < 5 || err != nil {
			continue
		}
		for _, b := range unseen {
			if b.id == "" && strings.Contains(f[4], filepath.Base(b.dir)) { // the random part of both
				b.id, byID[id] = id, b
			}
		}
		if b := byID[id]; b != nil {
			jobs[member{b, index}] = status{f[1], f[2], f[3]}
		}
	}
	return jobs
}

// submitted matches sbatch's answer, with or without --parsable, among the lines that a site's wrapper may add.
var submitted = regexp.MustCompile(`(?m)^\s*(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S*))?\s*$`)

func parseAnswer(text string) (id, cluster string) {
	found := submitted.FindStringSubmatch(text)
	if found == nil {
		return "", ""
	}
	return found[1], found[2]
}

// accounts asks about jobs that have left the queue. Many sites keep no accounts, and so give none.
func accounts(ctx context.Context, cluster string, ids []string) map[string]status {
	text, _ := call(ctx, cluster, "sacct", "--noheader", "--parsable2", "--allocations", "--format=JobID,State,NodeList",
		"--jobs="+strings.Join(ids, ","))
	return parseAccounts(text)
}

func parseAccounts(text string) map[string]status {
	jobs := map[string]status{}
	for line := range strings.Lines(text) {
		if f := strings.Split(strings.TrimSpace(line), "|"); len(f) == 3 {
			state, _, _ := strings.Cut(f[1], " ") // CANCELLED by 1000
			if s := (status{state: state, node: strings.TrimPrefix(f[2], "None assigned")}); s.over() {
				jobs[f[0]] = s
			}
		}
	}
	return jobs
}

// lastWords reads the state from what Slurm prints in a job's output as it ends the job.
func lastWords(output string) string {
	for _, sign := range [][2]string{
		{"DUE TO TIME LIMIT", "TIMEOUT"},
		{"DUE TO NODE FAILURE", "NODE_FAIL"},
		{"DUE TO PREEMPTION", "PREEMPTED"},
		{"oom-kill", "OUT_OF_MEMORY"},
		{"oom_kill", "OUT_OF_MEMORY"},
		{"xceeded job memory limit", "OUT_OF_MEMORY"},
		{" CANCELLED AT ", "CANCELLED"},
	} {
		if strings.Contains(output, sign[0]) {
			return sign[1]
		}
	}
	return ""
}
