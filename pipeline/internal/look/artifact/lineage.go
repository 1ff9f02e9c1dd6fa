package artifact

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/pipeline/internal/look/lists"
)

// A Setting is something that a job saw, beside its inputs. Sort is param, env, script, shell or tool.
type Setting struct{ Sort, Name, Value string }

// Settings reads a job's from its key. There are none if the store has lost its result.
func Settings(from *store.Store, job *history.Job) []Setting {
	result, _ := from.Result(job.Key)
	if result == nil {
		return nil
	}
	return settingsIn(from, result.Lines)
}

// Tried reads the settings that an unfinished job was given in its run.
func Tried(from *store.Store, job *history.Job) []Setting { return settingsIn(from, job.Tried) }

func settingsIn(from *store.Store, lines string) (settings []Setting) {
	for _, line := range key.Parse(lines) {
		var output content.Digest
		if text, err := strconv.Unquote(line.Value); err == nil && text != "" {
			line.Value = text
		}
		if line.Sort == "tool" && output.UnmarshalText([]byte(line.Value)) == nil {
			line.Value = "sha256 " + output.Short()
			if text := from.Note(output); text != nil { // which only a success stores
				line.Value = string(text)
			}
		}
		if slices.Contains([]string{"param", "env", "script", "shell", "tool"}, line.Sort) {
			settings = append(settings, Setting{line.Sort, line.Name, strings.TrimRight(line.Value, "\n")})
		}
	}
	return settings
}

// Unset reports a value that says nothing.
func (s Setting) Unset() bool { return slices.Contains([]string{"null", "[]", "{}", `""`}, s.Value) }

// Command starts a fact that is a line of a script.
const Command = "$ "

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
	t := tracer{Finder: f, seen: map[string]bool{}, sources: map[string][]string{}, inherited: map[string][]*history.Job{}}
	for _, job := range targets {
		t.visit(run, job)
	}
	var vertices []Vertex
	byStage := map[string][]*history.Job{}
	for _, job := range t.jobs {
		vertices, byStage[job.Stage] = append(vertices, Recorded(job)), append(byStage[job.Stage], job)
	}
	var steps []Step
	visible := func(stage string) string { return stage }
	if folded && len(targets) > 0 {
		study, _ := path.Split(targets[0].Stage)
		visible = seenFrom(study)
	}
	for _, n := range fold(run.Stages, vertices, visible) {
		step, jobs := Step{Node: n}, byStage[n.Name]
		if step.Remarks = lists.Unique(t.sources[n.Name]); len(jobs) > 0 {
			step.Settings = f.shared(jobs)
		}
		if inherited := t.inherited[n.Name]; len(inherited) > 0 {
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
	sources map[string][]string // remarks on paths and stages
	// inherited has each stage's jobs whose outputs are from before their run.
	inherited map[string][]*history.Job
}

func (t *tracer) visit(run *history.Run, job *history.Job) {
	if t.seen[job.Name+job.Key.String()] {
		return
	}
	t.seen[job.Name+job.Key.String()] = true
	if run.Inherited(job) {
		t.inherited[job.Stage] = append(t.inherited[job.Stage], job)
	}
	for _, in := range job.Inputs {
		if source.IsPath(in.From) {
			t.sources[in.From] = append(t.sources[in.From], t.describe(in))
			continue
		}
		maker, at := t.maker(run, in)
		if maker == nil {
			t.sources[job.Stage] = append(t.sources[job.Stage], "read a "+in.From+" that no run on record has")
			continue
		} else if at != run && !at.Inherited(maker) {
			t.sources[maker.Stage] = append(t.sources[maker.Stage], fmt.Sprintf("as it was in run @%d", at.ID))
		}
		t.visit(at, maker)
	}
	t.jobs = append(t.jobs, job)
}

func (t *tracer) describe(in history.Input) string {
	if listing, err := content.ParseListing(t.Store.Note(in.Digest)); in.Mode == content.Folder && err == nil && len(listing) > 0 {
		files := slices.DeleteFunc(listing, func(item content.Item) bool { return item.Mode == content.Folder })
		return fmt.Sprintf("sha256 %s, files: %d", in.Digest.Short(), len(files))
	}
	return "sha256 " + in.Digest.Short()
}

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
		if id < run.ID {
			if earlier, _ := t.Run(strconv.Itoa(id)); made(earlier) { // a damaged record has no jobs
				return earlier.Job(name), earlier
			}
		}
	}
	return nil, nil
}

