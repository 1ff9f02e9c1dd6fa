package slurm

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// A batch is one call of sbatch. Its folder has its record, its script, and these files for each job.
const (
	orderFile   = ".order"   // what to do; a job without it does nothing
	outputFile  = ".out"     // what Slurm and the worker print; it appears when the job starts
	receiptFile = ".receipt" // what came of it

	recordFile = "record"
	scriptFile = "start"
)

// The paths are the script's arguments, so that none needs quoting. With GOGC set, the program does not trade memory for speed.
const script = "#!/bin/sh\nexport GOGC=\"${GOGC:-100}\"\nexec \"$1\" " + WorkerVerb + " \"$2/${SLURM_ARRAY_TASK_ID:-0}\"\n"

type batch struct {
	// Name is the job name in Slurm, which no other batch has. Unlike the id, it is known before sbatch is called.
	Name string
	// Cluster is "" for the default one. Until sbatch has answered, it may list several.
	Cluster string
	User    int
	Flags   []string
	Keys    []content.Digest // by index in the array

	dir, id   string
	inherited bool // from an earlier run
	open      int  // its tickets
	// finished counts the jobs that are known to have no more to do.
	finished int
	told     map[string]bool // the reasons for waiting that the user has heard
}

// An order is all that a worker is told.
type order struct {
	Project  projectPaths
	TaskSpec *execute.TaskSpec
	// KillWait is the time between Slurm's SIGTERM and its SIGKILL.
	KillWait time.Duration
}

func (b *batch) file(index int, ending string) string {
	return filepath.Join(b.dir, strconv.Itoa(index)+ending)
}

// jobID is what Slurm calls one of the batch's jobs.
func (b *batch) jobID(index int) string {
	if len(b.Keys) == 1 {
		return b.id
	}
	return b.id + "_" + strconv.Itoa(index)
}

// ofCluster follows an id in a message.
func (b *batch) ofCluster() string {
	if b.Cluster == "" {
		return ""
	}
	return " of the cluster " + b.Cluster
}

// write makes the batch's folder, with the record last.
func (b *batch) write(project projectPaths, killWait time.Duration, tickets []*ticket) error {
	names := map[*source.Found]string{}
	send := func(found *source.Found) (_ string, err error) {
		if names[found] == "" {
			names[found] = "source-" + strconv.Itoa(len(names))
			err = disk.SaveValue(filepath.Join(b.dir, names[found]), found)
		}
		return names[found], err
	}
	for i, t := range tickets {
		spec, err := execute.Pack(t.Task, send)
		if err != nil {
			return err
		}
		spec.Log, b.Keys = t.log, append(b.Keys, t.Key.Digest)
		spec.Resources.Time = ownLimit(spec.Resources, killWait)
		if err := disk.SaveValue(b.file(i, orderFile), order{project, spec, killWait}); err != nil {
			return err
		}
	}
	if err := disk.WriteNew(filepath.Join(b.dir, scriptFile), []byte(script), 0o777); err != nil {
		return err
	}
	return b.saveRecord()
}

func (b *batch) saveRecord() error { return disk.SaveValue(filepath.Join(b.dir, recordFile), b) }

// readBatches passes over a folder without a record, for which sbatch was never called.
func readBatches(dir string) (batches []*batch) {
	entries, _ := os.ReadDir(dir) // none, unless a run left jobs behind
	for _, entry := range entries {
		b := &batch{dir: filepath.Join(dir, entry.Name()), inherited: true, told: map[string]bool{}}
		if disk.LoadValue(filepath.Join(b.dir, recordFile), b) == nil {
			batches = append(batches, b)
		}
	}
	return batches
}

// copyProgram keeps this program for the jobs, since it may be rebuilt or deleted while they wait.
func copyProgram(ctx context.Context, draft, dir string) (path string, err error) {
	self := "/proc/self/exe" // which is right even if that has happened already
	if !disk.Exists(self) {
		self, err = os.Executable()
		if err != nil {
			return "", err
		}
	}
	digest, _, err := disk.Copy(ctx, self, draft, 0o777)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, "program-"+digest.Short(), filepath.Base(os.Args[0]))
	if disk.Exists(path) {
		return path, disk.Remove(draft) // over NFS, replacing it would crash the jobs that run it
	}
	return path, disk.Rename(draft, path)
}
