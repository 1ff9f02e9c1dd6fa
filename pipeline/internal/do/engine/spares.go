package engine

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// readers counts, for each origin of inputs, the commands of a pass that have yet to finish with it.
// That says which inputs are worth a spare copy, and when one can go.
type readers struct {
	counted map[*graph.Job]bool
	left    map[string]int
	spared  map[string]bool
}

func (r *run) origins(job *graph.Job) (origins []string) {
	for s := range job.Sources {
		if !s.Link {
			origins = append(origins, r.pipeline.Origin(s))
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

func (s *scheduler) countReaders(open []*graph.Job) {
	s.readers = readers{counted: map[*graph.Job]bool{}, left: map[string]int{}, spared: map[string]bool{}}
	for _, job := range open {
		if job.Command != nil {
			s.readers.counted[job] = true
			for _, origin := range s.origins(job) {
				s.readers.left[origin]++
			}
		}
	}
}

func (s *scheduler) sharingFor(job *graph.Job) execute.Sharing {
	sight := s.decision(job).Sight
	if !sight.Large {
		return execute.Sharing{}
	}
	sharing := execute.Sharing{Dir: s.executor.SharedDir(), Stage: job.Stage.Name, Wanted: map[string]bool{}}
	for _, f := range sight.Bulky() {
		if s.readers.left[f.Origin] > 1 || job.Batched() {
			sharing.Wanted[f.Origin], s.readers.spared[f.Origin] = true, true
		}
	}
	return sharing
}

// doneReading removes the spares that a finished job was the last to need.
func (s *scheduler) doneReading(job *graph.Job) {
	if !s.readers.counted[job] {
		return
	}
	delete(s.readers.counted, job)
	for _, origin := range s.origins(job) {
		s.readers.left[origin]--
		if s.readers.left[origin] == 0 && s.readers.spared[origin] {
			_ = disk.RemoveAll(execute.SparesOf(s.executor.SharedDir(), origin)) // or else when the run ends
		}
	}
}

// firstLinks is true once for each stage, so that a sweep has one warning.
func (r *run) firstLinks(stage *graph.Stage) bool {
	warned := r.warnedOfLinks[stage.Name]
	r.warnedOfLinks[stage.Name] = true
	return !warned
}

// giveLinks decides a job again, after it has found no room for copies.
func (s *scheduler) giveLinks(job *graph.Job) {
	s.planner.NoRoom(job)
	d := s.decide(job)
	if d.State == plan.MustRun && d.Sight.NoRoom && s.firstLinks(job.Stage) {
		var names []string
		var bytes int64
		for _, f := range d.Sight.Bulky() {
			names, bytes = append(names, f.Origin), bytes+f.Size
		}
		if len(names) > 3 {
			names = append(names[:2], "more")
		}
		s.warn("%s: there is no room to copy %s (%s), so it gets symbolic links. "+
			"A program that skips links, as find -type f and tar do, gives a wrong result, "+
			"and one that writes to an input changes the original. For copies, free some room or use --store",
			job.Stage.Name, strings.Join(names, ", "), humanize.Bytes(uint64(bytes)))
	}
	s.act(job)
	if d.Result != nil {
		s.send(Settled{job})
		s.release(job)
	}
}
