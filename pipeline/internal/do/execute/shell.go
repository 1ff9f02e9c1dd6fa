package execute

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
)

// keyFile says which key a failed try's folder belongs to.
const keyFile = graph.OwnFolder + "/key"

// RerunLine is what repeats a job inside its [Local.Shell].
const RerunLine = "bash -euo pipefail " + scriptFile

// Shell calls use with an interactive shell in the folder of a command's last failed
// try or, if its key has changed since, in a new one that lasts as long as the session.
func (l *Local) Shell(ctx context.Context, t *Task, use func(shell *exec.Cmd, failedBefore bool) error) error {
	lines, _ := os.ReadFile(filepath.Join(t.Failed, keyFile)) // absent if there was no failure
	if linked := t.Sight.WithoutRoom(); string(lines) == key.Of(t.Job, linked).Lines {
		t.Sight = linked
	}
	failedBefore := string(lines) == key.Of(t.Job, t.Sight).Lines

	a := &attempt{Local: l, Task: t, dir: l.Session.Scratch()}
	if t.Job.Batched() {
		failedBefore = slices.Contains(key.Parse(string(lines)), key.Line{Sort: "batch", Value: t.Key.Digest.String()})
		if err := a.asFirstBatch(ctx); err != nil {
			return err
		}
	}
	prepareFolder := a.prepareFolder
	if failedBefore {
		a.dir, prepareFolder = t.Failed, a.restoreLargeCopies
		defer a.removeLargeCopies()
	}
	if err := prepareFolder(ctx); err != nil {
		return err
	}
	env, err := a.environment()
	if err != nil {
		return err
	}
	args := slices.Concat(t.Job.Command.Shell, []string{"bash", "--norc"})
	shell := exec.Command(args[0], args[1:]...)
	shell.Dir, shell.Env = a.dir, append(env, "TERM="+os.Getenv("TERM"), "HISTFILE=", `PS1=(fovea debug) \$ `)
	return use(shell, failedBefore)
}

// eachLargeCopy visits the paths of the files that a failed try's folder does not keep, since a sweep's would fill the disk.
// It passes over those whose folders the command has removed, or replaced by links, which may lead to the user's own.
func (a *attempt) eachLargeCopy(visit func(in input, path string) error) error {
	root, err := filepath.EvalSymlinks(a.dir)
	if err != nil || !a.Sight.Large {
		return err
	}
	return pastDamage(placements(a.Sight), func(p placement) error {
		if !p.IsBulky() || p.method == bySymlink || p.Found != nil && p.Found.Temporary {
			return nil
		}
		return a.each(p.Placed, func(in input) error {
			path := filepath.Join(root, p.at, in.Name)
			folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
			if in.Mode == content.Folder || folder != filepath.Dir(path) {
				return nil
			}
			return visit(in, path)
		})
	})
}

// removeLargeCopies keeps those that have been changed. What stays after an error costs only space, until gc.
func (a *attempt) removeLargeCopies() {
	_ = a.eachLargeCopy(func(in input, path string) error {
		info, _ := disk.Lstat(path)
		if info.Mode == in.Mode && info.Size == in.Size && info.Modified <= a.prepared.UnixNano() {
			return disk.Remove(path)
		}
		return nil
	})
}

func (a *attempt) restoreLargeCopies(ctx context.Context) error {
	defer func() { a.prepared = time.Now() }()
	a.placedBytes = func(int64) {}
	return errors.Join(disk.MkdirAll(a.Checkpoint), a.eachLargeCopy(func(in input, path string) error {
		if disk.Exists(path) {
			return nil
		}
		return a.placeFile(ctx, byReflink, in, path)
	}))
}
