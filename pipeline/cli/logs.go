package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) logsVerb() *cli.Command {
	return &cli.Command{
		Name: "logs", Usage: "print what a job wrote to stdout and stderr", ArgsUsage: "JOB[@RUN]",
		Description: "A cached job has the log of the run that made its result. A swept stage gives each job's.\n\n" +
			"  fovea logs fit/seed=2\n  fovea logs train --follow\n  fovea logs train@~1",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "follow", Usage: "keep printing until the job ends, waiting for it to start if need be"}},
		Before: operands(1, 1),
		Action: func(c *cli.Context) error {
			selector := c.Args().First()
			finder, err := a.finder(c)
			if err != nil {
				return err
			}
			names, err := jobNames(finder, selector)
			for _, name := range names {
				if len(names) > 1 {
					a.out.Printf("%s\n", a.out.Paint(terminal.Bold, "==> "+name+" <=="))
				}
				if err := a.printLog(c.Context, &finder, name, selector, c.Bool("follow")); err != nil {
					return err
				}
			}
			return err
		},
	}
}

// jobNames also knows the jobs of a run that is under way, and so has no record yet.
func jobNames(finder artifact.Finder, selector string) (names []string, err error) {
	if !strings.Contains(selector, "@") {
		if disk.Exists(finder.LogFile(selector)) {
			return []string{selector}, nil
		}
		if _, _, unknown := finder.Jobs(selector); unknown != nil || finder.Running() {
			if pipeline, err := finder.Load(finder.Library, nil); err == nil {
				jobs, _ := pipeline.Pick(selector) // the history has the better message
				for _, job := range jobs {
					if finder.Running() || disk.Exists(finder.LogFile(job.Name)) {
						names = append(names, job.Name)
					}
				}
			}
		}
	}
	if len(names) > 0 {
		return names, nil
	}
	jobs, _, err := finder.Jobs(selector)
	for _, job := range jobs {
		names = append(names, job.Name)
	}
	return names, err
}

const logPoll = 100 * time.Millisecond

func (a *app) printLog(ctx context.Context, finder *artifact.Finder, job, selector string, follow bool) error {
	_, at, inPast := strings.Cut(selector, "@")
	for !inPast && ctx.Err() == nil {
		running := finder.Running()
		if file, err := os.Open(finder.LogFile(job)); err == nil {
			defer file.Close()
			return a.tail(ctx, file, job, follow)
		}
		if !follow || !running {
			break
		}
		time.Sleep(logPoll)
		*finder = artifact.NewFinder(finder.Project, finder.Library) // the run that is waited for adds a record
	}
	run, err := finder.Run(at)
	if err != nil {
		return err
	}
	record := run.Job(job)
	switch {
	case record == nil || record.Key.IsZero() && record.Error == "":
		a.err.Printf("%s has not run.\n", job)
	case record.Log.Digest.IsZero() && record.Error != "":
		a.out.Printf("fovea: %s\n", record.Error)
	case record.Log.Digest.IsZero():
		a.err.Printf("%s wrote nothing to its log.\n", job)
	default:
		if run.Inherited(record) && record.Error == "" {
			a.err.Printf("%s was %s in run @%d; this is its log from %s.\n", job, record.State, run.ID, artifact.Origin(record))
		}
		if err := cmp.Or(finder.Cache.Ensure(ctx, record.Log), finder.Store.Verify(ctx, record.Log)); err != nil {
			return fmt.Errorf("%s: the %w", job, err)
		}
		file, err := os.Open(finder.Store.Path(record.Log.Digest))
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(a.out, file)
		return err
	}
	return ctx.Err()
}

func (a *app) tail(ctx context.Context, log *os.File, job string, follow bool) error {
	for total := int64(0); ctx.Err() == nil; time.Sleep(logPoll) {
		if follow && total == 0 {
			time.Sleep(logPoll) // a log is made an instant before it is locked
		}
		more := follow && disk.Locked(log.Name())
		n, err := io.Copy(a.out, log)
		total += n
		if !more && total == 0 {
			a.err.Printf("%s wrote nothing to its log.\n", job)
		}
		if !more || err != nil {
			return err
		}
	}
	return ctx.Err()
}
