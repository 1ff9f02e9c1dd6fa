package upkeep

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// eachRun reads a project's records, newest first. One that another gc drops meanwhile is passed over.
func eachRun(proj *project.Project, use func(*history.Run)) error {
	ids, err := proj.History.IDs()
	for _, id := range slices.Backward(ids) {
		if run, readErr := proj.History.Read(id); readErr == nil {
			use(run)
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = readErr
		}
	}
	return err
}

// keepProject keeps a project's lock, its published files, its failed tries and the runs that wanted accepts.
func (c *collector) keepProject(proj *project.Project, wanted func(*history.Run) bool) error {
	l, lockErr := lock.Read(lock.Path(proj.File))
	if l != nil {
		c.follow(l.Roots()).keep()
	}
	c.follow(store.Roots{Items: proj.Published()}).keep()
	latest := true
	return errors.Join(lockErr, eachRun(proj, func(run *history.Run) {
		for _, job := range run.Jobs {
			c.stages[job.Key] = job.Stage
			if latest && job.Error != "" {
				c.tries[proj.FailedDir(job.Name)] = true
			}
		}
		latest, c.starts[run.Started.UnixNano()] = false, true
		if wanted(run) {
			c.follow(run.Roots()).keep()
		}
	}))
}

// keepOwn keeps the latest run and the latest use of each tag, drops the runs that are too old, and returns the rest, newest first.
func (c *collector) keepOwn() (recent []int, _ error) {
	tags, age := map[string]bool{"": true}, 0
	err := c.keepProject(c.Project, func(run *history.Run) bool {
		age++
		if age <= max(1, c.KeepRuns) {
			c.since = run.Started
		}
		switch {
		case age == 1 || !tags[run.Tag]:
			tags[run.Tag] = true
			return true
		case age <= c.KeepRuns:
			recent = append(recent, run.ID)
		default:
			c.Dropped = append(c.Dropped, run.ID)
		}
		return false
	})
	return recent, err
}

// keepRecent keeps runs until one does not fit, and drops those from there on.
func (c *collector) keepRecent(ids []int) error {
	for i, id := range ids {
		run, err := c.Project.History.Read(id)
		if err != nil {
			return err
		}
		step := c.follow(run.Roots())
		if c.MaxSize > 0 && c.kept.bytes+step.bytes > c.MaxSize {
			c.Dropped = append(c.Dropped, ids[i:]...)
			break
		}
		step.keep()
	}
	return nil
}

// keepNeighbours keeps all that the other users of the store have records of. Only their own gc drops those.
func (c *collector) keepNeighbours() error {
	entries, err := c.store.Projects()
	if err != nil {
		return err
	}
	var unreached []store.Project
	for _, entry := range entries {
		if entry.Damaged {
			return fmt.Errorf("%s is damaged, so it is not known what that project needs; see fovea fsck", entry.Path)
		} else if c.Project != nil && entry.History == c.Project.History.Dir {
			continue
		}
		file, runs := project.FileOf(entry.History), 0
		proj, err := project.Open(file, c.store.Dir)
		if err == nil {
			err = c.keepProject(proj, func(*history.Run) bool { runs++; return true })
		}
		switch {
		case proj == nil || runs == 0 && err == nil:
			unreached = append(unreached, entry)
			continue
		case err != nil:
			c.Notes = append(c.Notes, fmt.Sprintf("%s: %v", file, err))
			c.keepPins(entry)
		}
		c.Neighbours++
	}
	for _, entry := range unreached {
		if c.starts[entry.Started.UnixNano()] {
			c.moved = append(c.moved, entry.Path)
			continue
		}
		c.keepPins(entry)
		c.Notes = append(c.Notes, fmt.Sprintf("%s cannot be reached, so its latest run, tags and lock are kept; "+
			"if it is gone for good, delete %s", project.FileOf(entry.History), entry.Path))
	}
	return nil
}

func (c *collector) keepPins(entry store.Project) {
	for _, keys := range entry.Pins {
		c.follow(store.Roots{Keys: keys}).keep()
	}
}
