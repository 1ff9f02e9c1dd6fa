package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/do/replay"
	"github.com/fovea-dag/fovea/pipeline/internal/do/slurm"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) runVerb() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "build the pipeline, running only what changed", ArgsUsage: "[SELECTOR...]",
		Description: "A selector is a stage, with any of its axes fixed. What it reads from is built too.\n\n" +
			"  fovea run\n  fovea run fit/seed=2 --set sigma=0.8 -j 4",
		Flags: []cli.Flag{
			setFlag(), likeFlag(),
			coresFlag("use `N` cores or, on Slurm, keep at most N jobs in the queue"),
			&cli.StringFlag{Name: "executor", Value: "local", Usage: "run jobs on `NAME`: local or slurm"},
			&cli.BoolFlag{Name: "keep-going", Usage: "after a failure, still run the jobs that do not depend on it"},
			&cli.BoolFlag{Name: "force", Usage: "run the selected jobs even if they are cached"},
			&cli.BoolFlag{Name: "resume", Usage: "hand a job the checkpoint of its last try, though the job has changed"},
			&cli.StringFlag{Name: "tag", Usage: "record the run as @`NAME`, and keep it from gc"},
			&cli.BoolFlag{Name: "watch", Usage: "run again whenever a source or the pipeline file changes"},
			&cli.BoolFlag{Name: "json", Usage: "print one JSON line for each job, then a summary"},
		},
		Action: func(c *cli.Context) error {
			if err := chooseExecutor(c.String("executor")); err != nil {
				return project.Usage(err)
			}
			if c.Bool("resume") && c.Bool("force") {
				return project.Usagef("--force starts afresh, so it cannot go with --resume")
			}
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a reader that leaves, such as head, does not end the run
			if c.Bool("watch") {
				return a.watch(c)
			}
			return a.runOnce(c)
		},
	}
}

func coresFlag(usage string) cli.Flag {
	return &cli.IntFlag{Name: "j", Base: 10, Usage: usage, DefaultText: "all", Action: atLeast(1, "-j")}
}

func chooseExecutor(name string) error {
	switch name {
	case "local":
		return nil
	case "slurm":
		if !signal.Ignored(syscall.SIGHUP) {
			signal.Reset(syscall.SIGHUP) // a dropped connection ends this process, and cancels no job
		}
		return slurm.Installed()
	}
	return fmt.Errorf("--executor must be local or slurm, not %q", name)
}

func runOptions(c *cli.Context) engine.RunOptions {
	return engine.RunOptions{
		Select: c.Args().Slice(), CPUs: c.Int("j"), KeepGoing: c.Bool("keep-going"), Force: c.Bool("force"),
		Resume: c.Bool("resume"), Tag: c.String("tag"),
	}
}

// runOnce replays the last run if that had nothing to do.
func (a *app) runOnce(c *cli.Context) error {
	proj, err := a.project(c)
	if err != nil {
		return err
	}
	began, memo := time.Now(), replay.Open[idleRun](proj, slices.Concat(os.Args[1:], a.library.Contents())...)
	if last, holds := memo.Recall(c.Context); holds {
		a.summarise(c, engine.Summary{Counts: history.Counts{Cached: last.Cached}, Vouched: last.Vouched, Took: time.Since(began)}, nil)
		a.pointTo(last.Outputs)
		return nil
	}
	defer memo.Observe()()
	pipeline, err := a.load(c)
	if err != nil {
		return err
	}
	summary, err := a.run(c, pipeline, runOptions(c))
	if !c.Bool("json") && a.like == nil && !a.warned { // each of which prints more than a replay could
		memo.Save(summary, idleRun{summary.Cached, summary.Vouched, outputsOf(c, pipeline)})
	}
	return err
}

// An idleRun is all that is printed of one that has nothing to do.
type idleRun struct {
	Cached, Vouched int
	Outputs         outputs
}

func (a *app) run(c *cli.Context, pipeline *project.Pipeline, options engine.RunOptions) (engine.Summary, error) {
	display := a.newProgress(c.Bool("json"))
	options.Events = display.event
	if c.String("executor") == "slurm" {
		options.Executor = func(ctx context.Context, local *execute.Local, tell func(string, bool)) execute.Executor {
			return slurm.Open(ctx, pipeline.Project, options.CPUs, local, tell)
		}
	}
	lines := newJSONLines(a.out)
	if c.Bool("json") {
		options.Events = func(event engine.Event) {
			display.event(event)
			lines.event(event)
		}
	}
	summary, err := engine.Run(c.Context, pipeline, options)
	display.close()
	switch {
	case summary.Took == 0:
	case c.Bool("json"):
		lines.summary(summary)
	default:
		a.summarise(c, summary, err)
		if summary.Failed+summary.Skipped == 0 && err == nil {
			a.followUp(c, pipeline, summary)
		}
	}
	if err == nil && summary.Failed > 0 {
		err = errReported
	}
	return summary, err
}

// watch looks at stamps instead of asking for notifications, which miss
// network file systems. It spends at most a tenth of the time on that.
func (a *app) watch(c *cli.Context) error {
	proj, err := a.project(c)
	if err != nil {
		return err
	}
	set, err := a.set(c)
	if err != nil {
		return err
	}
	for options := runOptions(c); ; options.Force = false {
		pipeline, err := proj.Load(a.library, set)
		if err == nil {
			_, err = a.run(c, pipeline, options)
		}
		if c.Err() != nil {
			return c.Err()
		} else if err != nil && !errors.Is(err, errReported) {
			a.err.Printf("%v\n", err)
		}
		a.err.Printf("%s\n", a.err.Paint(terminal.Dim, "Watching for changes; Ctrl-C stops."))
		for changed, pause := false, time.Duration(0); ; {
			select {
			case <-c.Done():
				return c.Err()
			case <-time.After(max(pause, 100*time.Millisecond)):
			}
			if changed { // a pause ago, so that an editor has finished saving
				break
			}
			start := time.Now()
			changed = pipeline.Sources.Changed()
			if !changed {
				pause = 10 * time.Since(start)
			}
		}
		a.err.Printf("\n")
	}
}
