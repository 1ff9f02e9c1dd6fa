package upkeep

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
)

// recordPull adds a pull to the history, unless the latest record says the same.
// A job that was not pulled keeps what it had, and if it had nothing, it is the lock's.
func recordPull(p *project.Project, l *lock.Lock, picked []lock.Job, options PullOptions, lost map[string]error, started time.Time) error {
	run, last := lockedRun(p, l, options.Library), p.History.Latest()
	run.Started, run.Seconds, run.Select = started, time.Since(started).Seconds(), options.Select
	for _, job := range picked {
		run.Job(job.Name).State = history.Skipped
		if lost[job.Name] == nil {
			run.Job(job.Name).State = history.Cached
		}
	}
	run.Skipped, run.Cached = len(lost), len(picked)-len(lost)
	changed := last == nil || len(options.Select) == 0 && len(last.Jobs) != len(run.Jobs)
	for _, job := range run.Jobs {
		before := last.Job(job.Name)
		if job.State.Done() {
			changed = changed || before == nil || !before.State.Done() || before.Key != job.Key ||
				!slices.Equal(before.Outputs, job.Outputs)
		} else if before != nil && !before.Key.IsZero() {
			job.Inherit(before, last.Header)
		} else if job.State == history.Skipped {
			job.Made, job.Log, job.Seconds = history.Made{}, content.Item{}, 0
		}
	}
	if !changed {
		return nil
	}
	for i := 0; last != nil && len(options.Select) > 0 && i < len(last.Jobs); i++ {
		if own := *last.Jobs[i]; run.Job(own.Name) == nil {
			own.Inherit(last.Jobs[i], last.Header)
			own.State, own.Reasons, own.Start, own.Tried = history.Untouched, nil, 0, ""
			run.Jobs = append(run.Jobs, &own)
			if run.Stage(own.Stage) == nil && last.Stage(own.Stage) != nil {
				run.Stages = append(run.Stages, last.Stage(own.Stage))
			}
		}
	}
	if err := p.History.Append(run); err != nil {
		return err
	}
	return p.Store.Register(p.History.Dir, run.Started, "", run.Roots())
}

// lockedRun describes a lock's jobs, all untouched and each after those that it reads. A lock has no wiring, docs
// or types of axes, so they are the pipeline file's as far as that expands, and are otherwise told from names and keys.
func lockedRun(p *project.Project, l *lock.Lock, library graph.Library) *history.Run {
	run := &history.Run{Header: history.Header{Set: l.Set, Pulled: true, Outcome: content.Of(l.Encode())}}
	withLock := *p
	withLock.Assume = func(f *source.Found) []source.Entry { return lockedEntries(l, f) }
	expanded, _ := withLock.Load(library, l.Set)
	pipelineGraph := cmp.Or(expanded.Graph, &graph.Graph{})
	run.Params, run.Stages = pipelineGraph.ParamTexts(), slices.Clone(pipelineGraph.Stages)
	w, order, jobs := newWiring(l, expanded), []string{}, map[string]*history.Job{}
	for _, job := range pipelineGraph.Jobs {
		w.planned[job.Name], order = job, append(order, job.Name)
	}
	for _, locked := range l.Jobs {
		job := &history.Job{
			Name: locked.Name, Stage: locked.Stage, State: history.Untouched,
			Made: history.Made{Key: locked.Key, Outputs: locked.Outputs, Vouched: locked.Vouched()},
		}
		name, _ := ref.Parse(job.Name) // one that is no selector has no labels
		job.Labels = name.Fixed
		if planned := w.planned[job.Name]; planned != nil {
			job.Labels = planned.Labels
		}
		if result, _ := p.Store.Result(job.Key); result != nil {
			job.Log, job.Seconds, job.Inputs = result.Log, result.Seconds, w.inputs(job.Name, result.Lines)
		}
		if run.Stage(job.Stage) == nil {
			stage := &graph.Stage{Name: job.Stage}
			for _, output := range job.Outputs {
				stage.Ports = append(stage.Ports, output.Port)
			}
			run.Stages = append(run.Stages, stage)
		}
		jobs[job.Name], order = job, append(order, job.Name)
	}
	var place func(name string)
	place = func(name string) {
		if job := jobs[name]; job != nil {
			delete(jobs, name)
			for _, in := range job.Inputs {
				parent, _, _ := strings.Cut(in.From, ":")
				place(parent)
			}
			run.Jobs = append(run.Jobs, job)
		}
	}
	for _, name := range order {
		place(name)
	}
	return run
}

// lockedEntries stands in for a source that is absent, with the files of it that a lock names.
func lockedEntries(l *lock.Lock, f *source.Found) (entries []source.Entry) {
	whole := false
	for _, s := range l.Sources {
		info := disk.Info{Mode: s.Mode}
		if name, below := strings.CutPrefix(s.Name, f.Shown+"/"); s.Name == source.Below(f.Shown, f.Glob) {
			whole = true
			if s.Mode != content.Folder {
				return []source.Entry{{Info: info}}
			}
		} else if below && doublestar.MatchUnvalidated(cmp.Or(f.Glob, "**"), name) {
			entries = append(entries, source.Entry{Name: name, Info: info})
		}
	}
	if whole && entries == nil {
		return []source.Entry{}
	}
	return entries
}

// A wiring names the inputs of a key, which has only their digests.
type wiring struct {
	pipeline *project.Pipeline
	planned  map[string]*graph.Job
	// origins has the sources and outputs that have each digest.
	origins map[content.Digest][]string
}

func newWiring(l *lock.Lock, p *project.Pipeline) wiring {
	w := wiring{p, map[string]*graph.Job{}, map[content.Digest][]string{}}
	for _, s := range l.Sources {
		w.origins[s.Digest] = append(w.origins[s.Digest], s.Name)
	}
	for _, job := range l.Jobs {
		for _, output := range job.Outputs {
			w.origins[output.Digest] = append(w.origins[output.Digest], job.Name+":"+output.Port)
		}
	}
	return w
}

// inputs lets the pipeline file choose among origins with the same bytes.
func (w wiring) inputs(job, lines string) (inputs []history.Input) {
	var wired []string
	if planned := w.planned[job]; planned != nil {
		for _, in := range planned.Inputs {
			for _, s := range in.Sources {
				origin := w.pipeline.Origin(s)
				if s.Query != nil {
					origin = source.Below(origin, s.Query.Glob)
				}
				wired = append(wired, origin)
			}
		}
	}
	read := slices.DeleteFunc(key.Parse(lines), func(line key.Line) bool { return line.Sort != "input" })
	for i, line := range read {
		item := line.Item()
		origins := w.origins[item.Digest]
		at := slices.IndexFunc(origins, func(from string) bool { return !strings.HasPrefix(from, job+":") })
		if i < len(wired) && slices.Contains(origins, wired[i]) {
			at = slices.Index(origins, wired[i])
		}
		if port, _, _ := strings.Cut(line.Name, " "); at >= 0 {
			inputs = append(inputs, history.Input{Port: port, From: origins[at], Mode: item.Mode, Digest: item.Digest})
		}
	}
	return inputs
}
