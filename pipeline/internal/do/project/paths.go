package project

import (
	"path/filepath"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/publish"
)

// DigestsFile is the index of the digests of the user's files.
func (p *Project) DigestsFile() string { return filepath.Join(p.state, "digests") }

// ReplayFile is the memo of the last run that found nothing to do.
func (p *Project) ReplayFile() string { return filepath.Join(p.state, "replay") }

// IdentitiesFile is the index of the identities of kinds.
func (p *Project) IdentitiesFile() string { return filepath.Join(p.state, "identities") }

// LogsDir holds the logs of the latest run.
func (p *Project) LogsDir() string { return filepath.Join(p.state, "logs") }

// LogFile is where a job's log is, from its start until that of the next run. It is locked while the job runs.
func (p *Project) LogFile(job string) string {
	return filepath.Join(p.LogsDir(), content.Of([]byte(job)).String()[:32])
}

// CheckpointsDir holds a folder for each key whose command has not yet succeeded.
func (p *Project) CheckpointsDir() string { return filepath.Join(p.state, "checkpoints") }

// Checkpoint is the folder that outlives a failed try of a key.
func (p *Project) Checkpoint(key content.Digest) string {
	return filepath.Join(p.CheckpointsDir(), key.String()[:32])
}

// FailedDir is where the folder of a job's last failed try is kept.
func (p *Project) FailedDir(job string) string { return p.Store.FailedDir(p.File + "\x00" + job) }

// Published lists the files that Fovea has put in the project's output folders.
func (p *Project) Published() content.Listing { return publish.Files(p.state) }

// FileOf is the pipeline file whose records are in a folder.
func FileOf(historyDir string) string {
	state := filepath.Dir(historyDir)
	return filepath.Join(state, "../../..", filepath.Base(state))
}

// SetOf spells a run's --set for another working folder. Only a path inside the project, and not in a list, is made relative to that.
func (p *Project) SetOf(run history.Header, dir string) []string {
	return xslices.Map(run.Set, func(argument string) string {
		name, value, _ := strings.Cut(argument, "=")
		if !source.IsPath(value) || dir == filepath.Join(p.Dir, run.From) && !filepath.IsAbs(value) && !strings.HasPrefix(value, "..") {
			return argument
		}
		if !filepath.IsAbs(value) {
			value = filepath.Join(p.Dir, run.From, value)
		}
		if relative, err := filepath.Rel(dir, value); err == nil && strings.HasPrefix(value+"/", p.Dir+"/") {
			value = strings.Replace("./"+relative, "./..", "..", 1)
		}
		return name + "=" + value
	})
}
