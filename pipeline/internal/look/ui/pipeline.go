package ui

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/pipeline/internal/look/view"
)

// A state is what every page asks for each second, to know when to look again.
type state struct {
	Project string `json:"project"`
	Running bool   `json:"running"`
	Latest  int    `json:"latest"`
	// History changes with any run, tag or gc.
	History string `json:"history"`
	Done    int    `json:"done"`
	Open    int    `json:"open"`
}

func (s *Server) state(request) (state, error) {
	ids, err := s.project.History.IDs()
	folder, _ := disk.Stat(s.project.History.Dir) // there is none before the first run
	now := state{Project: filepath.Base(s.project.Dir), Running: s.project.Running(), Latest: slices.Max(append(ids, 0))}
	now.History = fmt.Sprint(len(ids), now.Latest, folder.Modified)
	if now.Running {
		_, steps := s.project.LiveSteps()
		now.Open = len(steps)
		now.Done = len(xslices.Filter(steps, func(step project.Step) bool { return step.State != "queued" && step.State != "running" }))
	}
	return now, err
}

// A job has the state of status or, during a run, of that.
type job struct {
	project.Step
	Vouched string `json:"vouched,omitempty"`

	vertex  artifact.Vertex
	pending bool
}

// A survey is the jobs of the pipeline file at one time. If that has a fault, they are those of the latest run.
type survey struct {
	jobs   []job
	stages []*graph.Stage
	set    []string
	fault  string
}

// A planCache spares the work of deciding, which for many sources is seconds.
type planCache struct {
	sync.Mutex
	survey
	key     string
	sources *source.Scanner
	// due is when to look at the sources again, so that this takes a tenth of the time at most.
	due time.Time
}

func (s *Server) survey(again bool) survey {
	now, _ := s.state(request{}) // a history that cannot be listed is an empty one
	latest, _ := s.run(0)
	var set []string
	var steps []project.Step
	if now.Running {
		set, steps = s.project.LiveSteps()
	}
	if steps == nil && latest != nil {
		set = latest.Set
	}
	c, key := &s.plan, fmt.Sprintf("%t %s %q", now.Running, now.History, set)
	c.Lock()
	defer c.Unlock()
	again = again || key != c.key
	if start := time.Now(); !again && !now.Running && start.After(c.due) {
		again = c.sources.Changed()
		c.due = time.Now().Add(10 * time.Since(start))
	}
	if again {
		c.sources = nil // which may be large
		c.survey, c.sources = s.decide(set, latest, now.Running)
		c.key = key
	}
	current := c.survey
	if now.Running {
		current.jobs = withSteps(current.jobs, steps)
	}
	return current
}

func (s *Server) decide(set []string, latest *history.Run, running bool) (found survey, _ *source.Scanner) {
	found.set = set
	pipeline, err := s.project.Load(s.library, set)
	var statuses []plan.Status
	if err == nil && running {
		statuses = xslices.Map(pipeline.Jobs, func(job *graph.Job) plan.Status { return plan.Status{Job: job, State: plan.Fresh} })
	} else if err == nil {
		statuses, _, err = plan.Statuses(s.ctx, pipeline, nil, nil)
	}
	if err != nil {
		found.fault = err.Error()
		for i := 0; latest != nil && i < len(latest.Jobs); i++ {
			last := latest.Jobs[i]
			step := project.Step{Job: last.Name, Stage: last.Stage, State: string(last.State), Error: last.Error}
			found.stages, found.jobs = latest.Stages, append(found.jobs, job{step, last.Vouched, artifact.Recorded(last), false})
		}
		return found, pipeline.Sources
	}
	found.stages = pipeline.Stages
	for _, status := range statuses {
		step := project.Step{Job: status.Job.Name, Stage: status.Job.Stage.Name, State: string(status.State), Reasons: status.Reasons}
		if last := latest.Job(step.Job); last != nil && last.Error != "" && status.State == plan.MustRun {
			step.State, step.Error = string(history.Failed), last.Error
		}
		found.jobs = append(found.jobs, job{step, status.Vouched, artifact.Planned(status.Job, "", pipeline.Sources), status.Job.Pending})
	}
	return found, pipeline.Sources
}

// withSteps puts the jobs that a run has found in place of one that stands for them.
func withSteps(planned []job, steps []project.Step) (jobs []job) {
	byName, byStage := map[string]project.Step{}, map[string][]project.Step{}
	for _, step := range steps {
		byName[step.Job], byStage[step.Stage] = step, append(byStage[step.Stage], step)
	}
	for _, j := range planned {
		step, has := byName[j.Job]
		switch {
		case j.pending && len(byStage[j.Stage]) > 1:
			for _, step := range byStage[j.Stage] {
				if step.Job != j.Job {
					jobs = append(jobs, job{Step: step, vertex: j.vertex})
				}
			}
			byStage[j.Stage] = nil
		case has:
			jobs = append(jobs, job{Step: step, vertex: j.vertex})
		default:
			jobs = append(jobs, j)
		}
	}
	return jobs
}

type box struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Caption string `json:"caption"`
	// Kind is source, study or stage.
	Kind  string `json:"kind"`
	State string `json:"state"`
	Tally string `json:"tally"`
	X     int    `json:"x"`
	Y     int    `json:"y"`
	Width int    `json:"width"`
}

