package execute

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/do/parts"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

// Batches is how a command with each gets its batches run. The task itself runs on this machine, and only directs them.
type Batches struct {
	Executor  Executor
	KeepGoing bool
	// Reserve waits for the resources of one batch.
	Reserve func() (cpus int, gpus []string, release func(), err error)
}

func (a *attempt) beginParts(ctx context.Context, call *kind.Call) (err error) {
	job := parts.Job{Job: a.Job, Key: a.Key, Sight: a.Sight, Previous: a.Previous}
	sound := func() error { return a.checkInPlace(context.WithoutCancel(ctx), false) }
	a.builder, err = parts.New(ctx, job, a.Force, parts.Workplace{Session: a.Session, Batch: a.batch, Call: call, Sound: sound})
	return err
}

func (a *attempt) collectParts(ctx context.Context) (_ []store.Output, err error) {
	a.record, err = a.builder.Finish(ctx)
	return a.record.Outputs, err
}

// collectAnswer takes the place of collectCommand for a batch.
func (a *attempt) collectAnswer(ctx context.Context) (_ []store.Output, err error) {
	output := a.Job.Outputs[0]
	if err := a.checkWritten(output); err != nil {
		return nil, err
	}
	if output.Contract != nil {
		err = a.checkContract(ctx, output, nil)
	}
	var reader *schemas.Reader
	if err == nil {
		reader, err = schemas.Open(schemas.Source{Path: filepath.Join(a.dir, output.Path), Name: output.Path, Contract: output.Contract})
	}
	if err == nil {
		a.record, err = a.Question.Answer(ctx, a.batch, output, reader, a.Session.Scratch)
	}
	if err != nil {
		return nil, fmt.Errorf("output %s: %w", output.Port, err)
	}
	return a.record.Outputs, nil
}

// runBatches directs a command with each.
func (a *attempt) runBatches(ctx context.Context) error {
	call, err := a.call(ctx)
	if err == nil {
		err = a.beginParts(ctx, call)
	}
	if err == nil {
		err = a.checkInPlace(ctx, false) // now, since all that is to be read of the input has been
	}
	if err != nil {
		return err
	}
	a.inPlace, a.unchecked = nil, nil
	log := &batchLog{to: a.log}
	runner := func(ctx context.Context) (func(parts.Batch) (*store.Result, error), func(), error) {
		a.Computed() // or one core would wait for itself
		cpus, gpus, release, err := a.Batches.Reserve()
		return func(batch parts.Batch) (*store.Result, error) {
			task, file, err := a.batchTask(ctx, batch, a.Batches.Executor.SharedDir())
			if err != nil {
				return nil, err
			}
			task.CPUs, task.GPUs = cpus, gpus
			stop := log.follow(batch, task.Log)
			result, err := a.Batches.Executor.Run(ctx, task)
			stop()
			_ = disk.RemoveAll(filepath.Dir(file)) // or else when the run ends
			if _, failed := errors.AsType[*Failure](err); failed {
				log.write(batch, fmt.Appendf(nil, "fovea: the rows of batch %d are: %s\n", batch.Number, strings.Join(batch.IDs, ", ")))
				return nil, &parts.BatchError{Batch: batch, Err: err}
			}
			return result, err
		}, release, err
	}
	return a.builder.RunCommand(ctx, a.Batches.KeepGoing, runner)
}

// batchTask moves a batch's file below dir, to a path that a later run would choose too, for a job that is still in a queue.
func (a *attempt) batchTask(ctx context.Context, batch parts.Batch, dir string) (_ *Task, file string, _ error) {
	digest, size, err := disk.Hash(ctx, batch.Path)
	if err != nil {
		return nil, "", err
	}
	item := content.Item{Name: "rows.parquet", Mode: content.File, Size: size, Digest: digest}
	file = filepath.Join(dir, "batches", a.Key.Digest.Short()+digest.String(), item.Name)
	if err := disk.Rename(batch.Path, file); err != nil {
		return nil, "", err
	}
	info, err := disk.Stat(file)
	if err != nil {
		return nil, "", err
	}
	found := &source.Found{Query: source.Query{Root: file}, Shown: batch.String(), Entries: []source.Entry{{Info: info}}, Item: item}
	found.Temporary = true

	job, task := *a.Job, *a.Task
	at := slices.IndexFunc(job.Inputs, func(in graph.Input) bool { return in.Port == job.Parts.Port })
	job.Parts, job.Inputs, job.Outputs = nil, slices.Clone(job.Inputs), slices.Clone(job.Outputs)
	job.Inputs[at] = graph.Input{Port: job.Inputs[at].Port, Sources: []graph.Source{{Query: &found.Query}}}
	job.Outputs[0].InParts = false
	task.Sight.Ports = slices.Clone(task.Sight.Ports)
	task.Sight.Ports[at] = key.See(&job, job.Inputs[at], []key.Placed{{Item: item, Found: found, Origin: found.Shown}})
	task.Sight.Code, task.Sight.BatchOf = key.Code{}, a.Key.Digest
	task.Job, task.Key, task.Question = &job, key.Of(&job, task.Sight), &batch.Question
	task.Force = true // an earlier answer to the same batch would have been used, had it been of use
	task.Log = fmt.Sprint(a.Log, ".", batch.Number)
	task.Checkpoint = filepath.Join(filepath.Dir(a.Checkpoint), task.Key.Digest.String()[:len(filepath.Base(a.Checkpoint))])
	task.Began, task.Computed, task.Progress = func() {}, func() {}, nil
	task.Warn = func(message string) { a.Warn(batch.String() + ": " + message) }
	return &task, file, nil
}

// asFirstBatch turns an attempt at a command with each into one at its first rows, for a shell.
func (a *attempt) asFirstBatch(ctx context.Context) error {
	a.log, a.batch, a.Progress, a.ExtraCore = io.Discard, a.Session.NewBatch(), func(int, int) {}, ExtraCores(a.CPUs, nil)
	call, err := a.call(ctx)
	if err == nil {
		err = a.beginParts(ctx, call)
	}
	if err != nil {
		return err
	}
	batch, err := a.builder.FirstRows()
	if err != nil {
		return err
	}
	task, _, err := a.batchTask(ctx, batch, a.SharedDir())
	*a = attempt{Local: a.Local, Task: task, dir: a.Session.Scratch()}
	return err
}
