package upkeep

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Fault is one piece of damage.
type Fault struct {
	Path, Text string
	mend       func() error
}

// A Checkup is what fsck found.
type Checkup struct {
	Objects, Results, Runs int
	Bytes                  int64
	Faults                 []Fault
	// Lost lists the jobs of the latest run that must run again.
	Lost []string
}

type checker struct {
	Checkup
	store *store.Store
	store.Inventory
	jobs    map[content.Digest]string // by key
	mu      sync.Mutex
	damaged map[content.Digest]string // objects, and how
}

// Check reads every byte of a store, and the records of a project, which may be nil. Only with repair does it change any.
func Check(ctx context.Context, s *store.Store, proj *project.Project, repair bool, waiting func()) (_ *Checkup, err error) {
	c := &checker{store: s, jobs: map[content.Digest]string{}, damaged: map[content.Digest]string{}}
	if s.Exists() {
		if held, err := s.Lock(ctx, true, waiting); err == nil { // one that cannot be written can still be checked
			defer held.Close()
		}
	}
	var latest *history.Run
	if proj != nil {
		latest, err = c.checkHistory(proj.History)
		if err != nil {
			return nil, err
		}
	}
	c.Inventory, err = s.Inventory()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.checkLayout(), c.hashObjects(ctx)); err != nil {
		return nil, err
	}
	usable := map[content.Digest]bool{}
	for _, key := range sorted(c.Inventory.Results) {
		usable[key], err = c.checkResult(key)
		if err != nil {
			return nil, err
		}
	}
	for _, digest := range sorted(c.damaged) { // after the results, so that no crash in a repair leaves one without its outputs
		c.remove(s.Path(digest), c.damaged[digest])
	}
	for i := 0; latest != nil && i < len(latest.Jobs); i++ {
		if job := latest.Jobs[i]; !job.Key.IsZero() && !usable[job.Key] && s.RemoteResult(job.Key) == nil {
			c.Lost = append(c.Lost, job.Name)
		}
	}
	c.Checkup.Objects, c.Checkup.Results = len(c.Inventory.Objects), len(c.Inventory.Results)
	for i := 0; repair && err == nil && i < len(c.Faults); i++ {
		err = c.Faults[i].mend()
	}
	return &c.Checkup, err
}

func sorted[V any](m map[content.Digest]V) []content.Digest {
	return slices.SortedFunc(maps.Keys(m), func(a, b content.Digest) int { return slices.Compare(a[:], b[:]) })
}

func (c *checker) remove(path, text string) {
	c.Faults = append(c.Faults, Fault{path, text, func() error { return disk.RemoveAll(path) }})
}

func (c *checker) checkHistory(h history.History) (latest *history.Run, _ error) {
	ids, err := h.IDs()
	for _, id := range ids {
		run, err := h.Read(id)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, fs.ErrPermission):
			return nil, err
		case err != nil:
			c.Faults = append(c.Faults, Fault{h.Path(id), fmt.Sprintf("the record of run @%d is damaged",
				id), func() error { return h.Drop(id) }})
		default:
			latest = run
			c.Runs++
			for _, job := range run.Jobs {
				c.jobs[job.Key] = job.Name
			}
		}
	}
	return latest, err
}

func (c *checker) checkLayout() error {
	setAside := func(path, why string) {
		to := filepath.Join(c.store.Dir, "lost+found", rand.Text()[:8], filepath.Base(path))
		c.Faults = append(c.Faults, Fault{path, why, func() error { return disk.Rename(path, to) }})
	}
	for _, path := range c.Strays {
		setAside(path, "this was not written by Fovea, and belongs in lost+found")
	}
	projects, err := c.store.Projects()
	for _, p := range projects {
		if p.Damaged {
			setAside(p.Path, "a project's entry is damaged; its next run writes it again")
		}
	}
	return err
}

func (c *checker) hashObjects(ctx context.Context) error {
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for digest, stamp := range c.Inventory.Objects {
		c.Bytes += stamp.Size
		readers.Go(func() error {
			found, _, err := disk.Hash(ctx, c.store.Path(digest))
			c.mu.Lock()
			defer c.mu.Unlock()
			switch {
			case errors.Is(err, syscall.EIO):
				c.damaged[digest] = "an object cannot be read from the disk"
			case err == nil && found != digest:
				c.damaged[digest] = "an object does not match its digest"
			case !disk.Absent(err):
				return err
			}
			return nil
		})
	}
	return readers.Wait()
}

// lack says what is wrong with an object, or returns "".
func (c *checker) lack(digest content.Digest) string {
	if c.damaged[digest] != "" {
		return "damaged"
	}
	_, listed := c.Inventory.Objects[digest]
	info, _ := disk.Lstat(c.store.Path(digest))
	if !listed && info.Mode != content.File {
		return "missing"
	}
	return ""
}

func (c *checker) lackIn(output content.Item) string {
	if how := c.lack(output.Digest); how != "" {
		return output.Name + " is " + how
	} else if output.Mode != content.Folder {
		return ""
	}
	files, _ := content.ParseListing(c.store.Note(output.Digest)) // it matched its digest
	for _, file := range files {
		if how := c.lack(file.Digest); file.Mode != content.Folder && how != "" {
			return output.Name + "/" + file.Name + " is " + how
		}
	}
	return ""
}

func (c *checker) checkResult(key content.Digest) (usable bool, _ error) {
	path, job := c.store.ResultPath(key), cmp.Or(c.jobs[key], "a job in no recorded run")
	result, err := c.store.Result(key)
	if store.IsDamage(err) || errors.Is(err, syscall.EIO) {
		c.remove(path, job+": the record of its result is damaged")
		return false, nil
	} else if result == nil {
		return false, err
	}
	var lacks []string
	for _, output := range result.Outputs {
		if how := c.lackIn(output.Item); how != "" {
			lacks = append(lacks, how)
		}
	}
	if len(lacks) > 0 {
		c.remove(path, job+": "+strings.Join(lacks, "; "))
		return false, nil
	}
	// Neither a log nor a note is worth running the job again for.
	notes := len(result.Notes)
	result.Notes = slices.DeleteFunc(result.Notes, func(note content.Digest) bool { return c.lack(note) != "" })
	if how := c.lack(result.Log.Digest); how != "" && !result.Log.Digest.IsZero() {
		result.Log, lacks = content.Item{}, append(lacks, "its log is "+how)
	}
	if len(result.Notes) < notes {
		lacks = append(lacks, "a note on its key or its parts is lost")
	}
	if len(lacks) > 0 {
		c.Faults = append(c.Faults, Fault{path, job + ": " + strings.Join(lacks, "; "), func() error { return c.store.Amend(result) }})
	}
	return true, nil
}