type stage struct {
	*graph.Stage
	// Jobs has the first few, with those that need seeing ahead.
	Jobs  []job `json:"jobs"`
	Count int   `json:"count"`
}

type diagram struct {
	Width  int      `json:"width"`
	Height int      `json:"height"`
	Boxes  []box    `json:"boxes"`
	Edges  []string `json:"edges"`
	Set    []string `json:"set,omitempty"`
	Fault  string   `json:"fault,omitempty"`
	// Work has the first few jobs that are not fresh, and Counts all by state.
	Work    []job          `json:"work"`
	Counts  map[string]int `json:"counts"`
	Stage   *stage         `json:"stage"`
	Omitted int            `json:"omitted"`
}

func (s *Server) pipeline(r request) (diagram, error) {
	found, inside := s.survey(r.Has("again")), r.Get("inside")
	d := diagram{Set: found.set, Fault: found.fault, Counts: map[string]int{}}
	vertices := xslices.Map(found.jobs, func(j job) artifact.Vertex {
		d.Counts[j.State]++
		j.vertex.State = j.State
		return j.vertex
	})
	layers := view.Layers(artifact.Outline(found.stages, vertices, inside), inside)
	d.Width, d.Height, d.Omitted = layers.Width, layers.Height, layers.Omitted
	d.Edges = xslices.Map(layers.Edges, func(e view.Edge) string { return e.Path })
	d.Boxes = xslices.Map(layers.Boxes, func(b view.Box) box {
		kind := "stage"
		if b.Stage == nil {
			kind = "source"
		} else if b.Folded() {
			kind = "study"
		}
		return box{b.Name, b.Title, b.Caption, kind, b.State(), b.Tally(), b.X, b.Y, b.Width}
	})
	d.Work = mostUrgent(xslices.Filter(found.jobs, func(j job) bool { return j.State != string(plan.Fresh) || j.Vouched != "" }), 60)
	if i := slices.IndexFunc(found.stages, func(stage *graph.Stage) bool { return stage.Name == r.Get("stage") }); i >= 0 {
		jobs := xslices.Filter(found.jobs, func(j job) bool { return j.Stage == found.stages[i].Name })
		d.Stage = &stage{found.stages[i], mostUrgent(jobs, 200), len(jobs)}
	}
	return d, nil
}

func mostUrgent(jobs []job, most int) []job {
	rank := func(j job) int { return -slices.Index([]string{"queued", "run", "running", "failed"}, j.State) }
	slices.SortStableFunc(jobs, func(a, b job) int { return rank(a) - rank(b) })
	return append([]job{}, jobs[:min(len(jobs), most)]...)
}

type log struct {
	Text string `json:"text"`
	// Note says what is left out, or which run it is from.
	Note string `json:"note"`
}

// log gives the end of a job's, which may still be growing.
func (s *Server) log(r request) (log, error) {
	name := r.Get("job")
	path, note := s.project.LogFile(name), ""
	if !disk.Exists(path) {
		run, _ := s.run(0) // without one, no job has a record
		record := run.Job(name)
		if record == nil || record.Log.Digest.IsZero() {
			return log{}, nil
		}
		path = s.project.Store.Path(record.Log.Digest)
		if run.Inherited(record) && record.Error == "" {
			note = "From " + artifact.Origin(record) + ". "
		}
	}
	const mostBytes = 64 << 10
	text, cut, err := terminal.EndOfLog(path, mostBytes)
	if err != nil {
		return log{Note: "Its log is not in the store."}, nil //nolint:nilerr // which is the answer
	}
	if cut > 0 {
		note += "The first " + humanize.Bytes(uint64(cut)) + " are left out."
	}
	return log{text, note}, nil
}

// outputs names all that a run can show.
func (s *Server) outputs(r request) (names []string, _ error) {
	run, err := s.run(r.number("run"))
	if err != nil {
		return nil, err
	}
	var sources []string
	for _, job := range run.Jobs {
		for _, output := range job.Outputs {
			names = append(names, artifact.Port{Stage: job.Stage, Port: output.Port}.Name(run))
		}
		for _, in := range job.Inputs {
			if source.IsPath(in.From) {
				sources = append(sources, in.From)
			}
		}
	}
	const mostSources = 100 // a sweep may have one for each job
	sources = xslices.Unique(sources)
	return append(xslices.Unique(names), sources[:min(len(sources), mostSources)]...), nil
}

// freshness warns of a table of the latest run that another run would change.
func (s *Server) freshness(r request) (string, error) {
	t, err := s.table(r.address())
	if now, _ := s.state(r); err != nil || now.Running || now.Latest != t.Run || source.IsPath(t.Ref) {
		return "", err
	}
	names := map[string]bool{}
	for _, made := range t.jobs {
		names[made.Name] = true
	}
	for _, j := range s.survey(false).jobs {
		if names[j.Job] && len(j.Reasons) > 0 && j.State != string(plan.Restore) {
			return fmt.Sprintf("%s may be out of date (%s).", j.Job, j.Reasons[0]), nil
		}
	}
	return "", nil
}
