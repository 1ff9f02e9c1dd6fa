package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/kept"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
)

// SourcesToPush lists the kept sources that the jobs of some runs read: by default of the latest, with those of the lock.
// It names the sources of the lock that the store lacks.
func SourcesToPush(finder artifact.Finder, references []string) (jobs []remote.Job, lacking []string, _ error) {
	seen := map[content.Digest]bool{}
	add := func(item content.Item) bool {
		if seen[item.Digest] {
			return true
		}
		files, whole := kept.Files(finder.Store, item)
		if item.Mode != content.Folder {
			item = files[0]
		}
		if whole {
			seen[item.Digest], jobs = true, append(jobs, remote.Job{Name: item.Name, Outputs: []store.Output{{Item: item}}})
		}
		return whole
	}
	if len(references) == 0 {
		references = []string{""}
		locked, err := lock.Read(lock.Path(finder.File))
		if err != nil {
			return nil, nil, err
		}
		for i := 0; locked != nil && i < len(locked.Sources); i++ {
			if s := locked.Sources[i]; !add(content.Item{Name: s.Name, Mode: s.Mode, Digest: s.Digest}) {
				lacking = append(lacking, s.Name)
			}
		}
	}
	for _, reference := range references {
		_, name, _ := strings.Cut(reference, "@")
		run, err := finder.Run(name)
		if err != nil { // which [JobsToPush] reports
			continue
		}
		for _, s := range lock.Of(run, finder.Store).Sources {
			add(content.Item{Name: s.Name, Mode: s.Mode, Digest: s.Digest})
		}
	}
	return jobs, lacking, nil
}

// PullSources writes the files of a lock's sources that the project lacks, and counts them. It says of each source that it cannot get why.
func PullSources(
	ctx context.Context, p *project.Pipeline, from *remote.Remote, l *lock.Lock,
) (written int, lost map[string]error, _ error) {
	session, err := p.BeginSession(ctx)
	if err != nil {
		return 0, nil, err
	}
	defer session.End()
	fetcher, lost := from.Fetcher(ctx, session), map[string]error{}
	for _, s := range l.Sources {
		files, err := missingFiles(p, fetcher, s)
		if err == nil {
			err = fetchAll(fetcher, files)
		}
		if err == nil {
			var n int
			n, err = kept.Restore(ctx, p.Store, files, p.Dir)
			written += n
		}
		if from.Err() != nil || ctx.Err() != nil {
			return written, lost, cmp.Or(ctx.Err(), from.Err())
		}
		if err != nil {
			lost[s.Name] = err
		}
	}
	return written, lost, nil
}

func fetchAll(fetcher *remote.Fetcher, files content.Listing) error {
	lost, err := fetcher.All(xslices.Filter(files, func(file content.Item) bool { return file.Mode != content.Folder }))
	if err == nil && lost != nil {
		return lost
	}
	return err
}

// missingFiles asks the remote only for what the lock does not say.
func missingFiles(p *project.Pipeline, fetcher *remote.Fetcher, s lock.Source) (files content.Listing, err error) {
	item := content.Item{Name: path.Clean(s.Name), Mode: s.Mode, Digest: s.Digest}
	at := filepath.Join(p.Dir, item.Name)
	if filepath.IsAbs(item.Name) {
		at = item.Name
	}
	switch inside := filepath.IsLocal(item.Name); {
	case disk.Exists(at) && (s.Mode != content.Folder || !inside):
		return nil, nil
	case !inside:
		return nil, errors.New("it is outside the project, where pull writes nothing")
	case s.Mode != content.Folder:
		item.Size, err = fetcher.Size(item)
		files = content.Listing{item}
	default:
		files, err = listFolder(p, fetcher, s, item)
	}
	for _, file := range files {
		names := strings.Split(strings.ToLower(file.Name), "/")
		if slices.Contains(names, ".git") || slices.Contains(names, ".fovea") {
			return nil, fmt.Errorf("it has %s, where pull writes nothing", file.Name)
		}
	}
	return slices.DeleteFunc(files, func(file content.Item) bool { return disk.Exists(filepath.Join(p.Dir, file.Name)) }), err
}

func listFolder(p *project.Pipeline, fetcher *remote.Fetcher, s lock.Source, item content.Item) (content.Listing, error) {
	listing := s.Files
	if listing == nil {
		var err error
		listing, err = fetcher.Listing(item)
		if err != nil {
			return nil, err
		}
	}
	// A name with brackets may be a folder's own. It is a glob if that matches what is listed.
	folder, glob := doublestar.SplitPattern(item.Name)
	if strings.ContainsAny(glob, "*?[{") && !disk.Exists(filepath.Join(p.Dir, item.Name)) &&
		slices.ContainsFunc(listing, func(file content.Item) bool { return doublestar.MatchUnvalidated(glob, file.Name) }) {
		item.Name = folder
	}
	return kept.Below(item.Name, listing), nil
}
