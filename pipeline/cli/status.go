package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

func (a *app) statusVerb() *cli.Command {
	return &cli.Command{
		Name: "status", Usage: "say what would run, and why", ArgsUsage: "[SELECTOR...]",
		Description: "A job is fresh; or its outputs are to be restored from the store; or it must run;\n" +
			"or it may, if a job above it gives other bytes than before. Nothing is changed.\n\n  fovea status --set sigma=0.8",
		Flags: []cli.Flag{
			setFlag(), likeFlag(),
			&cli.BoolFlag{Name: "json", Usage: "print one JSON line for each job"},
			&cli.BoolFlag{Name: "exit-code", Usage: "exit with 1 if a run would do anything"},
		},
		Action: func(c *cli.Context) error {
			pipeline, err := a.load(c)
			if err != nil {
				return err
			}
			warn := func(err error) { a.warn(err.Error() + "; going on without it") }
			statuses, leftovers, err := plan.Statuses(c.Context, pipeline, c.Args().Slice(), warn)
			if err != nil {
				return err
			}
			if c.Bool("json") {
				err = a.statusJSON(statuses)
			} else {
				a.statusText(statuses)
				a.listVouched(statuses)
			}
			if n := len(leftovers); n > 0 {
				a.err.Printf("A run would remove %s that the pipeline no longer makes, such as %s.\n",
					terminal.Count(n, "output"), terminal.Clean(leftovers[0]))
			}
			stale := slices.ContainsFunc(statuses, func(s plan.Status) bool { return s.State != plan.Fresh })
			if c.Bool("exit-code") && (stale || len(leftovers) > 0) {
				return errReported
			}
			return err
		},
	}
}

func (a *app) statusJSON(statuses []plan.Status) error {
	out := bufio.NewWriter(a.out)
	lines := newJSONLines(out)
	for _, s := range statuses {
		lines.print(struct {
			Job     string     `json:"job"`
			State   plan.State `json:"state"`
			Reasons []string   `json:"reasons"`
			ToRun   *int       `json:"rows_to_run,omitempty"`
			Rows    int        `json:"rows,omitempty"`
			Vouched string     `json:"vouched,omitempty"`
		}{s.Job.Name, s.State, append([]string{}, s.Reasons...), counted(s.Rows.ToRun, s.Rows.Total > 0), s.Rows.Total, s.Vouched})
	}
	return out.Flush()
}

var stateStyles = map[plan.State]terminal.Style{
	plan.Fresh: terminal.Green, plan.Restore: terminal.Cyan, plan.MustRun: terminal.Yellow, plan.Maybe: terminal.Dim,
}

// mostUnfolded is how many jobs are listed one by one, before a stage's share a line.
const mostUnfolded = 24

func (a *app) statusText(statuses []plan.Status) {
	counts := map[plan.State]int{}
	for _, s := range statuses {
		counts[s.State]++
	}
	if counts[plan.Fresh] == len(statuses) {
		a.success("Up to date", ": %s fresh\n", terminal.Count(len(statuses), "job"))
		return
	}
	var groups [][]plan.Status
	folded := map[[2]string]int{}
	for _, s := range statuses {
		if s.State == plan.Fresh {
			continue
		}
		alike := [2]string{outermost(s.Job), string(s.State)}
		if slices.ContainsFunc(s.Reasons, isOwnChange) && s.State != plan.Restore {
			alike[0] = s.Job.Stage.Name + "/"
		}
		i, known := folded[alike]
		if !known || len(statuses)-counts[plan.Fresh] <= mostUnfolded {
			i, folded[alike], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	var rows [][]terminal.Cell
	for _, group := range groups {
		state, name := group[0].State, group[0].Job.Name
		if len(group) > 1 {
			name = group[0].Job.Stage.Name
			if name != group[len(group)-1].Job.Stage.Name {
				name = outermost(group[0].Job)
			}
			name = fmt.Sprintf("%s (%d jobs)", name, len(group))
		}
		row := []terminal.Cell{{Text: string(state), Style: stateStyles[state]}, {Text: name}}
		for _, reason := range sharedReasons(group) {
			rows, row = append(rows, append(row, terminal.Cell{Text: reason})), make([]terminal.Cell, 2)
		}
	}
	a.out.List(rows)
	totals := unlessZero(", %d to run", counts[plan.MustRun]) + unlessZero(", %d that may run", counts[plan.Maybe]) +
		unlessZero(", %d to restore", counts[plan.Restore]) + unlessZero(", %d fresh", counts[plan.Fresh])
	a.out.Printf("\n%s: %s\n", terminal.Count(len(statuses), "job"), strings.TrimPrefix(totals, ", "))
}

// listVouched has a line for each stage with results that are the user's word.
func (a *app) listVouched(statuses []plan.Status) {
	vouched := xslices.Filter(statuses, func(s plan.Status) bool { return s.Vouched != "" })
	var rows [][]terminal.Cell
	for _, group := range xslices.GroupBy(vouched, func(s plan.Status) string { return s.Vouched + s.Job.Stage.Name }) {
		name, selector := group[0].Job.Name, group[0].Job.Name
		if len(group) > 1 {
			selector = group[0].Job.Stage.Name
			name = fmt.Sprintf("%s (%d jobs)", selector, len(group))
		}
		rows = append(rows, []terminal.Cell{
			{Text: group[0].Vouched, Style: terminal.Yellow}, {Text: name},
			{Text: "on your word; make it anew with: " + a.command("run", "--force", selector)},
		})
	}
	a.out.List(rows)
}

// isOwnChange tells a change of the job's own, which keeps its stage from being folded into a study.
func isOwnChange(reason string) bool {
	return reason != plan.NeverRun && !strings.HasPrefix(reason, "after ")
}

// sharedReasons gives one job's reasons, or the first few of many jobs', and then the other stages that they wait for.
func sharedReasons(group []plan.Status) (reasons []string) {
	const most = 4
	if rows := group[0].Rows; len(group) == 1 && rows.Total > 0 {
		return slices.Insert(group[0].Reasons, 0, rowsText(rows.ToRun, rows.Total))
	}
	if len(group) == 1 {
		return group[0].Reasons
	}
	var after []string
	for _, s := range group {
		reasons = append(reasons, s.Reasons...)
		after = append(after, xslices.Map(s.After, outermost)...)
	}
	own := outermost(group[0].Job)
	reasons = xslices.Filter(xslices.Unique(reasons), func(reason string) bool { return !strings.HasPrefix(reason, "after ") })
	after = xslices.Filter(xslices.Unique(after), func(stage string) bool { return stage != own })
	if len(reasons) > most {
		reasons = append(reasons[:most], "and more; --json lists each job's")
	}
	if len(after) > 0 {
		return append(reasons, "after "+strings.Join(after, ", "))
	}
	if len(reasons) == 0 {
		return []string{"after others of " + own}
	}
	return reasons
}
