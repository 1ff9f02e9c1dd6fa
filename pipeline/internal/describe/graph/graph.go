// Package graph expands a pipeline file, its sweeps and the files that it uses
// into jobs, and finds all that is wrong with them before anything runs.
package graph

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// Limits on a pipeline.
const (
	MostJobs    = 1_000_000
	MostNesting = 16
	// MostInputs counts what is wired to the ports of all jobs, which gathers multiply. Deciding so many would take over 100 GB.
	MostInputs = 1_000_000_000
)

// A Graph lists every job after those it reads from.
type Graph struct {
	Stages []*Stage
	Jobs   []*Job
	Params map[string]*node.Node
	// Feeds are the outputs that axes take their points from.
	Feeds []Feed
	// Keep has the sources that a run stores, whatever their size.
	Keep []source.Query
	// Sheets has the files that axes take their points from.
	Sheets []source.Query
}

// A Stage is named OUTER/INNER if it is inside a pipeline file that a stage uses.
type Stage struct {
	Name    string   `json:"name"`
	Uses    string   `json:"uses,omitempty"` // empty for a command
	Doc     string   `json:"doc,omitempty"`
	Ports   []string `json:"ports,omitempty"`
	Default string   `json:"default,omitempty"`
	// Aliases, of a stage that uses a pipeline file, say which inner stage's output each port is.
	Aliases map[string]string `json:"aliases,omitempty"`
}

// A Job is one stage at one point. It has a Kind or a Command.
type Job struct {
	Index   int
	Name    string
	Stage   *Stage
	Labels  []ref.Label
	Inputs  []Input  // sorted by port
	Outputs []Output // likewise
	Kind    *kind.Kind
	Params  params.Values
	With    *node.Node // what Params were read from
	Command *Command
	Parts   *Parts // nil unless an output is in parts
	// Feeds are the jobs that its axes take their points from. A Pending job never runs: it stands for those that they will give.
	Feeds   []*Job
	Pending bool
	Policy
}

// A Policy says how a job is run and kept, and has no part in its key.
type Policy struct {
	Resources Resources
	Retries   int
	Unlisted  bool // publish: false
}

// An Input is what is wired to a port.
type Input struct {
	Port    string
	Sources []Source
	Many    bool // a list, glob or gather
	Table   bool // read by Fovea as one table, so the job sees no names of files

	unknown bool // it depends on a stand-in's value
}

// A Source is some of the user's files, or else an output of a job.
type Source struct {
	Item     int // which entry of the port's list it came from
	Query    *source.Query
	Link     bool // the query's files reach a command as symbolic links
	Job      *Job
	Output   int
	InParts  bool
	Gathered []ref.Label
	// File, if set, is the one file of the output's folder that is meant.
	File *content.Item
	// Member names such a file before the folder is known.
	Member string

	absent bool // the job does not exist, since an axis has no points
}

// An Output is a port that a job must fill.
type Output struct {
	Port string
	// Path and Folder are what a command declared.
	Path     string
	Folder   bool
	Contract *schemas.Contract // nil if it may be any file
	InParts  bool
}

// A Library is what `uses` can name, beside files.
type Library struct {
	kinds   map[string]kind.Handle
	Studies fs.FS // may be nil
}

const studyPrefix = "study."

// NewLibrary refuses two kinds of one name.
func NewLibrary(kinds []stage.Kind, studies fs.FS) (Library, error) {
	l := Library{make(map[string]kind.Handle, len(kinds)), studies}
	for _, each := range kinds {
		handle := kind.Handle(each)
		if _, taken := l.kinds[handle.Name()]; taken {
			return l, fmt.Errorf("this program has two kinds called %s", handle.Name())
		}
		l.kinds[handle.Name()] = handle
	}
	return l, nil
}

// Contents tell apart the libraries that one program can offer, as when it reads its studies from a folder.
func (l Library) Contents() []string {
	contents := l.KindNames()
	for _, name := range l.StudyNames() {
		text, _ := fs.ReadFile(l.Studies, strings.TrimPrefix(name, studyPrefix)+".yaml") // a run that uses it says why not
		contents = append(contents, name, content.Of(text).String())
	}
	return contents
}

// Kind finds a kind by name, or returns nil.
func (l Library) Kind(name string) *kind.Kind {
	if handle, known := l.kinds[name]; known {
		return handle.Kind()
	}
	return nil
}

// KindNames lists the kinds in order.
func (l Library) KindNames() []string { return slices.Sorted(maps.Keys(l.kinds)) }

// StudyNames lists the built-in pipeline files.
func (l Library) StudyNames() (names []string) {
	if l.Studies != nil {
		files, _ := fs.Glob(l.Studies, "*.yaml") // fails only for a bad pattern
		for _, file := range files {
			names = append(names, studyPrefix+strings.TrimSuffix(file, ".yaml"))
		}
	}
	return names
}

// Names lists kinds, then studies.
func (l Library) Names() []string {
	return append(l.KindNames(), l.StudyNames()...)
}

// Study reads a built-in pipeline file, or returns nil.
func (l Library) Study(name string, problems *node.Problems) *spec.File {
	if !slices.Contains(l.StudyNames(), name) {
		return nil
	}
	text, _ := fs.ReadFile(l.Studies, strings.TrimPrefix(name, studyPrefix)+".yaml") // if unreadable, it is reported as empty
	return spec.Parse(text, &node.Origin{Name: name}, problems)
}

