// Package artifact finds what a reference names: its files, whether they are up to date, and the jobs that they come from.
package artifact

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/schemas"
)

// An Artifact is what a reference names: a file, or one output of the jobs of a stage.
type Artifact struct {
	Name  string
	Parts []Part
	// Run is nil for a path, and across runs.
	Run *history.Run
	// Runs is set across runs, with a row for each: its number, and the values that differ.
	Runs *schemas.Table
	// Freshness is nil until it is asked for, which takes time and runs the pipeline's tools.
	Freshness *Freshness

	cache *cache.Cache
}

// A Part is one job's file or folder.
type Part struct {
	content.Item
	Job *history.Job // nil for a path
	// Labels are the job's on the axes that the reference leaves swept.
	Labels []ref.Label
}

// FromPath describes a path, which needs no project.
func FromPath(name string) (*Artifact, error) {
	info, err := disk.Stat(name)
	if disk.Absent(err) {
		return nil, project.Usagef("%s does not exist", name)
	}
	if err == nil && info.Mode == "" {
		return nil, project.Usagef("%s is neither a file nor a folder", name)
	}
	item := content.Item{Name: filepath.Base(name), Mode: info.Mode, Size: info.Size}
	return &Artifact{Name: name, Parts: []Part{{Item: item}}}, err
}

// A Finder resolves references against a project's history, even if the pipeline file has errors.
type Finder struct {
	*project.Project
	Library graph.Library
	Cache   *cache.Cache

	runs     map[string]*history.Run
	settings map[content.Digest][]Setting
}

// NewFinder makes a finder. It caches the runs that it reads, so its latest run never changes.
func NewFinder(proj *project.Project, library graph.Library) Finder {
	return Finder{proj, library, proj.NewCache(), map[string]*history.Run{}, map[content.Digest][]Setting{}}
}

// Run reads a record by what follows its @, or the latest for "".
func (f Finder) Run(name string) (run *history.Run, err error) {
	if f.runs[name] == nil {
		f.runs[name], err = f.History.Find(name)
	}
	return f.runs[name], err
}

// Find resolves SELECTOR[:PORT][@RUN], or a path.
func (f Finder) Find(text string) (*Artifact, error) {
	if source.IsPath(text) {
		return FromPath(text)
	}
	text, member := ref.CutMember(text)
	typed, run, err := f.locate(text)
	if err != nil {
		return nil, err
	}
	a, err := f.resolve(run, typed)
	for i := 0; err == nil && member != "" && i < len(a.Parts); i++ {
		a.Parts[i].Item, err = f.member(a.Parts[i], member)
	}
	return a, err
}

func (f Finder) member(folder Part, name string) (content.Item, error) {
	var listing content.Listing
	err := f.Cache.Ensure(context.Background(), folder.Item)
	if err == nil && folder.Mode == content.Folder {
		listing, err = f.Store.Listing(folder.Item)
	}
	if err != nil {
		return content.Item{}, err
	}
	item, err := listing.File(name)
	if err != nil {
		return item, project.Usagef("%s of %s %w", folder.Name, folder.Job.Name, err)
	}
	return item, nil
}

// In resolves SELECTOR[:PORT] in a run.
func (f Finder) In(run *history.Run, text string) (*Artifact, error) {
	typed, err := ref.Parse(text)
	if err != nil {
		return nil, err
	}
	return f.resolve(run, typed)
}

func (f Finder) resolve(run *history.Run, typed ref.Ref) (*Artifact, error) {
	jobs, target, err := run.Resolve(typed)
	if err != nil {
		return nil, f.notFound(typed, run, err)
	}
	a := &Artifact{Name: target.Selector() + ":" + target.Port, Run: run, cache: f.Cache}
	if typed.Run != "" {
		a.Name += fmt.Sprint("@", run.ID)
	}
	for _, job := range jobs {
		output, built := job.Output(target.Port)
		if !built && len(job.Outputs) > 0 && !run.Inherited(job) { // its parameters give it no such port
			continue
		}
		if !built {
			return nil, notBuilt(job.Name, typed, job.State == history.Failed)
		}
		swept := xslices.Filter(job.Labels, func(l ref.Label) bool { return !target.Fixes(l.Axis) })
		a.Parts = append(a.Parts, Part{output.Item, job, swept})
	}
	if len(a.Parts) == 0 {
		return nil, project.Usagef("%s has no output %s", target.Selector(), target.Port)
	}
	return a, nil
}

// Jobs resolves SELECTOR[@RUN].
func (f Finder) Jobs(text string) ([]*history.Job, *history.Run, error) {
	typed, run, err := f.locate(text)
	if err != nil {
		return nil, nil, err
	}
	jobs, err := run.Pick(typed)
	if err != nil {
		return nil, nil, f.notFound(typed, run, err)
	}
	return jobs, run, nil
}

func (f Finder) locate(text string) (ref.Ref, *history.Run, error) {
	typed, err := ref.Parse(text)
	if err != nil {
		return typed, nil, project.Usage(withPathHint(text, err))
	}
	run, err := f.Run(typed.Run)
	if errors.Is(err, history.ErrEmpty) {
		return typed, nil, f.notFound(typed, nil, err)
	}
	return typed, run, project.Usage(err)
}

func withPathHint(text string, err error) error {
	if disk.Exists(text) {
		return fmt.Errorf("%q is no stage; for the file, write ./%[1]s", text)
	}
	return err
}

// notFound tells a mistyped reference from one that is not built yet.
func (f Finder) notFound(typed ref.Ref, run *history.Run, cause error) error {
	if run != nil {
		covered := func(job *history.Job) bool { return typed.Covers(job.Stage) }
		if run.Stage(typed.Stage) != nil && !slices.ContainsFunc(run.Jobs, covered) && !run.Pulled {
			return project.Usagef("%s had no jobs in run @%d, since an axis had no points", typed.Stage, run.ID)
		}
		if _, err := run.Pick(typed); err == nil || typed.Run != "" {
			return project.Usage(cause)
		}
	}
	if pipeline, err := f.Load(f.Library, nil); err == nil {
		_, err := pipeline.Pick(typed.Selector())
		if err == nil {
			return notBuilt(typed.Selector(), typed, false)
		}
		if run == nil {
			cause = err
		}
	}
	return project.Usage(withPathHint(typed.Selector(), cause))
}

func notBuilt(job string, typed ref.Ref, failed bool) error {
	switch {
	case typed.Run != "":
		return project.Usagef("%s had no output in run @%s", job, typed.Run)
	case failed:
		return project.Usagef("%s failed, and has no output; see why with: fovea logs %[1]s, and build it with: fovea run %s",
			job, typed.Selector())
	}
	return project.Usagef("%s is not built yet; build it with: fovea run %s", job, typed.Selector())
}

// Jobs lists the jobs that made the parts of a stored artifact.
func (a *Artifact) Jobs() []*history.Job {
	return xslices.Map(a.Parts, func(p Part) *history.Job { return p.Job })
}

// Size is that of all the parts.
func (a *Artifact) Size() (size int64) {
	for _, part := range a.Parts {
		size += part.Size
	}
	return size
}

// HasFolder reports whether any part is one.
func (a *Artifact) HasFolder() bool {
	return slices.ContainsFunc(a.Parts, func(p Part) bool { return p.Mode == content.Folder })
}
