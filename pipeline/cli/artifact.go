package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) artifact(c *cli.Context, reference string) (*artifact.Artifact, error) {
	if source.IsPath(reference) {
		return artifact.FromPath(reference)
	}
	finder, err := a.finder(c)
	if err != nil {
		return nil, err
	}
	found, err := finder.Find(reference)
	if err != nil {
		return nil, err
	}
	found.Freshness = a.freshness(c, finder, found.Run, found.Jobs())
	return found, nil
}

// queried finds what show or export is to read, and the query that its flags make.
func (a *app) queried(c *cli.Context) (found *artifact.Artifact, q query.Query, err error) {
	q = query.Query{Columns: list(c, "columns"), Sort: list(c, "sort"), Limit: -1, Where: c.String("where")}
	if c.IsSet("limit") {
		q.Limit = c.Int("limit")
	}
	if c.IsSet("runs") {
		found, err = a.acrossRuns(c)
	} else {
		found, err = a.artifact(c, c.Args().First())
	}
	if err != nil || !c.IsSet("images") {
		return found, q, err
	}
	images := c.String("images")
	_, run, dated := strings.Cut(c.Args().First(), "@")
	if dated && found.Run != nil && !source.IsPath(images) && !strings.Contains(images, "@") {
		images += "@" + run
	}
	q.Images, err = a.artifact(c, images)
	return found, q, err
}

func (a *app) acrossRuns(c *cli.Context) (*artifact.Artifact, error) {
	finder, err := a.finder(c)
	if err != nil {
		return nil, err
	}
	runs, err := finder.History.Select(c.String("runs"), func(err error) { a.warn(err.Error()) })
	if err != nil {
		return nil, project.Usage(err)
	}
	found, gaps, err := finder.Across(c.Context, c.Args().First(), runs)
	if len(gaps) > 0 {
		a.err.Printf("%s %s\n", a.err.Paint(terminal.Dim, "left out:"), strings.Join(gaps, "; "))
	}
	return found, err
}

// freshness warns of outputs that are not of the run or are out of date, and says if that cannot be told.
func (a *app) freshness(c *cli.Context, finder artifact.Finder, run *history.Run, jobs []*history.Job) *artifact.Freshness {
	fresh := finder.Freshness(c.Context, run, jobs)
	if warning := fresh.Warning(); warning != "" {
		a.warn(terminal.Clean(warning))
	}
	if fresh.Unknown != "" && c.Err() == nil {
		note := a.err.Paint(terminal.Dim, "note:")
		a.err.Printf("%s cannot tell whether this is up to date: %s\n", note, terminal.Clean(fresh.Unknown))
	}
	return fresh
}

// titleOf is an artifact's name, with how much of it is not of its run.
func titleOf(name string, found *artifact.Artifact) string {
	if summary := found.Freshness.Summary(); summary != "" {
		return name + " (" + summary + ")"
	}
	return name
}
