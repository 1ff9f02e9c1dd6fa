package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) pushVerb() *cli.Command {
	return &cli.Command{
		Name: "push", Usage: "upload results to the remote, for others to use", ArgsUsage: "[SELECTOR[@RUN] | @RUN ...]",
		Description: "Without arguments it sends the latest run, and what the store has of fovea.lock.\nWhat the remote has lost is sent again.\n\n" +
			"  fovea push --remote s3://lab/cache\n  fovea push @paper",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "verify", Usage: "hash the remote's copies, and replace any that are damaged"},
			&cli.BoolFlag{Name: "force", Usage: "replace the remote's result for a job that gave other bytes there"},
		},
		Action: func(c *cli.Context) error {
			pipeline, to, err := a.loadWithRemote(c)
			if err != nil {
				return err
			}
			jobs, err := a.jobsToPush(pipeline.Project, c.Args().Slice())
			if err != nil {
				return err
			}
			_, stop := a.showTransfer("uploading", &to.Meter)
			pushed, err := to.Push(c.Context, pipeline.Store, jobs, remote.PushOptions{Verify: c.Bool("verify"), Force: c.Bool("force"), Ensure: pipeline.Cache.Ensure})
			if stop(); err != nil {
				return err
			}
			return a.reportPush(to, pushed, len(jobs))
		},
	}
}

func (a *app) jobsToPush(proj *project.Project, references []string) (jobs []remote.Job, err error) {
	finder, seen := artifact.NewFinder(proj, a.library), map[content.Digest][]remote.Job{}
	add := func(job remote.Job) {
		if !job.Key.IsZero() && !slices.ContainsFunc(seen[job.Key], func(other remote.Job) bool { return slices.Equal(other.Outputs, job.Outputs) }) {
			jobs, seen[job.Key] = append(jobs, job), append(seen[job.Key], job)
		}
	}
	var locked *lock.Lock
	if len(references) == 0 {
		if locked, err = lock.Read(lock.Path(proj.File)); err != nil {
			return nil, project.Usage(err)
		}
		references = []string{"@"}
	}
	for _, reference := range references {
		made, err := jobsAt(finder, reference)
		if err != nil && (locked == nil || !errors.Is(err, history.ErrEmpty)) {
			return nil, project.Usage(err)
		}
		for _, job := range made {
			add(remote.Job{Name: job.Name, Key: job.Key, Outputs: job.Outputs})
		}
	}
	for i := 0; locked != nil && i < len(locked.Jobs); i++ {
		if job := locked.Jobs[i]; proj.Store.HoldsAll(job.Outputs) {
			add(remote.Job{Name: job.Name, Key: job.Key, Outputs: job.Outputs})
		}
	}
	if len(jobs) == 0 {
		return nil, project.Usagef("there is no result to push; build some with: %s", a.command("run"))
	}
	return jobs, nil
}

func jobsAt(finder artifact.Finder, reference string) ([]*history.Job, error) {
	name, whole := strings.CutPrefix(reference, "@")
	if !whole {
		jobs, _, err := finder.Jobs(reference)
		return jobs, err
	}
	run, err := finder.Run(name)
	if err != nil {
		return nil, err
	}
	return run.Jobs, nil
}

func (a *app) reportPush(to *remote.Remote, pushed remote.Pushed, jobs int) error {
	if n := len(pushed.Differ); n > 0 {
		which := pushed.Differ[0]
		if n > 1 {
			which += fmt.Sprintf(" and %d more", n-1)
		}
		a.warn(which + " gave other bytes here than in the remote, which keeps its earlier result; --force replaces it")
	}
	a.listFaults(pushed.Lacking)
	if pushed.Results == 0 && to.Meter.Objects.Load() == 0 && len(pushed.Lacking) == 0 {
		a.out.Printf("%s: %s has %s\n", a.out.Paint(terminal.Green, "Up to date"), to.URL, terminal.Count(jobs, "result"))
		return nil
	}
	repaired := ""
	if pushed.Repaired > 0 {
		repaired = fmt.Sprintf("; repaired %s", terminal.Count(pushed.Repaired, "damaged file"))
	}
	a.out.Printf("%s %s (%s) to %s%s\n", a.out.Paint(terminal.Green, "Pushed"), terminal.Count(pushed.Results, "result"), moved(&to.Meter), to.URL, repaired)
	if len(pushed.Lacking) > 0 {
		return fmt.Errorf("%s could not be pushed; rebuild with: %s", terminal.Count(len(pushed.Lacking), "job"), a.command("run", selectors(pushed.Lacking)...))
	}
	return nil
}

// selectors names jobs, or their stages if they are many. Only a job that is named has its borrowed result checked.
func selectors(jobs map[string]error) []string {
	var names []string
	for name := range jobs {
		if len(jobs) > 5 {
			name, _, _ = strings.Cut(name, "/")
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
