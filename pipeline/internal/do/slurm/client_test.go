package slurm

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
)

func TestFlagsRoundUp(t *testing.T) {
	flags, err := flagsFor(graph.Resources{
		CPUs: 4, Memory: 1<<30 + 1, Time: 24 * time.Hour,
		Slurm: []string{"-p gpu", "--comment=a b", "--qos", "long"},
	})
	want := []string{"--cpus-per-task=4", "--mem=1025M", "--time=1440", "-p", "gpu", "--comment=a b", "--qos", "long"}
	if err != nil || !slices.Equal(flags[3:], want) {
		t.Errorf("got %q, %v; want %q at the end", flags, err, want)
	}
}

func TestOwnFlagsDisplaceOurs(t *testing.T) {
	t.Setenv("SBATCH_SIGNAL", "")
	for own, want := range map[string]string{
		"--mem-per-cpu=1G":      "--ntasks=1 --cpus-per-task=2 --gres=gpu:1 --mem-per-cpu=1G",
		"--mem-per-g|1G":        "--ntasks=1 --cpus-per-task=2 --gres=gpu:1 --mem-per-g 1G",
		"--cpus-per-gpu 4":      "--ntasks=1 --gres=gpu:1 --mem=1M --cpus-per-gpu 4",
		"-Ga100:2|-N2":          "--cpus-per-task=2 --mem=1M -Ga100:2 -N2",
		"--gres=scratch:9":      "--ntasks=1 --cpus-per-task=2 --gres=gpu:1 --mem=1M --gres=gpu:1,scratch:9",
		"--gres-flags=x":        "--ntasks=1 --cpus-per-task=2 --gres=gpu:1 --mem=1M --gres-flags=x",
		"--signal|R:SIGUSR2@90": "--ntasks=1 --cpus-per-task=2 --gres=gpu:1 --mem=1M --signal=RB:SIGUSR2@90",
		"--signal=TERM@90":      "--ntasks=1 --cpus-per-task=2 --gres=gpu:1 --mem=1M --signal=TERM@90",
	} {
		flags, err := flagsFor(graph.Resources{CPUs: 2, GPUs: 1, Memory: 1 << 20, Slurm: strings.Split(own, "|")})
		flags = slices.DeleteFunc(flags, func(flag string) bool { return flag == "--nodes=1" || flag == "--no-requeue" })
		if got := strings.Join(flags, " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", own, got, err, want)
		}
	}
}

