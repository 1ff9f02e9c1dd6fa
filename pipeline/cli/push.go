package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) pushVerb() *cli.Command {
	return &cli.Command{
		Name: "push", Usage: "upload results to the remote, for others to use", ArgsUsage: "[SELECTOR[@RUN] | @RUN ...]",
		Description: "Without arguments it sends the latest run, and what the store has of fovea.lock.\n" +
			"What the remote has lost is sent again.\n\n" +
			"  fovea push --remote s3://lab/cache\n  fovea push @paper",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "sources", Usage: "send the sources that were kept too: scripts, labels, and what keep: names"},
			&cli.BoolFlag{Name: "verify", Usage: "hash the remote's copies, and replace any that are damaged"},
			&cli.BoolFlag{Name: "force", Usage: "replace the remote's result for a job that gave other bytes there"},
		},
		Action: func(c *cli.Context) error {
			pipeline, to, err := a.loadWithRemote(c)
			if err != nil {
				return err
			}
			finder := artifact.NewFinder(pipeline.Project, a.library)
			jobs, err := upkeep.JobsToPush(finder, c.Args().Slice())
			if err != nil {
				return project.Usage(err)
			}
			if len(jobs) == 0 {
				return project.Usagef("there is no result to push; build some with: %s", a.command("run"))
			}
			results := len(jobs)
			if c.Bool("sources") {
				sources, lacking, err := upkeep.SourcesToPush(finder, c.Args().Slice())
				if err != nil {
					return project.Usage(err)
				}
				if len(lacking) > 0 {
					a.warn("these sources were not kept, and are not sent: " + terminal.Clean(strings.Join(xslices.Few(lacking, 8), ", ")) +
						"; name them under keep:, and run again")
				}
				jobs = append(jobs, sources...)
			}
			display := a.showTransfer("uploading", &to.Meter)
			pushed, err := to.Push(c.Context, pipeline.Store, jobs, remote.PushOptions{
				Verify: c.Bool("verify"), Force: c.Bool("force"), Ensure: pipeline.Cache.Ensure,
			})
			display.close()
			if err != nil {
				return err
			}
			return a.reportPush(to, pushed, results)
		},
	}
}

func (a *app) reportPush(to *remote.Remote, pushed remote.Pushed, jobs int) error {
	if n := len(pushed.Differ); n > 0 {
		which := pushed.Differ[0] + unlessZero(" and %d more", n-1)
		a.warn(which + " gave other bytes here than in the remote, which keeps its earlier result; --force replaces it")
	}
	a.listFaults(pushed.Lacking)
	if pushed.Results == 0 && to.Meter.Objects.Load() == 0 && len(pushed.Lacking) == 0 {
		a.success("Up to date", ": %s has %s\n", to.URL, terminal.Count(jobs, "result"))
		return nil
	}
	repaired := ""
	if pushed.Repaired > 0 {
		repaired = fmt.Sprintf("; repaired %s", terminal.Count(pushed.Repaired, "damaged file"))
	}
	a.success("Pushed", " %s (%s) to %s%s\n", terminal.Count(pushed.Results, "result"), moved(&to.Meter), to.URL, repaired)
	if len(pushed.Lacking) > 0 {
		return fmt.Errorf("%s could not be pushed; rebuild with: %s",
			terminal.Count(len(pushed.Lacking), "job"), a.command("run", selectors(pushed.Lacking)...))
	}
	return nil
}

// selectors names jobs, or their stages if they are many. Only a job that is named has the remote's result for it checked.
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