type builder struct {
	// lacksParams is set if a file of them cannot be read, after which every use of one would be a fault.
	lacksParams bool
	Library
	*node.Problems
	graph          *Graph
	sources        *source.Scanner
	overrides      map[string][]node.Pair // by stage
	stages         map[string]*Stage
	files          map[string]*spec.File
	contracts      map[string]*schemas.Contract
	points, inputs int
	// overflow is the problem of a pipeline that is past a limit, after which no more is expanded.
	overflow func(*node.Problems)
	// countAhead is nil in a builder that only counts, and once it has been called.
	countAhead func()
	counting   bool
	products   map[string]Product // by JOB:PORT
	ranges     map[string][]*coordinate
	fedFiles   map[string]*sweep
}

// Build expands root with the values of --set, and the feeds that are known.
// The graph is whole only if no problem was added.
func Build(
	root *spec.File, set []node.Pair, products map[string]Product, library Library, sources *source.Scanner, problems *node.Problems,
) *Graph {
	start := func(problems *node.Problems) *builder {
		return &builder{
			Library: library, Problems: problems, graph: &Graph{}, sources: sources, overrides: map[string][]node.Pair{},
			stages: make(map[string]*Stage, len(root.Stages)), files: map[string]*spec.File{}, contracts: map[string]*schemas.Contract{},
			products: products, fedFiles: map[string]*sweep{}, ranges: map[string][]*coordinate{},
		}
	}
	b := start(problems)
	b.countAhead = func() {
		counter := start(&node.Problems{})
		counter.counting = true
		counter.build(root, set)
		if counter.overflow != nil {
			b.refuse(counter.overflow)
		}
	}
	return b.build(root, set)
}

func (b *builder) build(root *spec.File, set []node.Pair) *Graph {
	root = b.withParams(root)
	given := b.applySet(root, set)
	s := &scope{builder: b, file: root, inherited: inherited{Policy: Policy{Resources: Resources{CPUs: 1}}}}
	for _, input := range root.Inputs {
		if !input.Optional {
			b.Add(input.Name.Pos, "the input %s has no source; this file is for another to name in uses", input.Name)
		}
	}
	if !b.lacksParams && s.bindParams(given, nil) {
		s.expandAll()
		s.findKept()
	}
	if b.Count() == 0 {
		for stage, pairs := range b.overrides {
			if b.stages[stage] == nil {
				b.Add(pairs[0].Key.Pos, "there is no stage %q%s", stage, suggest.HintOrList(stage, slices.Sorted(maps.Keys(b.stages))))
			}
		}
	}
	b.graph.Params = s.params
	return b.graph
}

// Select marks the jobs that the selectors name, by index. No selector names every job.
func (g *Graph) Select(selectors []string) (named []bool, err error) {
	named = slices.Repeat([]bool{len(selectors) == 0}, len(g.Jobs))
	for _, selector := range selectors {
		jobs, err := g.Pick(selector)
		if err != nil {
			return nil, err
		}
		for _, job := range jobs {
			named[job.Index] = true
		}
	}
	return named, nil
}

// WithAncestors marks some jobs, and all that they read from.
func (g *Graph) WithAncestors(named []bool) []bool {
	needed := slices.Clone(named)
	for i, job := range slices.Backward(g.Jobs) {
		if needed[i] {
			for parent := range job.Parents {
				needed[parent.Index] = true
			}
		}
	}
	return needed
}

// ParamTexts spells the pipeline's parameters, as a run's record does.
func (g *Graph) ParamTexts() map[string]string {
	texts := map[string]string{}
	for name, value := range g.Params {
		texts[name] = value.String()
	}
	return texts
}

// Waves sorts some jobs by depth, so that each comes in a wave after those of all its parents.
func (g *Graph) Waves(included []bool) (waves [][]*Job) {
	depths := make([]int, len(g.Jobs))
	for i, job := range g.Jobs {
		if !included[i] {
			continue
		}
		for parent := range job.Parents {
			depths[i] = max(depths[i], depths[parent.Index]+1)
		}
		for depths[i] >= len(waves) {
			waves = append(waves, nil)
		}
		waves[depths[i]] = append(waves[depths[i]], job)
	}
	return waves
}

// Pick returns the jobs that one selector names.
func (g *Graph) Pick(selector string) ([]*Job, error) {
	r, err := ref.Parse(selector)
	if err != nil {
		return nil, err
	}
	if jobs, open := g.pickOpen(r); open {
		return jobs, nil
	}
	return ref.Pick(r, g.Jobs, func(job *Job) (string, []ref.Label) { return job.Stage.Name, job.Labels })
}

// Parents yields the job behind each source that is not a path, and its feeds, so the same one may come twice.
func (j *Job) Parents(yield func(*Job) bool) {
	for _, feed := range j.Feeds {
		if !yield(feed) {
			return
		}
	}
	for source := range j.Sources {
		if source.Job != nil && !yield(source.Job) {
			return
		}
	}
}

// Sources yields those of all the job's inputs.
func (j *Job) Sources(yield func(Source) bool) {
	for _, input := range j.Inputs {
		for _, source := range input.Sources {
			if !yield(source) {
				return
			}
		}
	}
}
