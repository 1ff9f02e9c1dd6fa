package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
)

// A RunDiff is how a run differs from another.
type RunDiff struct {
	Before, After   *history.Run
	Params, Sources []string
	Jobs            []JobChange
	// Untouched counts the jobs that are alike only because the later run left them alone.
	Unchanged, Untouched int
	Metrics              []MetricDiff
}

// A JobChange is jobs of one stage, or of one study, that changed alike.
type JobChange struct {
	// How is added, removed, failed, skipped, mended or changed; or reran, for a new key that gave the same bytes.
	How, Name string
	Jobs      int
	Reasons   []string
}

// Title is the name, with the number of jobs.
func (c JobChange) Title() string {
	if c.Jobs == 1 {
		return c.Name
	}
	return fmt.Sprintf("%s (%d jobs)", c.Name, c.Jobs)
}

// Differs reports any difference.
func (d *RunDiff) Differs() bool { return len(d.Params)+len(d.Sources)+len(d.Jobs) > 0 }

// Tally counts the jobs by how they changed.
func (d *RunDiff) Tally() (text string) {
	for _, group := range xslices.GroupBy(d.Jobs, func(c JobChange) string { return c.How }) {
		count := 0
		for _, change := range group {
			count += change.Jobs
		}
		text += fmt.Sprintf("%d %s, ", count, strings.Replace(group[0].How, "reran", "reran to the same bytes", 1))
	}
	if d.Untouched > 0 {
		text += fmt.Sprintf("%d untouched, ", d.Untouched)
	}
	return fmt.Sprintf("%s%d unchanged", text, d.Unchanged)
}

// Runs compares the records of two runs. What the store no longer has is left unexplained.
func Runs(ctx context.Context, from *cache.Cache, old, now *artifact.Freshness, tolerance float64) *RunDiff {
	before, after := old.Run, now.Run
	d := &RunDiff{Before: before, After: after, Params: ChangedParams(before.Params, after.Params)}
	d.Sources = changedSources(from.Store, before, after)
	d.compareJobs(from.Store, now)
	same := func(a, b artifact.Part) bool { return a.Digest == b.Digest && a.Job.Name == b.Job.Name }
	differs := func(port artifact.Port) bool {
		return !slices.EqualFunc(old.Port(from, port).Parts, now.Port(from, port).Parts, same)
	}
	for _, port := range query.FinalMetrics(ctx, from, after, differs) {
		earlier := old.Port(from, port)
		was, is := query.MetricsOf(ctx, earlier), query.MetricsOf(ctx, now.Port(from, port))
		if is != nil && (was != nil || len(earlier.Parts) == 0) {
			diff := Metrics(was, is, tolerance)
			diff.Title = port.Name(after)
			d.Metrics = append(d.Metrics, diff)
		}
	}
	return d
}

// ChangedParams gives the values before and after.
func ChangedParams(before, after map[string]string) (changes []string) {
	before, after = artifact.Fields(before), artifact.Fields(after)
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if was, is := before[name], after[name]; was != is {
			changes = append(changes, name+": "+key.Arrow(cmp.Or(was, "unset"), cmp.Or(is, "unset")))
		}
	}
	return changes
}

// sourcesOf prefers what a job of this run saw to what is left from an earlier one.
func sourcesOf(run *history.Run) map[string]content.Item {
	sources := map[string]content.Item{}
	for _, job := range run.Jobs {
		for _, in := range job.Inputs {
			if _, known := sources[in.From]; source.IsPath(in.From) && (!known || job.State.Done()) {
				sources[in.From] = content.Item{Name: in.From, Mode: in.Mode, Digest: in.Digest}
			}
		}
	}
	return sources
}

// Folder is an input's source without its glob.
func Folder(in string) string {
	if folder, _ := doublestar.SplitPattern(in); source.IsPath(in) && strings.ContainsAny(in, "*?[{") {
		return folder
	}
	return in
}

