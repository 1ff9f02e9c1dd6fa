package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fovea-dag/fovea/internal/testenv"
)

// TestSlurm runs each of testdata/slurm/*.txtar beside a real cluster of its own, by starting itself again
// under .ci/with-slurm. The scripts have the commands of [TestScripts], and one more:
//
//	until SCRIPT   wait until a line of bash succeeds
func TestSlurm(t *testing.T) {
	if script := os.Getenv("FOVEA_SLURM_SCRIPT"); script != "" {
		testscript.Run(t, testscript.Params{
			Files: []string{script},
			Setup: func(env *testscript.Env) error {
				env.Setenv("ROOT", testenv.Root())
				env.Setenv("SLURM_CONF", os.Getenv("SLURM_CONF"))
				return nil
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await, "until": until},
		})
		return
	}
	t.Parallel()
	for _, program := range []string{"slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare"} {
		testenv.Program(t, program)
	}
	if said, err := exec.Command("unshare", "--net", "--uts", "true").CombinedOutput(); err != nil {
		testenv.Absent(t, "the cluster needs a network namespace, and so root: %s", said)
	}
	self, err := os.Executable()
	scripts, _ := filepath.Glob("testdata/slurm/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatal("there is nothing to run:", err)
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
			if filepath.Base(script) != "remote.txtar" { // the shortest, which still submits jobs and takes their results
				testenv.Long(t)
			}
			t.Parallel()
			cmd := exec.Command(inRoot(".ci/with-slurm"), self, "-test.run=^TestSlurm$", "-test.v", "-test.timeout=8m")
			cmd.Env = append(os.Environ(), "FOVEA_SLURM_SCRIPT="+script)
			output, err := cmd.CombinedOutput()
			t.Logf("%s", output)
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func until(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if ts.Exec("bash", "-c", args[0]) == nil {
			return
		}
	}
	ts.Fatalf("it never came true")
}
