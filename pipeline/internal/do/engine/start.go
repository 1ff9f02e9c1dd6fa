package engine

import (
	"slices"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A report is what came of running or restoring a job.
type report struct {
	job    *graph.Job
	result *store.Result
	Outcome
}

// start runs or restores a job in a goroutine of its own, which sends one report.
func (s *scheduler) start(job *graph.Job, held *allocation) {
	d := s.decision(job)
	done := report{job: job, result: d.Result, Outcome: Outcome{State: history.Cached, Restored: true}}
	var task *execute.Task
	if d.State == plan.MustRun {
		done.Outcome = Outcome{State: history.Ran, Reasons: s.planner.Reasons(job), Started: time.Now()}
		task = s.task(job, held)
		if job.Command != nil {
			s.tries.Begin(job.Name, d.Work(job), d.Key.Lines)
		}
		task.Began = func() {
			done.Started = time.Now()
			s.send(Started{job, done.Reasons})
		}
	}
	reads := d.Reads()
	go func() {
		done.Err = s.pipeline.Cache.Ensure(s.ctx, reads...)
		if done.Err == nil && task != nil {
			s.execute(task, &done)
		}
		if done.Err == nil && !job.Unlisted {
			done.Err = s.pipeline.Output.Publish(s.ctx, job.Name, done.result.Outputs)
		}
		s.reports <- done
		held.release() // after the report, so that a failure stops the run before its core goes to another job
	}()
}

// execute takes a success's times from its result, which leaves out waiting for the disk or in a queue.
func (s *scheduler) execute(task *execute.Task, done *report) {
	executor := s.executor
	if task.Job.Batched() {
		executor = s.local
	}
	if task.Job.Parts != nil && !task.Force {
		s.fetchPrevious(task)
	}
	done.result, done.Err = executor.Run(s.ctx, task)
	done.Took = time.Since(done.Started)
	if done.Err == nil {
		done.Started = slices.MaxFunc([]time.Time{done.result.Started, s.started}, time.Time.Compare)
		done.Took = time.Duration(done.result.Seconds * float64(time.Second))
		done.Rows = done.result.Rows
	}
}

// fetchPrevious downloads the parts that a task can reuse, if they are only in a remote. Those that it cannot get are made again.
func (s *scheduler) fetchPrevious(task *execute.Task) {
	previous, _ := s.pipeline.Store.Result(task.Previous)
	if previous != nil && previous.Rows.Family == key.Family(task.Job, task.Key).Digest {
		_ = s.pipeline.Cache.Ensure(s.ctx, store.Items(previous.Outputs)...)
	}
}

func (s *scheduler) task(job *graph.Job, held *allocation) *execute.Task {
	task := newTask(s.pipeline, job, s.decision(job))
	task.CPUs, task.GPUs, task.Sharing = held.cpus, held.gpus, s.sharingFor(job)
	task.Computed, task.ExtraCore = held.release, execute.ExtraCores(held.cpus, s.pool.takeIdleCore)
	task.Progress = func(done, total int) { s.send(Progress{job, done, total}) }
	task.Warn = func(message string) { s.warn("%s: %s", job.Name, message) }
	if job.Parts != nil {
		task.Previous = s.planner.LastKey(job)
	}
	if job.Batched() {
		task.Batches = s.batches(job)
	}
	for parent := range job.Parents {
		task.Parents = append(task.Parents, s.decision(parent).Key.Digest)
	}
	return task
}

func (s *scheduler) batches(job *graph.Job) execute.Batches {
	wants, _ := s.pool.fit(job.Resources) // which act has checked
	reserve := func() (cpus int, gpus []string, release func(), _ error) {
		held, err := s.pool.await(s.halted, wants)
		if err != nil {
			return 0, nil, nil, err
		}
		return held.cpus, held.gpus, held.release, nil
	}
	return execute.Batches{Executor: s.executor, KeepGoing: s.options.KeepGoing, Reserve: reserve}
}

func newTask(p *project.Pipeline, job *graph.Job, d *plan.Decision) *execute.Task {
	return &execute.Task{
		Job: job, Key: d.Key, Sight: d.Sight, Force: d.Forced || p.Scratch && job.Parts != nil,
		Log: p.LogFile(job.Name), Checkpoint: p.Checkpoint(d.Key.Digest), Failed: p.FailedDir(job.Name),
	}
}
