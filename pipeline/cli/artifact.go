package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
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
