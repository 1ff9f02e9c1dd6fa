// Package project knows where a pipeline file's records are kept, and loads the file into jobs.
package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// DefaultFile is the pipeline file that is meant when none is named.
const DefaultFile = "pipeline.yaml"

// A Project is a pipeline file and what Fovea keeps for it. Opening one reads no pipeline and writes nothing.
type Project struct {
	File, Dir string // absolute
	Store     *store.Store
	History   history.History
	// RemoteChoice, if set, comes before the pipeline file's remote.
	RemoteChoice remote.URL
	// Assume is given to the scanner of sources.
	Assume func(*source.Found) []source.Entry

	typed  string // the file, as the user named it
	format store.Format
	state  string
}

// Open finds a project. An empty storeDir is the one in the project's folder.
func Open(file, storeDir string) (*Project, error) {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	if info, err := disk.Stat(absolute); err != nil || info.Mode == content.Folder {
		return nil, Usage(noFile(file, absolute, err))
	}
	// With links resolved, .. means the same to Fovea as to the system.
	dir, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	if err != nil {
		return nil, err
	}
	own, name := filepath.Join(dir, graph.OwnFolder), filepath.Base(absolute)
	p := &Project{File: filepath.Join(dir, name), Dir: dir, typed: file, format: store.Format{Dir: own, Of: "project", Version: 1}}
	p.keepRecordsIn(filepath.Join(own, "pipelines", name))
	if _, err := p.format.Check(); err != nil {
		return nil, Usage(err)
	}
	storeDir, err = filepath.Abs(cmp.Or(storeDir, filepath.Join(own, "store")))
	if err != nil {
		return nil, err
	}
	p.Store, err = store.Open(storeDir)
	return p, Usage(err)
}

func (p *Project) keepRecordsIn(state string) {
	p.state, p.History.Dir = state, filepath.Join(state, "history")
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
		dir = filepath.Dir(dir)
		if disk.Exists(filepath.Join(dir, DefaultFile)) {
			return fmt.Errorf("there is no pipeline.yaml here; for the one in %s, add -C %s", dir, up)
		}
	}
	return errors.New("there is no pipeline.yaml here; start one with fovea init, or name a project with -C")
}

func (p *Project) parse(text []byte, problems *node.Problems) *node.Node {
	return node.Parse(text, &node.Origin{Name: p.typed, Dir: p.Dir}, problems)
}

// NewCache reads only the remote of the pipeline file, and only if it must download: old runs can be looked at whatever its faults.
func (p *Project) NewCache() *cache.Cache {
	return cache.New(p.Store, sync.OnceValue(func() remote.URL {
		text, _ := graph.ReadYAML(p.File) // one that cannot be read names none
		given := p.parse(text, &node.Problems{}).Get("remote")
		if given == nil || p.RemoteChoice != "" {
			return p.RemoteChoice
		}
		url, _ := remote.Parse(given.Text, p.Dir)
		return url
	}), p.state)
}

// Offline is the same project without a remote, for a verb that must never download.
func (p *Project) Offline() *Project {
	offline := *p
	offline.RemoteChoice = remote.Off
	return &offline
}

// BeginSession readies the project's own folder too.
func (p *Project) BeginSession(ctx context.Context) (*store.Session, error) {
	if err := p.format.Mark(); err != nil {
		return nil, err
	}
	return p.Store.Begin(ctx)
}

// Lock keeps other runs of the pipeline file out until it is closed. If one is under way, waiting is called once.
func (p *Project) Lock(ctx context.Context, waiting func()) (*disk.File, error) {
	if err := p.format.Mark(); err != nil {
		return nil, err
	}
	return disk.Lock(ctx, filepath.Join(p.state, "lock"), false, waiting)
}

// Running reports whether a run of this pipeline file is under way.
func (p *Project) Running() bool { return disk.Locked(filepath.Join(p.state, "lock")) }
