package engine

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/kept"
)

// keepSources stores what the run was made from, when it is about to change something. A later pass may have other sources.
// It may fail without failing the run.
func (r *run) keepSources(ctx context.Context) {
	if r.pipeline.Scratch {
		return
	}
	r.triedToKeep = true
	var err error
	r.kept, err = kept.Save(ctx, r.session, r.pipeline.Sources, r.pipeline.Keep, r.toolWords())
	if err != nil && ctx.Err() == nil {
		r.warn("this run's sources could not be kept: %v", err)
	}
	r.commit = gitCommit(ctx, r.pipeline.Dir)
}

// toolWords may name scripts that the tools run, which a checkout needs although no job reads them.
func (r *run) toolWords() (words []string) {
	seen := map[string]bool{}
	for _, job := range r.pipeline.Jobs {
		if job.Command == nil {
			continue
		}
		for _, text := range slices.Concat(job.Command.Tools, job.Command.Shell) {
			if !seen[text] {
				seen[text] = true
				words = append(words, strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t\n'\"<>|;&()=", c) })...)
			}
		}
	}
	return words
}

// gitCommit is "" outside a repository, or without git.
func gitCommit(ctx context.Context, dir string) string {
	for above := dir; !disk.Exists(filepath.Join(above, ".git")); above = filepath.Dir(above) {
		if above == "/" {
			return ""
		}
	}
	commit, err := exec.CommandContext(ctx, "git", "-C", dir, "rev-parse", "--verify", "--quiet", "HEAD").Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(commit))
}

// hasKept reports whether a run has what the pipeline file now says to keep.
func (r *run) hasKept(ctx context.Context, last history.Header) bool {
	return kept.Has(ctx, r.pipeline.Store, last.Sources, r.pipeline.Sources, r.pipeline.Keep)
}
