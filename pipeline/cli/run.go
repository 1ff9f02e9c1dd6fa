package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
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
			pipeline, err := a.load(c)
			if err != nil {
				return err
			}
			return a.run(c, pipeline, runOptions(c))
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

func (a *app) run(c *cli.Context, pipeline *project.Pipeline, options engine.RunOptions) error {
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
		a.summarise(c, pipeline, summary, err)
	}
	if err == nil && summary.Failed > 0 {
		return errReported
	}
	return err
}

func (a *app) summarise(c *cli.Context, pipeline *project.Pipeline, s engine.Summary, err error) {
	verdict := a.out.Paint(terminal.Green, "Done")
	switch {
	case c.Err() != nil:
		verdict = a.out.Paint(terminal.Yellow, "Interrupted")
	case s.Failed > 0 || err != nil:
		verdict = a.out.Paint(terminal.Red, "Failed")
	case s.Ran+s.Restored+s.Removed == 0:
		verdict = a.out.Paint(terminal.Green, "Up to date")
	}
	counts := fmt.Sprintf("%d ran, %d cached", s.Ran, s.Cached) +
		unlessZero(" (%d restored)", s.Restored) + unlessZero(", %d failed", s.Failed) + unlessZero(", %d skipped", s.Skipped)
	aside := terminal.Duration(s.Took)
	if s.ID != 0 {
		aside += strings.TrimSuffix(fmt.Sprintf(", run @%d, @%s", s.ID, c.String("tag")), ", @")
	}
	a.out.Printf("%s: %s %s\n", verdict, counts, a.out.Paint(terminal.Dim, "("+aside+")"))
	a.noteVouched(s.Vouched)
	if s.Failed+s.Skipped > 0 || err != nil {
		return
	}
	if len(c.StringSlice("set")) == 0 && a.isUnlike(pipeline) {
		like := fmt.Sprint("@", a.like.ID)
		a.out.Printf("This is not what %s made; see why with: %s\n", like, a.command("diff", like))
	}
	folder := pipeline.Output.Shown
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(filepath.Dir(c.String("f")), folder)
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(c.String("C"), folder)
	}
	if s.Removed > 0 {
		a.out.Printf("Removed %s that the pipeline no longer makes.\n", terminal.Count(s.Removed, "output"))
	}
	a.out.Printf("Outputs are in %s/", folder)
	if last := lastOutput(pipeline.Graph, c.Args().Slice()); last != "" {
		a.out.Printf("; look with: %s", a.out.Paint(terminal.Cyan, a.command("show", last)))
	}
	a.out.Printf("\n")
}

func (a *app) noteVouched(results int) {
	if results > 0 {
		a.out.Printf("%s %s accepted or resumed; %s lists them.\n",
			a.out.Paint(terminal.Yellow, "On your word:"), terminal.Count(results, "result"), a.command("status"))
	}
}

// isUnlike reports a job of the run that --like names which the latest lacks, or has other outputs for.
func (a *app) isUnlike(pipeline *project.Pipeline) bool {
	if a.like == nil {
		return false
	}
	latest := pipeline.History.Latest()
	return latest != nil && slices.ContainsFunc(a.like.Jobs, func(was *history.Job) bool {
		is := latest.Job(was.Name)
		return was.State.Done() && (is == nil || is.State.Done() && !slices.Equal(was.Outputs, is.Outputs))
	})
}

// lastOutput is what the user most likely wants to see.
func lastOutput(g *graph.Graph, selectors []string) string {
	stages := slices.Clone(g.Stages)
	slices.Reverse(stages)
	wanted := "results"
	if len(selectors) > 0 {
		wanted, _, _ = strings.Cut(selectors[len(selectors)-1], ":")
	}
	i := slices.IndexFunc(stages, func(s *graph.Stage) bool {
		return s.Name == wanted || strings.HasPrefix(wanted, s.Name+"/") && s.Aliases == nil
	})
	if i < 0 && len(selectors) == 0 {
		i = slices.IndexFunc(stages, func(s *graph.Stage) bool { return len(s.Ports) > 0 && !strings.Contains(s.Name, "/") })
		if i >= 0 {
			wanted = stages[i].Name
		}
	}
	switch {
	case i < 0 || len(stages[i].Ports) == 0:
		return ""
	case len(stages[i].Ports) > 1 && stages[i].Default == "":
		return wanted + ":" + stages[i].Ports[0]
	}
	return wanted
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
			err = a.run(c, pipeline, options)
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
