package cli

import (
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) pullVerb() *cli.Command {
	return &cli.Command{
		Name: "pull", Usage: "restore the outputs that fovea.lock names, from the remote", ArgsUsage: "[SELECTOR...]",
		Description: "It runs nothing, and needs neither the sources nor the tools.\n\n  fovea pull\n  fovea pull fit/seed=2",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "download the outputs of stages with publish: false too"},
			&cli.BoolFlag{Name: "sources", Usage: "restore the sources that are missing too, and overwrite none"},
		},
		Action: func(c *cli.Context) error {
			pipeline, from, err := a.loadWithRemote(c)
			if err != nil {
				return err
			}
			path := lock.Path(pipeline.File)
			l, err := lock.Read(path)
			if l == nil && err == nil {
				err = fmt.Errorf("there is no %s to say what to pull; whoever pushes writes it with fovea lock, "+
					"and fovea run takes hits without one", filepath.Base(path))
			}
			if err != nil {
				return project.Usage(err)
			}
			var lostSources error
			if c.Bool("sources") {
				lostSources = a.pullSources(c, pipeline, remote.New(pipeline.Remote), l)
				pipeline, from, err = a.loadWithRemote(c) // now with its sources
			}
			if err != nil {
				return err
			}
			display := a.showTransfer("downloading", &from.Meter)
			pipeline.Output.Kept = func(text string) { display.event(engine.Notice{Text: text, Warning: true}) }
			pulled, err := upkeep.Pull(c.Context, pipeline, from, l, upkeep.PullOptions{
				Library: a.library, Select: c.Args().Slice(),
				Unlisted: c.Bool("all") || c.Args().Present(),
				Waiting:  func() { display.event(engine.Notice{Text: "waiting for a run of this pipeline to end"}) },
			})
			display.close()
			if err != nil {
				return err
			}
			a.listFaults(pulled.Lost)
			if pulled.Restored+pulled.Removed+len(pulled.Lost) == 0 && from.Meter.Objects.Load() == 0 {
				a.success("Up to date", ": %s/ matches %s\n", pipeline.Output.Shown, filepath.Base(path))
				return lostSources
			}
			a.success("Pulled", " %s into %s/ (downloaded %s)\n",
				terminal.Count(pulled.Restored, "job"), pipeline.Output.Shown, moved(&from.Meter))
			if pulled.Removed > 0 {
				a.out.Printf("Removed %s that the lock does not name.\n", terminal.Count(pulled.Removed, "output"))
			}
			if len(pulled.Lost) > 0 {
				return fmt.Errorf("%s could not be pulled; a push from where they were built puts them back",
					terminal.Count(len(pulled.Lost), "job"))
			}
			return lostSources
		},
	}
}

func (a *app) pullSources(c *cli.Context, pipeline *project.Pipeline, from *remote.Remote, l *lock.Lock) error {
	display := a.showTransfer("downloading", &from.Meter)
	written, lost, err := upkeep.PullSources(c.Context, pipeline, from, l)
	display.close()
	if err != nil {
		return err
	}
	a.listFaults(lost)
	if written > 0 {
		a.success("Restored", " %s of the sources (downloaded %s)\n", terminal.Count(written, "file"), moved(&from.Meter))
	}
	if len(lost) > 0 {
		return fmt.Errorf("%s could not be pulled; whoever has them names them under keep:, and runs fovea push --sources",
			terminal.Count(len(lost), "source"))
	}
	return nil
}
