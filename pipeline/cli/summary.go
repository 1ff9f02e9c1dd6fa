package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) summarise(c *cli.Context, s engine.Summary, err error) {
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
}

func (a *app) followUp(c *cli.Context, pipeline *project.Pipeline, s engine.Summary) {
	if len(c.StringSlice("set")) == 0 && a.isUnlike(pipeline) {
		like := fmt.Sprint("@", a.like.ID)
		a.out.Printf("This is not what %s made; see why with: %s\n", like, a.command("diff", like))
	}
	if s.Removed > 0 {
		a.out.Printf("Removed %s that the pipeline no longer makes.\n", terminal.Count(s.Removed, "output"))
	}
	a.pointTo(outputsOf(c, pipeline))
}

// outputs say where to look after a run.
type outputs struct{ Folder, Last string }

func outputsOf(c *cli.Context, pipeline *project.Pipeline) outputs {
	folder := pipeline.Output.Shown
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(filepath.Dir(c.String("f")), folder)
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(c.String("C"), folder)
	}
	return outputs{folder, lastOutput(pipeline.Graph, c.Args().Slice())}
}

func (a *app) pointTo(o outputs) {
	a.out.Printf("Outputs are in %s/", o.Folder)
	if o.Last != "" {
		a.out.Printf("; look with: %s", a.out.Paint(terminal.Cyan, a.command("show", o.Last)))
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
