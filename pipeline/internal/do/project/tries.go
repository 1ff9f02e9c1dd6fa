package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Try is a command that began and has not succeeded since.
// An empty file notes it as it starts, since a run that is killed leaves no record.
type Try struct {
	// Work is the key whose checkpoint it has or, for a command with each, the family of its batches.
	Work  content.Digest
	began time.Time
	path  string
}

// Tries are by the name of the job.
type Tries struct {
	dir   string
	byJob map[string][]Try
}

func tryPrefix(job string) string { return content.Of([]byte(job)).String()[:32] }

// Tries forgets those that have left nothing. The caller holds the project's lock.
func (p *Project) Tries() *Tries {
	t := &Tries{dir: filepath.Join(p.state, "tries"), byJob: map[string][]Try{}}
	entries, _ := os.ReadDir(t.dir) // none, before the first command
	for _, entry := range entries {
		job, work, _ := strings.Cut(entry.Name(), "-")
		try := Try{path: filepath.Join(t.dir, entry.Name())}
		info, err := entry.Info()
		if err != nil || try.Work.UnmarshalText([]byte(work)) != nil || !p.HasUnfinished(try.Work) {
			_ = disk.Remove(try.path) // or else the next time
			continue
		}
		try.began = info.ModTime()
		t.byJob[job] = append(t.byJob[job], try)
	}
	return t
}

// HasUnfinished reports a key with something in its checkpoint, or a family with batches that no result has taken up.
func (p *Project) HasUnfinished(work content.Digest) bool {
	saved, _ := os.ReadDir(p.Checkpoint(work))
	return len(saved) > 0 || slices.ContainsFunc(p.Store.Members(work), func(m store.Member) bool { return m.Partial })
}

// Last is the newest try of a job, from before this run, that has left something.
func (t *Tries) Last(job string) (_ Try, has bool) {
	tries := t.byJob[tryPrefix(job)]
	if len(tries) == 0 {
		return Try{}, false
	}
	return slices.MaxFunc(tries, func(a, b Try) int { return a.began.Compare(b.began) }), true
}

func (t *Tries) path(job string, work content.Digest) string {
	return filepath.Join(t.dir, tryPrefix(job)+"-"+work.String())
}

// Begin notes a try. If it cannot, only a later --resume is lost.
func (t *Tries) Begin(job string, work content.Digest) {
	_ = disk.Remove(t.path(job, work))
	_ = disk.WriteNew(t.path(job, work), nil, 0o666)
}

// Succeeded forgets all of a job's.
func (t *Tries) Succeeded(job string, work content.Digest) {
	_ = disk.Remove(t.path(job, work))
	for _, try := range t.byJob[tryPrefix(job)] {
		_ = disk.Remove(try.path)
	}
}
