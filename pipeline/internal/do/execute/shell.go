package execute

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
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
	temp, err := l.Session.NewTempDir()
	if err != nil {
		return err
	}
	lines, _ := os.ReadFile(filepath.Join(t.Failed, keyFile)) // absent if there was no failure
	if linked := t.Sight.WithoutRoom(); string(lines) == key.Of(t.Job, linked).Lines {
		t.Sight = linked
	}
	failedBefore := string(lines) == key.Of(t.Job, t.Sight).Lines

	a := &attempt{Local: l, Task: t, dir: l.Session.Scratch()}
	if failedBefore {
		a.dir = t.Failed
		defer a.removeLargeCopies()
		err = a.refurnish(ctx)
	} else {
		err = a.furnish(ctx)
	}
	if err != nil {
		return err
	}
	args := slices.Concat(t.Job.Command.Shell, []string{"bash", "--norc"})
	shell := exec.Command(args[0], args[1:]...)
	env, _ := t.variables(a.dir, temp)
	shell.Dir, shell.Env = a.dir, append(env, "TERM="+os.Getenv("TERM"), "HISTFILE=", `PS1=(fovea debug) \$ `)
	return use(shell, failedBefore)
}

// refurnish puts back what a failed try's folder did not keep.
func (a *attempt) refurnish(ctx context.Context) error {
	if err := disk.MkdirAll(a.Checkpoint); err != nil {
		return err
	}
	a.removeLargeCopies() // those of a shell that was killed
	a.placed = map[string]bool{".": true}
	return a.placeInputs(ctx, a.largeCopies())
}
