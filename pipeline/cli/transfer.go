package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// chosenRemote reads --remote or FOVEA_REMOTE.
func chosenRemote(c *cli.Context) (remote.URL, error) {
	if c.String("remote") == "" {
		return "", nil
	}
	cwd, err := os.Getwd()
	if err != nil {
		return "", err
	}
	url, err := remote.Parse(c.String("remote"), cwd)
	return url, project.Usage(err)
}

// loadWithRemote loads as much as push and pull need, which a pipeline whose sources are absent has too.
func (a *app) loadWithRemote(c *cli.Context) (*project.Pipeline, *remote.Remote, error) {
	pipeline, err := a.load(c)
	switch {
	case err != nil && (pipeline == nil || pipeline.Output == nil):
		return nil, nil, err
	case pipeline.Remote == "" || pipeline.Remote == remote.Off:
		none := errors.New("there is no remote; name one with --remote URL, FOVEA_REMOTE, or remote: in the pipeline file")
		return nil, nil, project.Usage(errors.Join(none, err))
	}
	return pipeline, remote.New(pipeline.Remote), nil
}

func moved(m *remote.Meter) string {
	return fmt.Sprintf("%s, %s", terminal.Count(int(m.Objects.Load()), "file"), bytesText(m.Bytes.Load()))
}

// showTransfer is the display of a push or a pull.
func (a *app) showTransfer(direction string, m *remote.Meter) *progress {
	p := a.newProgress(false)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.transfer, p.direction, p.preamble, p.silent = m, direction, "working with the remote", time.Now()
	return p
}

// transferPause is how often a pipe hears of a transfer.
const transferPause = 10 * time.Second

// transferLine is "" unless something is on its way.
func (p *progress) transferLine() string {
	m := p.transfer
	if m == nil || m.Objects.Load() >= m.AllObjects.Load() {
		return ""
	}
	all := max(0, m.AllBytes.Load())
	done := max(0, min(all, m.Bytes.Load()))
	return fmt.Sprintf("%s %s %s of %s, %d of %s", p.direction, bar(int(done), int(all)), bytesText(done), bytesText(all),
		m.Objects.Load(), terminal.Count(int(m.AllObjects.Load()), "file"))
}

// listFaults prints the first few jobs' faults.
func (a *app) listFaults(faults map[string]error) {
	lines := xslices.Map(slices.Sorted(maps.Keys(faults)), func(job string) string {
		return a.err.Paint(terminal.Red, terminal.Clean(job)) + ": " + terminal.Clean(faults[job].Error())
	})
	for _, line := range xslices.Few(lines, 11) {
		a.err.Print(line, "\n")
	}
}
