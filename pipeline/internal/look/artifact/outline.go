package artifact

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// A Vertex is a job, of a pipeline file or of a run.
type Vertex struct {
	Stage, State string
	Labels       []ref.Label
	// From has the stages and paths that it reads.
	From []string
}

// Planned describes a job of the pipeline file.
func Planned(job *graph.Job, state string, scanner *source.Scanner) Vertex {
	v := Vertex{Stage: job.Stage.Name, State: state, Labels: job.Labels}
	for _, feed := range job.Feeds {
		v.From = append(v.From, feed.Stage.Name)
	}
	for _, in := range job.Inputs {
		for _, s := range in.Sources {
			if s.Job != nil {
				v.From = append(v.From, s.Job.Stage.Name)
			} else {
				v.From = append(v.From, source.Below(scanner.Show(s.Query.Root), s.Query.Glob))
			}
		}
	}
	return v
}

// Recorded describes a job of a run.
func Recorded(job *history.Job) Vertex {
	return Vertex{job.Stage, string(job.State), job.Labels, xslices.Map(job.Inputs, stageOf)}
}

// stageOf names the stage that an input comes from, or else its path.
func stageOf(in history.Input) string {
	parsed, err := ref.Parse(in.From)
	if err != nil || source.IsPath(in.From) {
		return in.From
	}
	return parsed.Stage
}

// A Node is a stage with all its jobs, a study with all its stages, or a path.
type Node struct {
	Name string
	// Stage is nil for a path.
	Stage *graph.Stage
	// Outside marks what only feeds the study that is drawn.
	Outside bool
	Jobs    int
	Axes    []string
	States  map[string]int
	// From has the indices of the nodes that it reads, which come before it.
	From []int
}

// Folded reports a study or another pipeline file.
func (n Node) Folded() bool { return n.Stage != nil && n.Stage.Aliases != nil }

// Uses is the kind, the study or "command".
func (n Node) Uses() string {
	if n.Stage == nil {
		return ""
	}
	return cmp.Or(n.Stage.Uses, "command")
}

// Size counts the jobs of a sweep or study, and is empty for one job.
func (n Node) Size() string {
	if n.Jobs < 2 {
		return ""
	}
	if len(n.Axes) == 0 || n.Folded() {
		return terminal.Count(n.Jobs, "job")
	}
	return fmt.Sprintf("%d jobs over %s", n.Jobs, strings.Join(n.Axes, ", "))
}

// urgency lists the states of runs and of status, the one that most needs seeing first.
var urgency = []string{"failed", "running", "skipped", "queued", "run", "ran", "maybe", "restore", "untouched", "cached", "fresh"}

// State is the most urgent of its jobs'.
func (n Node) State() string {
	for _, state := range urgency {
		if n.States[state] > 0 {
			return state
		}
	}
	return ""
}

// Tally is the state, or how many jobs are in each.
func (n Node) Tally() string {
	var parts []string
	for _, state := range urgency {
		switch n.States[state] {
		case 0:
		case n.Jobs:
			return state
		default:
			parts = append(parts, fmt.Sprint(n.States[state], " ", state))
		}
	}
	return strings.Join(parts, ", ")
}

// Outline folds jobs into the stages directly inside a study, or inside "" for the pipeline file itself.
func Outline(stages []*graph.Stage, jobs []Vertex, inside string) []Node {
	prefix := strings.TrimPrefix(inside+"/", "/")
	jobs = xslices.Filter(jobs, func(v Vertex) bool { return strings.HasPrefix(v.Stage, prefix) })
	return fold(stages, jobs, seenFrom(prefix))
}

// seenFrom names a stage as it is seen from the innermost study that holds both it and prefix, which is STUDY/ or "".
func seenFrom(prefix string) func(stage string) string {
	return func(stage string) string {
		for above := prefix; ; above = above[:strings.LastIndex(above[:len(above)-1], "/")+1] {
			if rest, is := strings.CutPrefix(stage, above); is {
				name, _, _ := strings.Cut(rest, "/")
				return above + name
			}
		}
	}
}

// mostPaths is how many paths a node shows before they are folded, as those of a sweep over files are.
const mostPaths = 4

// fold gathers jobs into one node for each name that visible gives, parents first.
func fold(stages []*graph.Stage, jobs []Vertex, visible func(stage string) string) (nodes []Node) {
	byName, places := map[string]*graph.Stage{}, map[string]int{}
	for _, stage := range stages {
		byName[stage.Name] = stage
	}
	groups := map[string][]Vertex{}
	var order []string
	for _, job := range jobs {
		name := visible(job.Stage)
		order = append(order, name)
		groups[name] = append(groups[name], job)
	}
	var place func(name string) int
	place = func(name string) int {
		if i, known := places[name]; known {
			return i
		}
		places[name] = -1 // records of different runs can make a cycle
		n := Node{Name: name, Stage: byName[name], Jobs: len(groups[name]), States: map[string]int{}}
		n.Outside = n.Stage != nil && n.Jobs == 0
		var from, paths []string
		for _, job := range groups[name] {
			n.States[job.State]++
			for _, label := range job.Labels {
				n.Axes = append(n.Axes, label.Axis)
			}
			for _, each := range job.From {
				if source.IsPath(each) {
					paths = append(paths, each)
				} else {
					from = append(from, visible(each))
				}
			}
		}
		paths = xslices.Unique(paths)
		if len(paths) > mostPaths {
			paths = append(paths[:mostPaths-2], fmt.Sprintf("%s and %d more", paths[mostPaths-2], len(paths)-mostPaths+1))
		}
		for _, parent := range append(xslices.Unique(from), paths...) {
			if i := place(parent); i >= 0 {
				n.From = append(n.From, i)
			}
		}
		n.Axes = xslices.Unique(n.Axes)
		places[name] = len(nodes)
		nodes = append(nodes, n)
		return places[name]
	}
	for _, name := range order {
		place(name)
	}
	return nodes
}
