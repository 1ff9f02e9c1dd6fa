package compare

import (
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// Why says in a line what set a run apart from the one before, which is zero for the first.
func Why(run *history.Run, before history.Header) string {
	var why []string
	if run.Pulled {
		why = []string{"pulled"}
	}
	vouched := xslices.Filter(run.Jobs, func(job *history.Job) bool { return job.Vouched != "" })
	stages := xslices.Map(vouched, func(job *history.Job) string { return job.Stage + " " + job.Vouched })
	why = append(why, xslices.Few(xslices.Unique(stages), 3)...)
	marks := len(why)
	if before.ID > 0 {
		why = append(why, ChangedParams(before.Params, run.Params)...)
	}
	if i := slices.IndexFunc(run.Jobs, func(job *history.Job) bool { return job.State == history.Failed }); i >= 0 {
		why = append(why, run.Jobs[i].Name+" failed")
	}
	if i := slices.IndexFunc(run.Jobs, func(job *history.Job) bool { return len(job.Reasons) > 0 }); i >= 0 && len(why) == marks {
		why = append(why, run.Jobs[i].Name+": "+run.Jobs[i].Reasons[0])
		if run.ID == 1 {
			why[marks] = "the first run"
		}
	}
	if len(run.Select) > 0 {
		why = append(why, "only "+strings.Join(run.Select, " "))
	}
	return strings.Join(why, "; ")
}
