package project

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/publish"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Pipeline is a project's jobs, and its sources as they were when it was loaded. It serves one run or status.
type Pipeline struct {
	*Project
	*graph.Graph
	Sources *source.Scanner
	Output  *publish.Folder
	Cache   *cache.Cache
	Remote  remote.URL
	// Set has the arguments of --set.
	Set []string

	// Scratch marks one that rebuilds from nothing, in which no job may take rows from another.
	Scratch bool

	build    func(map[string]graph.Product, *node.Problems) *graph.Graph
	unlisted bool
	cwd      string
}

// Load reads and checks the pipeline file, with the arguments of --set. Even
// with an error it returns a pipeline, whose Sources know the files that it read.
func (p *Project) Load(library graph.Library, set []string) (*Pipeline, error) {
	digests := source.NewDigests(p.DigestsFile(), p.Dir)
	go digests.Load()
	loaded := &Pipeline{Project: p, Set: set, Sources: source.NewScanner(p.Dir, digests, p.format.Dir, p.Store.Dir)}
	loaded.openCache()
	loaded.Sources.Assume = p.Assume
	_, _ = loaded.Sources.Find(source.Query{Root: p.File}) // so that a watcher sees it change
	text, err := graph.ReadYAML(p.File)
	if err == nil {
		loaded.Sources.NoteText(p.File, text)
		err = loaded.Sources.ReadIgnore()
	}
	if err != nil {
		return loaded, Usage(err)
	}
	cwd, err := os.Getwd()
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	if err != nil {
		return loaded, err
	}
	loaded.cwd = cwd
	problems := &node.Problems{}
	var values []node.Pair
	for _, argument := range set {
		if pair, ok := spec.ParseSet(argument, cwd, problems); ok {
			values = append(values, pair)
		}
	}
	if file := spec.Read(p.parse(text, problems), problems); file != nil {
		loaded.openOutput(file, problems)
		loaded.chooseRemote(file, problems)
		loaded.build = func(products map[string]graph.Product, problems *node.Problems) *graph.Graph {
			return graph.Build(file, values, products, library, loaded.Sources, problems)
		}
		loaded.Graph = loaded.build(nil, problems)
	}
	return loaded, Usage(problems.Err())
}

// Expand gives the pipeline a new graph, whose axes have the points of these feeds. After an error it is of no use.
func (p *Pipeline) Expand(products map[string]graph.Product) error {
	problems := &node.Problems{}
	p.Graph = p.build(products, problems)
	if p.unlisted {
		p.PublishNothing()
	}
	return Usage(problems.Err())
}

func (p *Pipeline) openCache() {
	p.Cache = cache.New(p.Store, func() remote.URL { return p.Remote }, p.state)
}

func (p *Pipeline) openOutput(file *spec.File, problems *node.Problems) {
	dir, pos := "data/out", node.Pos{Origin: file.Origin}
	if file.Output != nil {
		dir, pos = file.Output.Text, file.Output.Pos
	}
	if strings.HasPrefix(dir, "~") || strings.Contains(dir, "$") {
		problems.Add(pos, "~ and $ are not expanded in output; write the path out")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.Dir, dir)
	}
	dir = filepath.Clean(dir)
	inside := func(path, folder string) bool {
		return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
	}
	if inside(p.Dir, dir) || inside(dir, p.format.Dir) || inside(dir, p.Store.Dir) {
		problems.Add(pos, "output must be a folder of its own, such as data/out, that neither holds the project nor is in the store")
		return
	}
	p.Sources.LeaveOut(dir)
	p.Output = publish.New(dir, strings.TrimPrefix(p.Sources.Show(dir), "./"), p.state, p.Store, p.Sources.Digests)
	if err := p.Output.CheckOwner(p.File); err != nil {
		problems.Add(pos, "%v", err)
	}
}

func (p *Pipeline) chooseRemote(file *spec.File, problems *node.Problems) {
	if file.Remote != nil {
		var err error
		p.Remote, err = remote.Parse(file.Remote.Text, p.Dir)
		if err != nil {
			problems.Add(file.Remote.Pos, "%v", err)
		}
	}
	for _, url := range []remote.URL{p.Remote, p.RemoteChoice} { // both, so that the choice changes no key
		if strings.HasPrefix(url.Folder(), p.Dir+"/") {
			p.Sources.LeaveOut(url.Folder())
		}
	}
	p.Remote = cmp.Or(p.RemoteChoice, p.Remote)
}

// Origin names what an input comes from: a path without its glob, or JOB:PORT.
func (p *Pipeline) Origin(s graph.Source) string {
	if s.Job == nil {
		return p.Sources.Show(s.Query.Root)
	}
	return s.Name()
}

// PublishNothing marks every job as publish: false.
func (p *Pipeline) PublishNothing() {
	p.unlisted = true
	for _, job := range p.Jobs {
		job.Unlisted = true
	}
}

// InScratch returns the same jobs with an empty store and history, and no remote. They last as long as the session.
func (p *Pipeline) InScratch(session *store.Session) (*Pipeline, error) {
	empty, err := store.Open(session.Scratch())
	if err != nil {
		return nil, err
	}
	project := *p.Project
	project.Store = empty
	project.keepRecordsIn(session.Scratch())
	scratch := &Pipeline{Project: &project, Graph: p.Graph, Sources: p.Sources, Set: p.Set, Scratch: true, build: p.build}
	scratch.Output = publish.New(session.Scratch(), "", project.state, empty, p.Sources.Digests)
	scratch.openCache()
	scratch.PublishNothing()
	return scratch, nil
}

// SetFrom is the folder that paths in Set start from, relative to the project's, or "" if there is no need of one.
func (p *Pipeline) SetFrom() string {
	from, err := filepath.Rel(p.Dir, p.cwd)
	if err != nil || from == "." || len(p.Set) == 0 {
		return ""
	}
	return from
}