// shared spells the settings of a stage's jobs, with the values of those that vary.
func (f Finder) shared(jobs []*history.Job) (facts []string) {
	var all []Setting
	for _, job := range jobs {
		all = append(all, Settings(f.Store, job)...)
	}
	for _, group := range lists.GroupBy(all, func(s Setting) string { return s.Sort + " " + s.Name }) {
		var values []string
		for _, s := range group {
			if line, _, more := strings.Cut(s.Value, "\n"); s.Sort == "script" {
				values = append(values, s.Value)
			} else if more {
				values = append(values, key.Shorten(line+" …"))
			} else if !s.Unset() {
				values = append(values, key.Shorten(s.Value))
			}
		}
		if len(values) == 0 {
			continue
		}
		switch s, text := group[0], strings.Join(lists.Few(lists.Unique(values), 5), " | "); s.Sort {
		case "param", "env":
			facts = append(facts, s.Name+"="+text)
		case "script":
			for _, line := range lists.Few(strings.Split(text, "\n"), 5) {
				facts = append(facts, Command+line)
			}
		default:
			facts = append(facts, cmp.Or(s.Name, s.Sort)+": "+text)
		}
	}
	return facts
}

// A Match is a job that made some bytes.
type Match struct {
	Run *history.Run
	Job *history.Job
	// Name is JOB:PORT, and the file's path if it is in a folder.
	Name string
}

// Identify finds the jobs that made a file or folder with these bytes, in the newest run that has any. The likeliest is first.
func (f Finder) Identify(ctx context.Context, path string) (matches []Match, digest content.Digest, err error) {
	if digest, err = digestOf(ctx, path); err != nil {
		return nil, digest, err
	}
	ids, err := f.History.IDs()
	listed := map[content.Digest]bool{}
	for i := len(ids) - 1; i >= 0 && len(matches) == 0 && ctx.Err() == nil; i-- {
		run, err := f.History.Read(ids[i])
		if err != nil {
			continue
		}
		for _, job := range run.Jobs {
			for _, output := range job.Outputs {
				if output.Digest == digest {
					matches = append(matches, Match{run, job, job.Name + ":" + output.Port})
				} else if output.Mode == content.Folder && !listed[output.Digest] {
					listed[output.Digest] = true
					listing, _ := content.ParseListing(f.Store.Note(output.Digest))
					if at := slices.IndexFunc(listing, func(item content.Item) bool { return item.Digest == digest }); at >= 0 {
						matches = append(matches, Match{run, job, listing[at].Name + " of " + job.Name + ":" + output.Port})
					}
				}
			}
		}
	}
	// A published file lies in its job's folder.
	if at := slices.IndexFunc(matches, func(m Match) bool { return strings.HasSuffix(filepath.Dir(filepath.Clean(path)), "/"+m.Job.Name) }); at > 0 {
		matches[0], matches[at] = matches[at], matches[0]
	}
	return matches, digest, err
}

func digestOf(ctx context.Context, path string) (digest content.Digest, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		digest, _, err = disk.Hash(ctx, path)
		return digest, err
	}
	entries, err := source.Walk(path, path)
	listing := make(content.Listing, len(entries))
	for i := 0; err == nil && i < len(entries); i++ {
		if listing[i] = (content.Item{Name: entries[i].Name, Mode: entries[i].Mode}); entries[i].Mode != content.Folder {
			listing[i].Digest, listing[i].Size, err = disk.Hash(ctx, filepath.Join(path, entries[i].Name))
		}
	}
	return listing.Item("").Digest, err
}
