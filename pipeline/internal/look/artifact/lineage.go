package artifact

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// A Step is a stage or path on the way to an artifact.
type Step struct {
	Node
	// Remarks say which bytes it was: a digest, or an earlier run.
	Remarks, Settings []string
}

// Lineage follows jobs back to their sources, which come first. Where a later partial run has
// since remade an input, it follows the bytes that were read into the earlier run that had them.
// If folded, each study that does not hold the first target is one step.
func (f Finder) Lineage(run *history.Run, targets []*history.Job, folded bool) []Step {
	t := tracer{Finder: f, seen: map[string]bool{}, remarks: map[string][]string{}, inherited: map[string][]*history.Job{}}
	for _, job := range targets {
		t.visit(run, job)
	}
	byStage := map[string][]*history.Job{}
	for _, job := range t.jobs {
		byStage[job.Stage] = append(byStage[job.Stage], job)
	}
	var steps []Step
	visible := func(stage string) string { return stage }
	if folded && len(targets) > 0 {
		study, _ := path.Split(targets[0].Stage)
		visible = seenFrom(study)
	}
	for _, n := range fold(run.Stages, xslices.Map(t.jobs, Recorded), visible) {
		jobs, inherited := byStage[n.Name], t.inherited[n.Name]
		step := Step{n, xslices.Unique(t.remarks[n.Name]), f.stageSettings(jobs)}
		if len(inherited) > 0 {
			remark := "as it was in " + Origin(inherited...)
			if len(inherited) < len(jobs) {
				remark = firstAndMore(inherited) + " as in " + Origin(inherited...)
			}
			step.Remarks = append(step.Remarks, remark)
		}
		if len(jobs) == 1 {
			step.Name = jobs[0].Name
		}
		steps = append(steps, step)
	}
	return steps
}

type tracer struct {
	Finder
	seen    map[string]bool
	jobs    []*history.Job
	remarks map[string][]string // by path or stage
	// inherited has each stage's jobs whose outputs are from before their run.
	inherited map[string][]*history.Job
}

func (t *tracer) visit(run *history.Run, job *history.Job) {
	id := job.Name + job.Key.String()
	if t.seen[id] {
		return
	}
	t.seen[id] = true
	if run.Inherited(job) {
		t.inherited[job.Stage] = append(t.inherited[job.Stage], job)
	}
	if job.Vouched != "" {
		t.remark(job.Stage, job.Vouched+", on the user's word")
	}
	for _, in := range job.Inputs {
		if source.IsPath(in.From) {
			t.remark(in.From, t.describe(in))
			continue
		}
		maker, at := t.maker(run, in)
		if maker == nil {
			t.remark(job.Stage, "read a "+in.From+" that no run on record has")
			continue
		}
		if at != run && !at.Inherited(maker) {
			t.remark(maker.Stage, fmt.Sprintf("as it was in run @%d", at.ID))
		}
		t.visit(at, maker)
	}
	t.jobs = append(t.jobs, job)
}

func (t *tracer) remark(name, text string) { t.remarks[name] = append(t.remarks[name], text) }

func (t *tracer) describe(in history.Input) string {
	listing, err := content.ParseListing(t.Store.Note(in.Digest))
	if in.Mode == content.Folder && err == nil && len(listing) > 0 {
		files := slices.DeleteFunc(listing, func(item content.Item) bool { return item.Mode == content.Folder })
		return fmt.Sprintf("sha256 %s, files: %d", in.Digest.Short(), len(files))
	}
	return "sha256 " + in.Digest.Short()
}

// maker finds the job that made an input's bytes, in this run or the newest before it.
func (t *tracer) maker(run *history.Run, in history.Input) (*history.Job, *history.Run) {
	name, port, _ := strings.Cut(in.From, ":")
	made := func(run *history.Run) bool {
		if run.Job(name) == nil {
			return false
		}
		output, _ := run.Job(name).Output(port)
		return output.Digest == in.Digest
	}
	if made(run) {
		return run.Job(name), run
	}
	ids, _ := t.History.IDs()
	for _, id := range slices.Backward(ids) {
		if id >= run.ID {
			continue
		}
		earlier, _ := t.Run(strconv.Itoa(id)) // a damaged record has no jobs
		if made(earlier) {
			return earlier.Job(name), earlier
		}
	}
	return nil, nil
}

// Spell writes steps as plain text, from the sources down.
func Spell(steps []Step) string {
	var text strings.Builder
	for _, step := range steps {
		line := strings.TrimSuffix(step.Name+": "+step.Uses(), ": ")
		if len(step.From) > 0 {
			line += ", from " + strings.Join(xslices.Map(step.From, func(i int) string { return steps[i].Name }), ", ")
		}
		fmt.Fprintln(&text, strings.Join(slices.Concat([]string{line}, step.Remarks, step.Settings), "\n  "))
	}
	return text.String()
}
