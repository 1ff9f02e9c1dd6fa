// Package replay memoises a run that finds nothing to do. It saves all that the run observed, and the next
// run looks at those things again; after any difference, it runs for real. It knows nothing of jobs or keys.
package replay

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A Memo is for one way of running a project. A is what the caller needs to say that there is nothing to do.
type Memo[A any] struct {
	project *project.Project
	// index has no path if the circumstances are unknown.
	index disk.Index
	trace *disk.Trace
}

// A head comes before the observations.
type head[A any] struct {
	Answer A
	Tools  []execute.ToolRun
}

// Open takes all that decides a run other than files, tools, the program and its folder.
// Variables reach a decision only through the project's store and remote, and through tools, which run again.
func Open[A any](p *project.Project, arguments ...string) *Memo[A] {
	m := &Memo[A]{project: p}
	self := "/proc/self/exe" // the running program, even after its file has been rebuilt
	if runtime.GOOS != "linux" {
		self, _ = os.Executable() // which Stat then fails on
	}
	program, noProgram := disk.Stat(self)
	cwd, noFolder := os.Getwd()
	cwd, noTarget := filepath.EvalSymlinks(cwd)
	if errors.Join(noProgram, noFolder, noTarget) == nil {
		circumstances := fmt.Appendf(nil, "%v %d %q %q", program.Stamp, os.Getuid(),
			[]string{cwd, p.File, p.Store.Dir, string(p.RemoteChoice)}, arguments)
		m.index = disk.Index{Path: p.ReplayFile(), Subject: content.Of(circumstances).String()}
	}
	return m
}

// Recall returns the saved answer if all that led to it is as it was.
func (m *Memo[A]) Recall(ctx context.Context) (answer A, holds bool) {
	text := m.index.Read()
	rest := bytes.NewReader(text)
	var saved head[A]
	if text == nil || gob.NewDecoder(rest).Decode(&saved) != nil {
		return answer, false
	}
	split := len(text) - rest.Len()
	observed := disk.DecodeObservations(text[split:])
	// Files come first, so that a tool runs only if the pipeline file still names it.
	holds, settled := observed.Hold(ctx)
	if !holds || !m.toolsAgree(ctx, saved.Tools) {
		_ = disk.Remove(m.index.Path) // or else the next run too will look at all of it
		return answer, false
	}
	if settled {
		m.index.Write(slices.Concat(text[:split], observed.Encode()))
	}
	return saved.Answer, true
}

func (m *Memo[A]) toolsAgree(ctx context.Context, tools []execute.ToolRun) bool {
	supervisor := &execute.Supervisor{}
	defer supervisor.Close()
	return parallel.Each(runtime.GOMAXPROCS(0), tools, func(was execute.ToolRun) error {
		is, err := supervisor.Tool(ctx, was.Command, m.project.Dir, was.Environment)
		if err == nil && is.Digest != was.Digest {
			return errors.New("its output has changed")
		}
		return err
	}) == nil
}

// Observe must come before the pipeline file is read. The caller calls stop when the run is over.
func (m *Memo[A]) Observe() (stop func()) {
	m.trace = disk.BeginTrace()
	return m.trace.Spoil
}

// Save keeps the answer of the observed run, if that was idle.
func (m *Memo[A]) Save(summary engine.Summary, answer A) {
	if !summary.Idle || m.index.Path == "" {
		return
	}
	var text bytes.Buffer
	observed, whole := m.trace.End()
	if whole && gob.NewEncoder(&text).Encode(head[A]{answer, summary.Tools}) == nil {
		m.index.Write(append(text.Bytes(), observed.Encode()...))
	}
}
