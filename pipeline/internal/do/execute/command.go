package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// signalSpread is how long a cluster may take to signal all of a job's processes. A command
// that it reaches first may save what it has and exit with 0, which must not pass for success.
const signalSpread = 250 * time.Millisecond

func (a *attempt) runCommand(ctx context.Context) error {
	env, err := a.environment()
	if err == nil {
		err = a.markCheckpoint(ctx)
	}
	if err != nil {
		return err
	}
	ctx, stop := a.watchSpares(ctx)
	defer stop()
	log := scrub(a.log, a.Job.Command.PassEnv)
	err = a.Supervisor.run(ctx, script{". " + scriptFile, a.dir, env, a.Job.Command.Shell, a.Job.Outputs, func(programs []string) {
		a.warn(fmt.Sprintf("its script left %s running, which was killed; to let that finish, end the script with wait",
			strings.Join(programs, ", ")))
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

const tempFolder = graph.OwnFolder + "/tmp"

func (a *attempt) environment() ([]string, error) {
	temp, link, err := a.Session.ShortPath(a.dir + "/" + tempFolder)
	a.tempLink = link
	env, _ := a.variables(a.dir, temp)
	return env, err
}

// prepareFolder makes the command's folder.
func (a *attempt) prepareFolder(ctx context.Context) error {
	_, params := a.variables(a.dir, "")
	a.placed = map[string]bool{".": true}
	if err := checkCheckpoint(ctx, a.Checkpoint, map[string]bool{}); err != nil {
		return err
	}
	err := errors.Join(disk.MkdirAll(a.dir), disk.MkdirAll(a.Checkpoint))
	err = cmp.Or(err, disk.WriteNew(a.dir+"/"+scriptFile, []byte(a.Job.Command.Script), 0o666))
	err = cmp.Or(err, disk.WriteNew(a.dir+"/"+paramsFile, params, 0o666))
	err = cmp.Or(err, disk.MkdirPrivate(a.dir+"/"+tempFolder))
	for _, port := range a.Sight.Ports {
		if len(port.Files) == 0 {
			err = cmp.Or(err, a.makeFolder(port.Path))
		}
	}
	if err != nil {
		return err
	}
	if err := a.placeInputs(ctx, placements(a.Sight)); err != nil {
		return err
	}
	a.prepared = time.Now()
	for _, output := range a.Job.Outputs {
		if a.placed[output.Path] {
			return fmt.Errorf("the output %s would take the place of an input, %s; give it another name", output.Port, output.Path)
		}
	}
	for _, output := range a.Job.Outputs {
		err = cmp.Or(err, a.makeFolder(path.Dir(output.Path)))
	}
	return err
}