func changedSources(from *store.Store, before, after *history.Run) (changes []string) {
	old, now := sourcesOf(before), sourcesOf(after)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		was, known := old[name]
		is := now[name]
		switch {
		case !known:
			changes = append(changes, name+" is now read")
		case was == is:
		case is.Mode == content.Folder && from.Note(was.Digest) != nil && from.Note(is.Digest) != nil:
			a, _ := content.ParseListing(from.Note(was.Digest)) // each matched its digest
			b, _ := content.ParseListing(from.Note(is.Digest))
			changes = append(changes, key.ChangedFiles(Folder(name), a, b)...)
		default:
			changes = append(changes, name+" changed")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if _, kept := now[name]; !kept {
			changes = append(changes, name+" is no longer read")
		}
	}
	return xslices.Unique(changes)
}

const downstream = "its inputs changed"

// compareJobs folds by stage, and folds whole studies whose jobs only follow from others.
func (d *RunDiff) compareJobs(from *store.Store, now *artifact.Freshness) {
	type change struct {
		JobChange
		group string
	}
	var changes []change
	add := func(job *history.Job, how string, reasons ...string) {
		group := job.Stage
		if len(reasons) == 0 || reasons[0] == downstream {
			group, _, _ = strings.Cut(group, "/")
		}
		changes = append(changes, change{JobChange{how, job.Name, 1, reasons}, group})
	}
	for _, is := range d.After.Jobs {
		was := d.Before.Job(is.Name)
		switch {
		case d.Before.ID == d.After.ID:
			d.Unchanged++
		case is.State == history.Failed && was != nil && was.Error != "":
			add(is, "failed", "again: "+is.Error)
		case is.State == history.Failed:
			add(is, "failed", is.Error)
		case is.State == history.Skipped:
			add(is, "skipped")
		case !is.Key.IsZero() && (was == nil || was.Key.IsZero()):
			add(is, "added")
		case was != nil && !slices.Equal(was.Outputs, is.Outputs):
			add(is, "changed", explain(from, was, is)...)
		case was != nil && was.Key != is.Key:
			add(is, "reran", explain(from, was, is)...)
		case was != nil && was.Error != "" && is.Error == "":
			add(is, "mended")
		case now.Earlier(is):
			d.Untouched++
		default:
			d.Unchanged++
		}
	}
	for _, was := range d.Before.Jobs {
		if d.After.Job(was.Name) == nil {
			add(was, "removed")
		}
	}
	for _, group := range xslices.GroupBy(changes, func(c change) string { return c.How + " " + c.group }) {
		folded := group[0].JobChange
		for _, c := range group[1:] {
			folded.Name = c.group
			folded.Jobs++
			folded.Reasons = append(folded.Reasons, c.Reasons...)
		}
		folded.Reasons = xslices.Few(xslices.Unique(folded.Reasons), 6)
		d.Jobs = append(d.Jobs, folded)
	}
}

// explain gives a job's own causes, or else says that it follows from other jobs.
func explain(from *store.Store, was, is *history.Job) []string {
	before, _ := from.Result(was.Key)
	after, _ := from.Result(is.Key)
	switch {
	case was.Key == is.Key:
		return []string{"the same inputs gave other bytes"}
	case before == nil || after == nil:
		return []string{"the store no longer says why"}
	}
	change := key.Change{Before: before.Lines, After: after.Lines, Note: from.Note}
	for _, in := range is.Inputs {
		change.Origins = append(change.Origins, Folder(in.From))
	}
	// Without the inputs from jobs that differ only in their bytes, what is left to explain is the job's own.
	old := map[string]string{}
	for line := range strings.Lines(before.Lines) {
		label, _, _ := strings.Cut(line, "\t")
		old[label] = line
	}
	var own strings.Builder
	inputs := is.Inputs
	for line := range strings.Lines(after.Lines) {
		label, _, _ := strings.Cut(line, "\t")
		if strings.HasPrefix(label, "input ") && len(inputs) > 0 {
			if !source.IsPath(inputs[0].From) {
				line = cmp.Or(old[label], line)
			}
			inputs = inputs[1:]
		}
		own.WriteString(line)
	}
	change.After = own.String()
	if change.After == change.Before {
		return []string{downstream}
	}
	return change.Explain()
}
