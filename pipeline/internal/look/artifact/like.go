package artifact

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// Like gives the arguments of --set under which the pipeline file, as it is now, has a run's values: that run's own,
// and then any param, or parameter of a stage, that the file has since been given another value for.
func (f Finder) Like(run *history.Run) ([]string, error) {
	cwd, _ := os.Getwd() // Load says if it cannot be had
	cwd, _ = filepath.EvalSymlinks(cwd)
	set := f.SetOf(run.Header, cwd)
	pipeline, err := f.Load(f.Library, set)
	if err != nil {
		return nil, project.Usagef("the pipeline does not take the values of run @%d; fovea checkout has its own:\n%w", run.ID, err)
	}
	now := pipeline.ParamTexts()
	for _, name := range slices.Sorted(maps.Keys(run.Params)) {
		if is, has := now[name]; has && is != run.Params[name] && !slices.ContainsFunc(set, isPathFor(name)) {
			set = append(set, name+"="+run.Params[name])
		}
	}
	pipeline, err = f.Load(f.Library, set)
	if err != nil {
		return nil, err
	}

	var jobs []*history.Job
	for _, job := range pipeline.Jobs {
		if !job.Pending && !strings.Contains(job.Stage.Name, "/") {
			jobs = append(jobs, &history.Job{Stage: job.Stage.Name, Labels: job.Labels, Tried: key.Of(job, key.Sight{}).Lines})
		}
	}
	present := stageValues(jobs, func(job *history.Job) []Setting { return Tried(f.Store, job) })
	past := stageValues(xslices.Filter(run.Jobs, func(job *history.Job) bool { return job.State.Done() }), f.settingsOf)
	for _, name := range slices.Sorted(maps.Keys(past)) {
		was, is := past[name], present[name]
		if len(was) == 1 && len(is) == 1 && was[0] != is[0] && !strings.Contains(name, "(") {
			set = append(set, name+"="+was[0])
		}
	}
	return set, nil
}

// isPathFor finds a path that has been spelt anew.
func isPathFor(name string) func(argument string) bool {
	return func(argument string) bool {
		value, is := strings.CutPrefix(argument, name+"=")
		return is && source.IsPath(value)
	}
}
