package execute

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
)

// Files in a command's folder.
const (
	scriptFile = graph.OwnFolder + "/run"
	paramsFile = graph.OwnFolder + "/params.json"
)

// environ is what both commands and tools start from. The locale and time zone
// are fixed, since they change what sort and date print and are in no key.
// LC_CTYPE gives UTF-8 for a twelfth of the files that LANG makes each program load.
func environ(e graph.Environment) []string {
	env := []string{"LC_CTYPE=C.UTF-8", "TZ=UTC", "SHELL=/bin/bash", "PYTHONUNBUFFERED=1"}
	if runtime.GOOS == "darwin" {
		env[0] = "LC_CTYPE=UTF-8"
	}
	for _, name := range append([]string{"PATH", "HOME", "USER", "LOGNAME"}, e.PassEnv...) {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return append(env, e.Env...)
}

// allocation returns the variables that say what hardware this process was given. Without CUDA's order a device's number
// may mean another device, and without Slurm's own a command's srun would ask for a new allocation.
func allocation() []string {
	passed := []string{"CUDA_DEVICE_ORDER="}
	if os.Getenv("SLURM_JOB_ID") != "" {
		passed = append(passed, "SLURM_", "SLURMD_", "SRUN_", "ROCR_VISIBLE_DEVICES=", "GPU_DEVICE_ORDINAL=", "ZE_AFFINITY_MASK=")
	}
	// Scripts take a seed from the first and go to the second for files, and neither is in the key. The third is a secret.
	withheld := []string{"SLURM_ARRAY_", "SLURM_SUBMIT_DIR=", "SLURM_JWT="}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		starts := func(prefix string) bool { return strings.HasPrefix(variable, prefix) }
		return !slices.ContainsFunc(passed, starts) || slices.ContainsFunc(withheld, starts)
	})
}

// variables returns a command's environment, in which a later entry wins, and the text of $FOVEA_PARAMS.
func (t *Task) variables(dir, temp string) (env []string, params []byte) {
	cpus := strconv.Itoa(t.CPUs)
	env = append([]string{
		"FOVEA_PARAMS=" + filepath.Join(dir, paramsFile), "FOVEA_CHECKPOINT=" + t.Checkpoint, "FOVEA_CPUS=" + cpus,
		"TMPDIR=" + temp, "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir), // or git would find the project above
		"OMP_NUM_THREADS=" + cpus, "CUDA_VISIBLE_DEVICES=" + strings.Join(t.GPUs, ","),
	}, allocation()...)
	env = append(env, environ(t.Job.Command.Environment)...)
	var entries []string
	add := func(name, text, json string) {
		env, entries = append(env, name+"="+text), append(entries, fmt.Sprintf("  %q: %s", name, json))
	}
	for _, value := range t.Job.Command.Values {
		add(value.Name, value.Text, value.JSON)
	}
	for _, port := range t.Sight.Ports {
		add(port.Name, port.Path, node.Quote(port.Path))
	}
	for _, output := range t.Job.Outputs {
		path := output.Path
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		add(output.Port, path, node.Quote(path))
	}
	slices.Sort(entries)
	return env, []byte("{\n" + strings.Join(entries, ",\n") + "\n}\n")
}

// A ToolRun is a tool that was run, with the digest of its output.
type ToolRun struct {
	Command     string
	Environment graph.Environment
	Digest      content.Digest
}

// Tool runs one of a command's `tools` in the project's folder.
func (s *Supervisor) Tool(ctx context.Context, command, project string, e graph.Environment) (key.Tool, error) {
	var output bytes.Buffer
	scrubbed := scrub(&output, e.PassEnv)
	err := s.run(ctx, script{text: command, dir: project, env: environ(e), prefix: e.Shell}, scrubbed)
	_ = scrubbed.flush() // a Buffer cannot fail
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("the tool %q failed: %w\n%s", command, err, strings.Join(lastLines(output.Bytes(), 10), "\n"))
	}
	return key.Tool{Command: command, Output: output.Bytes(), Digest: content.Of(output.Bytes())}, err
}
