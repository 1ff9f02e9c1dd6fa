package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/content"
	"github.com/fovea-dag/fovea/pipeline/internal/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/key"
	"github.com/fovea-dag/fovea/pipeline/internal/source"
	"github.com/fovea-dag/fovea/pipeline/internal/store"
)

// mostCopied bounds what is copied from each of the user's paths, and from the store; a folder of many small files is large too.
const mostCopied = 256 << 20

// copiedBelow is the size under which a path's files are copied. The smallest
// go first, so that a script beside much data is never a link into the project.
func copiedBelow(found *source.Found) int64 {
	sizes := make([]int64, len(found.Entries))
	for i, entry := range found.Entries {
		sizes[i] = entry.Size
	}
	slices.Sort(sizes)
	var total int64
	for _, size := range sizes {
		if total += size; total > mostCopied {
			return min(size, store.Large)
		}
	}
	return store.Large
}

// signalSpread is how long a cluster may take to signal all of a job's processes. A command
// that it reaches first may save what it has and exit with 0, which must not pass for success.
const signalSpread = 250 * time.Millisecond

func (a *attempt) runCommand(ctx context.Context) error {
	temp, err := a.Session.NewTempDir()
	if err != nil {
		return err
	}
	defer func() { _ = disk.RemoveAll(temp) }() // or else with the session
	env, err := a.furnish(ctx, temp)
	if err != nil {
		return err
	}
	log := scrub(a.log, a.Job.Command.PassEnv)
	err = a.Supervisor.run(ctx, script{". " + scriptFile, a.dir, env, a.Job.Command.Shell, a.Job.Outputs, func(programs []string) {
		warning := "its script left " + strings.Join(programs, ", ") + " running, which was killed; to let that finish, end the script with wait"
		if fmt.Fprintln(a.log, "fovea:", warning); a.Warn != nil {
			a.Warn(warning)
		}
	}}, log)
	if err == nil && a.queued {
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-time.After(signalSpread):
		}
	}
	return cmp.Or(err, log.flush())
}

// furnish makes the command's folder, and returns its variables.
func (a *attempt) furnish(ctx context.Context, temp string) ([]string, error) {
	env, params := a.variables(a.dir, temp)
	a.placed = map[string]bool{".": true}
	err := errors.Join(disk.MkdirAll(a.dir), disk.MkdirAll(a.Checkpoint))
	if err == nil {
		err = errors.Join(disk.WriteNew(a.dir+"/"+scriptFile, []byte(a.Job.Command.Script), 0o666), disk.WriteNew(a.dir+"/"+paramsFile, params, 0o666))
	}
	for _, port := range a.Sight.Ports {
		if len(port.Files) == 0 {
			err = cmp.Or(err, a.makeFolder(port.Path))
		}
		for _, f := range port.Files {
			if f.Mode == content.Folder {
				err = cmp.Or(err, a.makeFolder(f.Place), a.makeFolder(cmp.Or(f.Also, ".")))
			}
		}
	}
	if err != nil {
		return nil, err
	}
	var fromStore int64
	limits := map[*source.Found]int64{}
	err = a.eachInput(func(_ key.Port, f key.Placed, in input) error {
		small := in.Size < store.Large && fromStore < mostCopied
		if f.Found != nil {
			if limits[f.Found] == 0 {
				limits[f.Found] = copiedBelow(f.Found)
			}
			small = in.Size < limits[f.Found]
		} else if small {
			fromStore += in.Size
		}
		err := a.place(ctx, in, path.Join(f.Place, in.Name), small)
		if f.Also != "" && err == nil {
			err = a.place(ctx, in, path.Join(f.Also, in.Name), small)
		}
		return err
	})
	for _, output := range a.Job.Outputs {
		if err == nil && a.placed[output.Path] {
			err = fmt.Errorf("the output %s would take the place of an input, %s; give it another name", output.Port, output.Path)
		}
	}
	for _, output := range a.Job.Outputs {
		err = cmp.Or(err, a.makeFolder(path.Dir(output.Path)))
	}
	return env, err
}

func (a *attempt) makeFolder(name string) error {
	if a.placed[name] {
		return nil
	}
	if err := a.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	a.placed[name] = true
	return disk.MkdirAll(a.dir + "/" + name)
}

// place copies a small input, which is then safe from the job and from edits, and shares a large one.
func (a *attempt) place(ctx context.Context, in input, name string, small bool) error {
	if in.Mode == content.Folder {
		return a.makeFolder(name)
	}
	if a.placed[name] { // two ports, or two patterns, name one file
		return nil
	}
	if err := a.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	a.placed[name] = true
	to := filepath.Join(a.dir, name)
	switch {
	case in.stamp == nil && (small || in.Mode == content.Executable): // objects have no such bit
		return a.Session.CopyOut(ctx, in.Item, to)
	case small:
		found, _, err := disk.Copy(ctx, in.path, to, disk.Perm(in.Mode))
		if err == nil && found != in.Digest || errors.Is(err, fs.ErrNotExist) {
			return a.changed(in)
		}
		return err
	}
	if err := a.share(ctx, in); err != nil || disk.Reflink(in.path, to, disk.Perm(in.Mode)) {
		return err
	}
	return disk.Symlink(in.path, to)
}

// keyFile says which key a failed try's folder belongs to.
const keyFile = graph.OwnFolder + "/key"

// Shell returns an interactive shell in the folder of a command's last failed
// try or, if its key has changed since, in a new one that lasts as long as the session.
func (l *Local) Shell(ctx context.Context, t *Task) (shell *exec.Cmd, failedBefore bool, err error) {
	lines, _ := os.ReadFile(filepath.Join(t.Failed, keyFile)) // absent if there was no failure
	dir, failedBefore := t.Failed, string(lines) == t.Key.Lines
	temp, err := l.Session.NewTempDir()
	if err != nil {
		return nil, false, err
	}
	env, _ := t.variables(dir, temp)
	if err = disk.MkdirAll(t.Checkpoint); !failedBefore && err == nil {
		a := &attempt{Local: l, Task: t, dir: l.Session.Scratch()}
		dir = a.dir
		env, err = a.furnish(ctx, temp)
	}
	args := slices.Concat(t.Job.Command.Shell, []string{"bash", "--norc"})
	shell = exec.Command(args[0], args[1:]...)
	shell.Dir, shell.Env = dir, append(env, "TERM="+os.Getenv("TERM"), "HISTFILE=", `PS1=(fovea debug) \$ `)
	return shell, failedBefore, err
}

// RerunLine is what repeats a job inside its [Local.Shell].
const RerunLine = "bash -euo pipefail " + scriptFile
