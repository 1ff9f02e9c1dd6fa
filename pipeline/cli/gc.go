package cli

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) gcVerb() *cli.Command {
	return &cli.Command{
		Name: "gc", Usage: "free the space of old results",
		Description: "It keeps what is needed by recent runs, tags, the lock, the pipeline as it\n" +
			"is now, runs under way and other projects. The output folder is not touched.\n\n" +
			"  fovea gc --dry-run\n  fovea gc --keep-runs 3 --max-size 20GB",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "dry-run", Usage: "say what would be removed, and remove nothing"},
			&cli.IntFlag{Name: "keep-runs", Base: 10, Value: 10, Usage: "keep the latest `N` runs"},
			&cli.StringFlag{Name: "max-size", Usage: "keep fewer of them, until the store fits in `SIZE`"},
		},
		Before: operands(0, 0),
		Action: func(c *cli.Context) error {
			options := upkeep.CollectOptions{
				Library: a.library, DryRun: c.Bool("dry-run"), KeepRuns: c.Int("keep-runs"),
				Waiting: func() { a.err.Printf("waiting for another use of the store to end\n") },
			}
			if options.KeepRuns < 0 {
				return project.Usagef("--keep-runs cannot be %d", options.KeepRuns)
			}
			if text := c.String("max-size"); c.IsSet("max-size") {
				size, err := humanize.ParseBytes(text)
				if err != nil || size > math.MaxInt64 || strings.Contains(text, ",") {
					return project.Usagef("--max-size must be a size, such as 500MB or 1.5GiB, not %q", text)
				}
				options.MaxSize = max(1, int64(size))
			}
			s, proj, err := a.storeOf(c)
			if err != nil {
				return err
			}
			options.Project = proj
			collection, err := upkeep.Collect(c.Context, s, options)
			if err == nil {
				a.printCollection(collection, options)
			}
			return err
		},
	}
}

// storeOf opens the project's store or, away from any project, the one that --store names.
func (a *app) storeOf(c *cli.Context) (*store.Store, *project.Project, error) {
	if c.String("store") == "" || c.IsSet("f") || disk.Exists(c.String("f")) {
		proj, err := a.project(c)
		if err != nil {
			return nil, nil, err
		}
		return proj.Store, proj, nil
	}
	dir, err := filepath.Abs(c.String("store"))
	if err != nil {
		return nil, nil, err
	}
	s, err := store.Open(dir)
	if err == nil && !s.Exists() {
		err = fmt.Errorf("there is no store in %s", dir)
	}
	return s, nil, project.Usage(err)
}

func (a *app) printCollection(c *upkeep.Collection, options upkeep.CollectOptions) {
	for _, note := range c.Notes {
		a.warn(note)
	}
	if len(c.Garbage) > 0 {
		rows := [][]terminal.Cell{{
			{Text: "stage", Style: terminal.Bold},
			{Text: "results", Style: terminal.Bold, Right: true},
			{Text: "size", Style: terminal.Bold, Right: true},
		}}
		for _, garbage := range c.Garbage {
			rows = append(rows, []terminal.Cell{
				{Text: garbage.Name}, {Text: unlessZero("%d", garbage.Results), Right: true}, {Text: bytesText(garbage.Bytes), Right: true},
			})
		}
		a.out.Grid(rows)
		a.out.Printf("\n")
	}
	verdict, drop := "Freed", "dropped"
	if options.DryRun {
		verdict, drop = "Would free", "drop"
	}
	text := a.out.Paint(terminal.Green, verdict) + " " + bytesText(c.Freed)
	switch n := len(c.Dropped); {
	case n == 1:
		text += fmt.Sprintf(" and %s run @%d", drop, c.Dropped[0])
	case n > 1:
		text += fmt.Sprintf(" and %s %d runs, from @%d to @%d", drop, n, c.Dropped[0], c.Dropped[n-1])
	case len(c.Garbage) == 0:
		text = a.out.Paint(terminal.Green, "Nothing to free")
	}
	a.out.Printf("%s; the store keeps %s\n", text, bytesText(c.Kept))
	if c.Neighbours > 0 && options.Project != nil {
		a.out.Printf("It also serves %s, whose runs are dropped only by a gc there.\n", terminal.Count(c.Neighbours, "other pipeline"))
	}
	if options.MaxSize > 0 && c.Kept > options.MaxSize {
		a.warn("that is over --max-size, but all of it is needed by the latest run, a tag, the lock or another project")
	}
}