func TestALimitNearSlurmsIsLeftToSlurm(t *testing.T) {
	for _, c := range []struct {
		limit, want time.Duration
		own         []string
	}{
		{0, 0, nil},
		{time.Hour, 0, nil},
		{110 * time.Second, 0, nil},
		{time.Second, time.Second, nil},
		{time.Hour, time.Hour, []string{"-t90"}},
	} {
		if got := ownLimit(graph.Resources{Time: c.limit, Slurm: c.own}, 30*time.Second); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestReservedFlagsAreRefused(t *testing.T) {
	for flag, refused := range map[string]bool{
		"--output=x": true, "-ox": true, "-J name": true, "--wait": true, "--export NONE": true, "--arr=1-3": true,
		"--wait-all-nodes=1": false, "--exclusive": false, "-A lab": false, "": false,
	} {
		if _, err := flagsFor(graph.Resources{CPUs: 1, Slurm: []string{flag}}); (err != nil) != refused {
			t.Errorf("%q: got %v", flag, err)
		}
	}
}

func TestArrayLimit(t *testing.T) {
	for config, want := range map[string]int{
		"MaxArraySize            = 1001\nMaxJobCount = 5\n":                          1001,
		"MaxArraySize = 100001\nSchedulerParameters = defer,max_array_tasks=500,x\n": 500,
		"MaxArraySize = 0\n": 1,
		"":                   1,
	} {
		if got := parseSite(config).arrayLimit; got != want {
			t.Errorf("%q: got %d, want %d", config, got, want)
		}
	}
}

func TestAnswerAmongAWrappersLines(t *testing.T) {
	for text, want := range map[string][2]string{
		"12;east\n": {"12", "east"}, "Hello\n12\nHours left: 40\n": {"12"}, "Hours left: 40\n": {},
		"Submitted batch job 12\n": {"12"}, "Submitted batch job 12 on cluster east\r\n": {"12", "east"},
	} {
		if id, cluster := parseAnswer(text); [2]string{id, cluster} != want {
			t.Errorf("%q: got %q and %q, want %q", text, id, cluster, want)
		}
	}
}

const queueText = `CLUSTER: x
6|RUNNING|n1|None|another /home/me/job.sh
7|RUNNING|n1|None|renamed /wrapped
8_12|PENDING||ReqNodeNotAvail, Reserved for maintenance|a|b /s/abc/start
9_[0-3]|CANCELLED||None|c
10|RUNNING|n2|None|fit.def /wrapped
`

func TestJobsAreFoundByIDPathOrName(t *testing.T) {
	known, renamed, wrapped := &batch{id: "7"}, &batch{dir: "/s/abc"}, &batch{dir: "/s/def"}
	want := map[member]status{
		{known, 0}:    {"RUNNING", "n1", "None"},
		{renamed, 12}: {"PENDING", "", "ReqNodeNotAvail, Reserved for maintenance"},
		{wrapped, 0}:  {"RUNNING", "n2", "None"},
	}
	if got := parseQueue(queueText, []*batch{known, renamed, wrapped}); !maps.Equal(got, want) || renamed.id != "8" {
		t.Errorf("got %v and the id %q, want %v", got, renamed.id, want)
	}
}

func TestPassingErrors(t *testing.T) {
	for text, want := range map[string]bool{
		"Resource temporarily unavailable": true, "Unable to create job record, try again": true,
		"Zero Bytes were transmitted or received": true, "Slurm backup controller in standby mode": true,
		"Communication connection failure": true, "Socket timed out on send/recv operation": true,
		"Invalid partition name specified": false, "Requested node configuration is not available": false,
		"Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)": false,
	} {
		if passing.MatchString("sbatch: Batch job submission failed: "+text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestAccountsHoldOnlyEndings(t *testing.T) {
	got := parseAccounts("7|CANCELLED by 1000|None assigned\n8_1|OUT_OF_MEMORY|n2\n8_2|RUNNING|n1\n")
	if want := (map[string]status{"7": {state: "CANCELLED"}, "8_1": {state: "OUT_OF_MEMORY", node: "n2"}}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLastWordsPreferTheCause(t *testing.T) {
	const cancelled = "slurmstepd-n1: error: *** JOB 3 ON n1 CANCELLED AT 2026-01-02T03:04:05 "
	for output, want := range map[string]string{
		cancelled + "***": "CANCELLED", cancelled + "DUE TO TIME LIMIT ***": "TIMEOUT",
		"panic: x": "",
	} {
		if got := lastWords(output); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestPollingBacksOffAndHurries(t *testing.T) {
	b := backoff{least: time.Hour, most: 10 * time.Hour}
	for range 20 {
		b.asked()
	}
	if wait := time.Until(b.next); wait < 9*time.Hour || wait > b.most {
		t.Errorf("after a long quiet, the wait is %v", wait)
	}
	b.reset()
	if time.Until(b.next) > b.least || b.due() {
		t.Errorf("after updates, the wait is %v", time.Until(b.next))
	}
}

func FuzzSlurmsAnswers(f *testing.F) {
	f.Add(queueText)
	f.Add("MaxArraySize = -3")
	f.Fuzz(func(t *testing.T, text string) {
		jobs := parseQueue(text, []*batch{{id: "7"}, {dir: "/s/abc"}})
		lines := strings.Count(text, "\n") + 1
		if max(len(jobs), len(parseAccounts(text))) > lines || parseSite(text).arrayLimit < 1 {
			t.Error("more jobs than lines, or no room in an array")
		}
	})
}
