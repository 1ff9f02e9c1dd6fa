package upkeep

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/kept"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
)

// Checkout writes a run's pipeline files and kept sources into a new folder. It counts them, and names the sources that it lacks.
func Checkout(ctx context.Context, proj *project.Project, run *history.Run, dir string) (written int, lacking []string, _ error) {
	sources, has := kept.Sources(proj.Store, run.Sources)
	if !has {
		return 0, nil, project.Usagef("%s", whatIsLeft(run))
	}
	var files content.Listing
	whole := map[content.Digest]bool{}
	for _, each := range sources {
		if more, all := kept.Files(proj.Store, each); all {
			files, whole[each.Digest] = append(files, more...), true
		} else {
			lacking = append(lacking, "./"+each.Name)
		}
	}
	for _, file := range files {
		whole[file.Digest] = true
	}
	for _, job := range run.Jobs {
		for _, in := range job.Inputs {
			outside := !strings.HasPrefix(in.From+"/", "./")
			if !source.IsPath(in.From) || run.Inherited(job) || whole[in.Digest] && !outside {
				continue
			}
			listing, _ := content.ParseListing(proj.Store.Note(in.Digest)) // a glob may be within a folder that was kept
			isLacking := func(file content.Item) bool { return file.Mode != content.Folder && !whole[file.Digest] }
			if outside || in.Mode != content.Folder || len(listing) == 0 || slices.ContainsFunc(listing, isLacking) {
				lacking = append(lacking, in.From)
			}
		}
	}
	err := query.SaveFolder(dir, func(draft string) (err error) {
		written, err = kept.Restore(ctx, proj.Store, files, draft)
		return err
	})
	return written, xslices.Unique(lacking), err
}

// whatIsLeft is for a run without kept sources.
func whatIsLeft(run *history.Run) string {
	why := "the store no longer has the files of run @%d"
	if run.Pulled {
		why = "run @%d was a pull, which keeps no sources"
	} else if run.Sources.IsZero() {
		why = "run @%d is from before Fovea kept a run's files"
	}
	text := fmt.Sprintf(why+". What it still has:\n  its values:  fovea run --like @%[1]d\n"+
		"  its outputs: fovea export STAGE@%[1]d FILE\n  each command as it ran: fovea lineage STAGE@%[1]d", run.ID)
	if run.Commit != "" {
		text += "\n  its Git commit: " + run.Commit
	}
	return text
}
