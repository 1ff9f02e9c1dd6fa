// Package lock reads and writes fovea.lock: what a pipeline made, and from what.
package lock

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Lock names every output by digest, so it can be restored without sources or tools.
type Lock struct {
	// Set holds the arguments of --set that the jobs were built with.
	Set     []string
	Sources []Source // sorted by name
	Jobs    []Job    // sorted by stage, then name
}

// A Source is a file, folder or glob. One name comes twice if two ports leave out different files.
type Source struct {
	Name   string
	Mode   content.Mode
	Digest content.Digest
	// Files is nil for a file, and for a folder of more than MostListed entries.
	Files content.Listing
}

// MostListed is enough to name the changed file in a folder of code, and keeps a data set's names out of git.
const MostListed = 200

// A Job is one result. Its name and those of its outputs are safe to join to the output folder.
type Job struct {
	Name, Stage string
	Key         content.Digest
	// Facts are the lines of the key but for its inputs, sorted. They serve only to explain a difference.
	Facts    []string
	Outputs  []store.Output
	Unlisted bool // publish: false
}

// Vouched is accepted or resumed for a result that is the user's word.
func (j Job) Vouched() string { return key.VoucherIn(strings.Join(j.Facts, "\n")).How() }

// Path is the lock of a pipeline file: fovea.lock beside pipeline.yaml, NAME.fovea.lock beside NAME.yaml.
func Path(pipelineFile string) string {
	dir, name := filepath.Split(pipelineFile)
	if name == "pipeline.yaml" {
		return dir + "fovea.lock"
	}
	return dir + strings.TrimSuffix(name, ".yaml") + ".fovea.lock"
}

// Of describes those of a run's jobs that have a result, their sources, and some more. What the store no longer has is left unexplained.
func Of(run *history.Run, s *store.Store, sources ...history.Input) *Lock {
	l := &Lock{Set: run.Set}
	seen := map[history.Input]bool{}
	for _, job := range run.Jobs {
		if job.Key.IsZero() {
			continue
		}
		locked := Job{Name: job.Name, Stage: job.Stage, Key: job.Key, Outputs: job.Outputs}
		if result, _ := s.Result(job.Key); result != nil {
			locked.Facts = facts(result.Lines)
		}
		l.Jobs = append(l.Jobs, locked)
		sources = append(sources, job.Inputs...)
	}
	for _, in := range sources {
		in.Port = "" // a source is listed once, whichever ports read it
		if source.IsPath(in.From) && !seen[in] {
			seen[in] = true
			l.Sources = append(l.Sources, Source{in.From, in.Mode, in.Digest, listed(in, s)})
		}
	}
	slices.SortFunc(l.Sources, func(a, b Source) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Digest[:], b.Digest[:]))
	})
	slices.SortFunc(l.Jobs, func(a, b Job) int { return cmp.Or(strings.Compare(a.Stage, b.Stage), strings.Compare(a.Name, b.Name)) })
	return l
}

func facts(lines string) (facts []string) {
	for line := range strings.Lines(lines) {
		if !strings.HasPrefix(line, "input ") && !strings.HasPrefix(line, "port ") {
			facts = append(facts, strings.TrimRight(line, " \n"))
		}
	}
	slices.Sort(facts)
	return facts
}

func listed(in history.Input, s *store.Store) content.Listing {
	if in.Mode == content.Folder {
		if files, err := content.ParseListing(s.Note(in.Digest)); err == nil && len(files) > 0 && len(files) <= MostListed {
			return files
		}
	}
	return nil
}

// Roots lists what a store must keep for the lock to be restored.
func (l *Lock) Roots() (roots store.Roots) {
	for _, job := range l.Jobs {
		roots.Keys = append(roots.Keys, job.Key)
		for _, output := range job.Outputs {
			roots.Items = append(roots.Items, output.Item)
		}
	}
	return roots
}
