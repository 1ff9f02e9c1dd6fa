package project

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Try is a command that began and has not succeeded since.
// A file with the lines of its key notes it as it starts, since a run that is killed leaves no record.
type Try struct {
	// Work is the key whose checkpoint it has or, for a command with each, the family of its batches.
	Work  content.Digest
	began time.Time
	// worked is from then until it last saved a checkpoint.
	worked time.Duration
	path   string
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
	entries, _ := disk.ReadDir(t.dir) // none, before the first command
	for _, entry := range entries {
		job, work, _ := strings.Cut(entry.Name(), "-")
		try := Try{path: filepath.Join(t.dir, entry.Name())}
		info, err := disk.Stat(try.path)
		if err != nil || try.Work.UnmarshalText([]byte(work)) != nil || !p.HasUnfinished(try.Work) {
			_ = disk.Remove(try.path) // or else the next time
			continue
		}
		try.began = time.Unix(0, info.Modified)
		saved, _ := source.Walk(p.Checkpoint(try.Work), "") // a family has none
		for _, file := range saved {
			try.worked = max(try.worked, time.Unix(0, file.Modified).Sub(try.began))
		}
		t.byJob[job] = append(t.byJob[job], try)
	}
	return t
}

// HasUnfinished reports a key with something in its checkpoint, or a family with batches that no result has taken up.
func (p *Project) HasUnfinished(work content.Digest) bool {
	saved, _ := disk.ReadDir(p.Checkpoint(work))
	return len(saved) > 0 || slices.ContainsFunc(p.Store.Members(work), func(m store.Member) bool { return m.Partial })
}

// ToResume is the newest try of a job under another key than its present work's, unless that has since worked for longer.
// So a fresh start that is stopped at once does not hide the try before it.
func (t *Tries) ToResume(job string, work content.Digest) (_ Try, has bool) {
	tries := t.byJob[tryPrefix(job)]
	others := xslices.Filter(tries, func(try Try) bool { return try.Work != work })
	if len(others) == 0 {
		return Try{}, false
	}
	last := slices.MaxFunc(others, func(a, b Try) int { return a.began.Compare(b.began) })
	return last, !slices.ContainsFunc(tries, func(try Try) bool {
		return try.Work == work && try.began.After(last.began) && try.worked > last.worked
	})
}

// Lines are those of its key.
func (t Try) Lines() string {
	text, _ := disk.ReadFile(t.path) // without them, all seems to have changed
	return string(text)
}

func (t *Tries) path(job string, work content.Digest) string {
	return filepath.Join(t.dir, tryPrefix(job)+"-"+work.String())
}

// Begin notes a try. If it cannot, only a later --resume is lost.
func (t *Tries) Begin(job string, work content.Digest, lines string) {
	_ = disk.Remove(t.path(job, work))
	_ = disk.WriteNew(t.path(job, work), []byte(lines), 0o666)
}

// Succeeded forgets all of a job's.
func (t *Tries) Succeeded(job string, work content.Digest) {
	_ = disk.Remove(t.path(job, work))
	for _, try := range t.byJob[tryPrefix(job)] {
		_ = disk.Remove(try.path)
	}
}
