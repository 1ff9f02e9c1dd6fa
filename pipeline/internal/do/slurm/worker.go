package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// WorkerVerb is the hidden verb with which a batch script calls [Work].
const WorkerVerb = "__slurm-job"

// Work runs one job on its node, and leaves a receipt. The path is that of the job's files, without their endings.
func Work(ctx context.Context, library graph.Library, path string) error {
	var o order
	if err := disk.LoadValue(path+orderFile, &o); err != nil {
		return fmt.Errorf("this job was withdrawn, or its node does not see the store: %w", err)
	}
	if err := disk.Remove(path + receiptFile); err != nil { // that of an earlier start, with --requeue
		return err
	}
	// The last second before Slurm's SIGKILL is for the receipt.
	supervisor := &execute.Supervisor{Grace: max(o.KillWait-time.Second, time.Second)}
	defer supervisor.Close()
	ctx, err := relaySignals(ctx, supervisor)
	if err != nil {
		return err
	}
	var warnings []string
	warn := func(message string) { warnings = append(warnings, message) }
	result, err := o.fill(ctx, library, supervisor, filepath.Dir(path), warn)
	if err != nil && ctx.Err() != nil {
		err = execute.ErrTerminated
	}
	receipt := execute.NewReceipt(result, err)
	receipt.Warnings = warnings
	return errors.Join(err, disk.SaveValue(path+receiptFile, receipt))
}

func (o order) fill(
	ctx context.Context, library graph.Library, supervisor *execute.Supervisor, batchDir string, warn func(string),
) (*store.Result, error) {
	s, err := store.Open(o.Project.Store)
	if err != nil {
		return nil, err
	}
	session, err := s.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer session.End()
	project := filepath.Dir(o.Project.File)
	local := &execute.Local{Session: session, Digests: source.NewDigests(o.Project.Digests, project), Supervisor: supervisor}
	task, err := o.TaskSpec.Open(ctx, local, library, project, func(name string) (*source.Found, error) {
		found := &source.Found{}
		return found, disk.LoadValue(filepath.Join(batchDir, name), found)
	})
	if err != nil {
		return nil, fmt.Errorf("on %s, %w", os.Getenv("SLURMD_NODENAME"), err)
	}
	given, _ := strconv.Atoi(cmp.Or(os.Getenv("SLURM_CPUS_PER_TASK"), os.Getenv("SLURM_CPUS_ON_NODE"))) // as with --cpus-per-gpu
	task.CPUs, task.Warn = max(1, given), warn
	task.GPUs = strings.FieldsFunc(os.Getenv("CUDA_VISIBLE_DEVICES"), func(r rune) bool { return r == ',' })
	task.ExtraCore = execute.ExtraCores(task.CPUs, nil)
	return local.Run(ctx, task)
}
