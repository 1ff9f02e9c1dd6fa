package project

import (
	"bytes"
	"encoding/json"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A Step is what has last happened to a job in the run under way. The first line of the file has only Set.
type Step struct {
	Job   string `json:"job,omitempty"`
	Stage string `json:"stage,omitempty"`
	// State is queued, running, cached, ran, failed or skipped.
	State   string   `json:"state,omitempty"`
	Percent int      `json:"percent,omitempty"`
	Reasons []string `json:"reasons,omitempty"`
	Error   string   `json:"error,omitempty"`
	Set     []string `json:"set,omitempty"`
}

// Live tells other processes how a run is getting on, a line of JSON for each step. A run goes on if it cannot.
type Live struct {
	path  string
	set   []string
	file  *disk.File
	steps map[string]Step
}

func (p *Project) liveFile() string { return filepath.Join(p.LogsDir(), "live") }

// BeginLive writes nothing until there is a step, so that a run with nothing to do costs nothing.
func (p *Pipeline) BeginLive() *Live {
	return &Live{path: p.liveFile(), set: p.Set, steps: map[string]Step{}}
}

// Last is the latest step of a job.
func (l *Live) Last(job string) Step { return l.steps[job] }

// Add writes some steps at once.
func (l *Live) Add(steps ...Step) {
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	if len(l.steps) == 0 && len(steps) > 0 {
		l.file, _ = disk.Append(l.path)
		_ = lines.Encode(Step{Set: l.set})
	}
	for _, step := range steps {
		l.steps[step.Job] = step
		_ = lines.Encode(step)
	}
	if l.file != nil {
		_, _ = l.file.Write(text.Bytes())
	}
}

// End removes the file.
func (l *Live) End() {
	if l.file != nil {
		_ = l.file.Close()
		_ = disk.Remove(l.path)
	}
}

// LiveSteps gives the --set of the run under way, and the last step of each job that it has had to look at, in its order.
func (p *Project) LiveSteps() (set []string, steps []Step) {
	text, _ := disk.ReadFile(p.liveFile()) // there is none while a run is deciding
	places := map[string]int{}
	for line := range bytes.Lines(text) {
		var step Step
		err := json.Unmarshal(line, &step)
		place, known := places[step.Job]
		switch {
		case err != nil: // it is being written
		case step.Job == "":
			set = step.Set
		case known:
			steps[place] = step
		default:
			places[step.Job], steps = len(steps), append(steps, step)
		}
	}
	return set, steps
}
