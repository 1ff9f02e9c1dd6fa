package cli

import (
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) acceptVerb() *cli.Command {
	return &cli.Command{
		Name: "accept", Usage: "keep a job's last outputs after an edit that cannot change them", ArgsUsage: "SELECTOR...",
		Description: "The result is then your word: it is marked as accepted, no other project gets it,\n" +
			"verify really runs the job, and run --force replaces it.\n\n  fovea accept train\n  fovea accept fit/seed=2 --set rate=0.1",
		Flags:  []cli.Flag{setFlag(), likeFlag()},
		Before: operands(1, math.MaxInt),
		Action: a.accept,
	}
}

func (a *app) accept(c *cli.Context) error {
	pipeline, err := a.load(c)
	if err != nil {
		return err
	}
	accepted, err := engine.Accept(c.Context, pipeline, c.Args().Slice(), a.like, a.waiting)
	if err != nil {
		return err
	}
	if len(accepted) == 0 {
		a.success("Up to date", ": there is nothing to accept\n")
		return nil
	}
	despite := func(one engine.Acceptance) string { return strings.Join(one.Despite, "; ") }
	var rows [][]terminal.Cell
	for _, group := range xslices.GroupBy(accepted, despite) {
		name := group[0].Job + unlessZero(" and %d more", len(group)-1)
		rows = append(rows, []terminal.Cell{{Text: "accepted", Style: terminal.Yellow}, {Text: name}, {Text: despite(group[0])}})
	}
	a.out.List(rows)
	return a.recordAccepted(c)
}

// recordAccepted takes in the whole pipeline if nothing else has to run, so that the record is one to compare.
func (a *app) recordAccepted(c *cli.Context) error {
	pipeline, err := a.load(c)
	if err != nil {
		return err
	}
	options := engine.RunOptions{Select: c.Args().Slice(), Frozen: true}
	statuses, _, err := plan.Statuses(c.Context, pipeline, nil, nil)
	if err == nil && !slices.ContainsFunc(statuses, func(s plan.Status) bool { return s.State == plan.MustRun || s.State == plan.Maybe }) {
		options.Select = nil
	}
	pipeline, err = a.load(c)
	if err != nil {
		return err
	}
	_, err = a.run(c, pipeline, options)
	return err
}
