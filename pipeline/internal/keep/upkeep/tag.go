package upkeep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// Tag names a run, which gc then keeps. It returns that run, and those that have lost the name to it.
func Tag(ctx context.Context, proj *project.Project, name, tag string, waiting func()) (_ *history.Run, from []int, _ error) {
	if err := history.CheckTag(tag); err != nil {
		return nil, nil, project.Usage(err)
	}
	run, err := proj.History.Find(name) // now, since the run that is waited for would become the latest
	if err != nil {
		return nil, nil, project.Usage(err)
	}
	held, err := proj.Lock(ctx, waiting)
	if err != nil {
		return nil, nil, err
	}
	defer held.Close()
	session, err := proj.BeginSession(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer session.End()
	err = session.Hold(ctx, func() (_ []content.Digest, err error) { // so that no gc is halfway
		from, err = moveTag(proj, run, tag)
		return nil, err
	})
	return run, from, err
}

func moveTag(proj *project.Project, run *history.Run, tag string) (from []int, err error) {
	if run.Tag != "" && run.Tag != tag {
		if other, _ := proj.History.Tagged(run.Tag); slices.Max(append(other, 0)) == run.ID {
			return nil, project.Usagef("run @%d already has the tag %s; free it with: fovea tag --delete %[2]s", run.ID, run.Tag)
		}
	}
	from, err = proj.History.Tagged(tag)
	from = slices.DeleteFunc(from, func(id int) bool { return id == run.ID })
	err = cmp.Or(err, proj.Store.Pin(proj.History.Dir, "@"+tag, run.Roots()))
	if err == nil {
		err = proj.History.SetTag(run.ID, tag)
	}
	for i := 0; err == nil && i < len(from); i++ {
		err = proj.History.SetTag(from[i], "")
	}
	return from, err
}

// Untag frees a name, and returns the run that it meant.
func Untag(ctx context.Context, proj *project.Project, tag string, waiting func()) (id int, _ error) {
	if err := history.CheckTag(tag); err != nil {
		return 0, project.Usage(err)
	}
	held, err := proj.Lock(ctx, waiting)
	if err != nil {
		return 0, err
	}
	defer held.Close()
	run, err := proj.History.Find(tag)
	if err != nil {
		return 0, project.Usage(err)
	}
	ids, err := proj.History.Tagged(tag)
	for _, id := range ids {
		err = errors.Join(err, proj.History.SetTag(id, ""))
	}
	return run.ID, errors.Join(err, proj.Store.Unpin(proj.History.Dir, "@"+tag))
}
