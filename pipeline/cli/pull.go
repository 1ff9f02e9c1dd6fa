package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) pullVerb() *cli.Command {
	return &cli.Command{
		Name: "pull", Usage: "restore the outputs that fovea.lock names, from the remote", ArgsUsage: "[SELECTOR...]",
		Description: "It runs nothing, and needs neither the sources nor the tools.\n\n  fovea pull\n  fovea pull fit/seed=2",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "download the outputs of stages with publish: false too"}},
		Action: func(c *cli.Context) error {
			pipeline, from, err := a.loadWithRemote(c)
			if err != nil {
				return err
			}
			path := lock.Path(pipeline.File)
			l, err := lock.Read(path)
			if l == nil && err == nil {
				err = fmt.Errorf("there is no %s to say what to pull; whoever pushes writes it with fovea lock, and fovea run takes hits without one", filepath.Base(path))
			}
			if err != nil {
				return project.Usage(err)
			}
			jobs, err := pickLocked(l, c.Args().Slice())
			if err != nil {
				return project.Usage(err)
			}
			say, stop := a.showTransfer("downloading", &from.Meter)
			pipeline.Output.Kept = func(text string) { say(a.err.Paint(terminal.Yellow, "warning: ") + text) }
			pulled, err := upkeep.Pull(c.Context, pipeline, from, l, upkeep.PullOptions{
				Library: a.library, Select: c.Args().Slice(),
				Jobs: jobs, Unlisted: c.Bool("all") || c.Args().Present(), Waiting: func() { say("waiting for a run of this pipeline to end") },
			})
			if stop(); err != nil {
				return err
			}
			a.listFaults(pulled.Lost)
			if pulled.Restored+pulled.Removed+len(pulled.Lost) == 0 && from.Meter.Objects.Load() == 0 {
				a.out.Printf("%s: %s/ matches %s\n", a.out.Paint(terminal.Green, "Up to date"), pipeline.Output.Shown, filepath.Base(path))
				return nil
			}
			a.out.Printf("%s %s into %s/ (downloaded %s)\n", a.out.Paint(terminal.Green, "Pulled"), terminal.Count(pulled.Restored, "job"), pipeline.Output.Shown, moved(&from.Meter))
			if pulled.Removed > 0 {
				a.out.Printf("Removed %s that the lock does not name.\n", terminal.Count(pulled.Removed, "output"))
			}
			if len(pulled.Lost) > 0 {
				return fmt.Errorf("%s could not be pulled; a push from where they were built puts them back", terminal.Count(len(pulled.Lost), "job"))
			}
			return nil
		},
	}
}

// pickLocked reads selectors against the names of a lock's jobs, which is all that it has of their axes.
func pickLocked(l *lock.Lock, selectors []string) ([]lock.Job, error) {
	if len(selectors) == 0 {
		return l.Jobs, nil
	}
	var matchers []func(lock.Job) bool
	for _, selector := range selectors {
		typed, err := ref.Parse(selector)
		if err != nil {
			return nil, err
		}
		matches := func(job lock.Job) bool {
			parts := strings.Split(job.Name, "/")
			return typed.Covers(job.Stage) && !slices.ContainsFunc(typed.Fixed, func(label ref.Label) bool { return !slices.Contains(parts, label.String()) })
		}
		if !slices.ContainsFunc(l.Jobs, matches) {
			var stages []string
			for _, job := range l.Jobs {
				stages = append(stages, job.Stage)
			}
			return nil, fmt.Errorf("the lock has no job %s%s", selector, suggest.HintOrList(selector, slices.Compact(stages)))
		}
		matchers = append(matchers, matches)
	}
	return slices.DeleteFunc(slices.Clone(l.Jobs), func(job lock.Job) bool {
		return !slices.ContainsFunc(matchers, func(matches func(lock.Job) bool) bool { return matches(job) })
	}), nil
}
