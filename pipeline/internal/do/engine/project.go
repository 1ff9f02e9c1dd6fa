// Package engine decides which jobs must run, and runs them.
package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/publish"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// DefaultFile is the pipeline file that is meant when none is named.
const DefaultFile = "pipeline.yaml"

// A UsageError is a fault in what was asked, or in the pipeline file, found before anything ran.
type UsageError struct{ error }

// Usage marks an error, which may be nil, as the user's to correct.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return &UsageError{err}
}

func (e *UsageError) Unwrap() error { return e.error }

// A Project is a pipeline file and what Fovea keeps for it. Opening one reads no pipeline and writes nothing.
type Project struct {
	File, Dir string // absolute
	Store     *store.Store
	History   history.History
	// RemoteChoice, if set, comes before the pipeline file's remote.
	RemoteChoice remote.URL
	// Interrupt, if set, ends a download that a reader of the store began with no context of its own.
	Interrupt context.Context

	typed  string // the file, as the user named it
	format store.Format
	state  string
	assume func(*source.Found) []source.Entry
}

// Open finds a project. An empty storeDir is the one in the project's folder.
func Open(file, storeDir string) (*Project, error) {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(absolute); err != nil || info.IsDir() {
		return nil, Usage(noFile(file, absolute, err))
	}
	// With links resolved, .. means the same to Fovea as to the system.
	dir, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	if err != nil {
		return nil, err
	}
	own := filepath.Join(dir, graph.OwnFolder)
	p := &Project{File: filepath.Join(dir, filepath.Base(absolute)), Dir: dir, typed: file, format: store.Format{Dir: own, Of: "project", Version: 1}}
	p.state = filepath.Join(own, "pipelines", filepath.Base(absolute))
	p.History.Dir = filepath.Join(p.state, "history")
	if _, err := p.format.Check(); err != nil {
		return nil, Usage(err)
	}
	if storeDir == "" {
		storeDir = filepath.Join(own, "store")
	} else if storeDir, err = filepath.Abs(storeDir); err != nil {
		return nil, err
	}
	if p.Store, err = store.Open(storeDir); err == nil {
		p.Store.Supply(p.lend())
	}
	return p, Usage(err)
}

func noFile(typed, absolute string, err error) error {
	switch {
	case err == nil:
		return fmt.Errorf("%s is a folder; name a pipeline file with -f, or its folder with -C", typed)
	case !disk.Absent(err):
		return err
	case typed != DefaultFile:
		return fmt.Errorf("%s does not exist", typed)
	case disk.Exists("pipeline.yml"):
		return errors.New("there is no pipeline.yaml here; rename pipeline.yml, or name it with -f")
	}
	for dir, up := filepath.Dir(absolute), ".."; dir != "/"; up += "/.." {
		if dir = filepath.Dir(dir); disk.Exists(filepath.Join(dir, DefaultFile)) {
			return fmt.Errorf("there is no pipeline.yaml here; for the one in %s, add -C %s", dir, up)
		}
	}
	return errors.New("there is no pipeline.yaml here; start one with fovea init, or name a project with -C")
}

func (p *Project) digestsFile() string { return filepath.Join(p.state, "digests") }
func (p *Project) lockFile() string    { return filepath.Join(p.state, "lock") }
func (p *Project) logsDir() string     { return filepath.Join(p.state, "logs") }

// CheckpointsDir holds a folder for each key whose command has not yet succeeded.
func (p *Project) CheckpointsDir() string { return filepath.Join(p.state, "checkpoints") }

// Running reports whether a run of this pipeline file is under way.
func (p *Project) Running() bool { return disk.Locked(p.lockFile()) }

// LogFile is where a job's log is, from its start until that of the next run. It is locked while the job runs.
func (p *Project) LogFile(job string) string {
	return filepath.Join(p.logsDir(), content.Of([]byte(job)).String()[:32])
}

// A Pipeline is a project's jobs, and its sources as they were when it was loaded. It serves one run or status.
type Pipeline struct {
	*Project
	*graph.Graph
	Sources *source.Scanner
	Output  *publish.Folder
	// Leftovers, once Status has been called, are published files that a run would remove.
	Leftovers []string
	Remote    remote.URL
	// RemoteFailed, if set, is told when a status has to do without the remote.
	RemoteFailed func(error)

	set   []string
	ahead *readAhead
}

// Load reads and checks the pipeline file, with the arguments of --set. Even
// with an error it returns a pipeline, whose Sources know the files that it read.
func (p *Project) Load(library graph.Library, set []string) (*Pipeline, error) {
	digests := source.NewDigests(p.digestsFile(), p.Dir)
	go digests.Load()
	pipeline := &Pipeline{Project: p, set: set, ahead: p.readAhead(), Sources: source.NewScanner(p.Dir, digests, p.format.Dir, p.Store.Dir)}
	pipeline.Sources.Assume = p.assume
	_, _ = pipeline.Sources.Find(source.Query{Root: p.File}) // so that a watcher sees it change
	text, err := graph.ReadYAML(p.File)
	if err == nil {
		err = pipeline.Sources.ReadIgnore()
	}
	if err != nil {
		return pipeline, Usage(err)
	}
	cwd, err := os.Getwd()
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	if err != nil {
		return pipeline, err
	}
	problems := &node.Problems{}
	var values []node.Pair
	for _, argument := range set {
		if pair, ok := spec.ParseSet(argument, cwd, problems); ok {
			values = append(values, pair)
		}
	}
	if file := spec.Read(p.parse(text, problems), problems); file != nil {
		pipeline.openOutput(file, problems)
		pipeline.chooseRemote(file, problems)
		pipeline.Graph = graph.Build(file, values, library, pipeline.Sources, problems)
	}
	return pipeline, Usage(problems.Err())
}

func (p *Pipeline) openOutput(file *spec.File, problems *node.Problems) {
	dir, pos := filepath.Join(p.Dir, "data", "out"), node.Pos{Origin: file.Origin}
	if given := file.Output; given != nil {
		if dir, pos = filepath.Clean(given.Text), given.Pos; !filepath.IsAbs(dir) {
			dir = filepath.Join(p.Dir, dir)
		}
		if strings.HasPrefix(given.Text, "~") || strings.Contains(given.Text, "$") {
			problems.Add(pos, "~ and $ are not expanded in output; write the path out")
		}
	}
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
