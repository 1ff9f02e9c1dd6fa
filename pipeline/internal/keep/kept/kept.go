// Package kept stores a run's pipeline files and sources, and writes them out again.
//
// A run names one object, its manifest. That is a listing whose items are the sources, each below the name "project", and a
// folder or glob among them has the digest of its own listing.
package kept

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

const top = "project"

// Save stores the pipeline files, all of wanted, and of the other sources the smallest. Those include the files that words name.
// A source outside the project has no place in a checkout, and is not kept.
func Save(
	ctx context.Context, session *store.Session, scanner *source.Scanner, wanted []source.Query, words []string,
) (content.Digest, error) {
	batch, manifest := session.NewBatch(), content.Listing{}
	add := func(name string, item content.Item) {
		item.Name = path.Join(top, name)
		manifest = append(manifest, item)
	}
	var failure error
	texts := scanner.Texts()
	for at, text := range texts {
		if name, inside := scanner.InProject(at); inside {
			add(name, content.Item{Mode: content.File, Size: int64(len(text)), Digest: content.Of(text)})
			failure = cmp.Or(failure, batch.Write(content.Of(text), func() []byte { return text }))
		}
	}
	for _, found := range choose(scanner, wanted, words) {
		name, _ := scanner.InProject(found.Root)
		if texts[found.Root] != nil {
			continue
		}
		err := saveFiles(ctx, session, batch, scanner, found)
		if err == nil {
			add(name, found.Item)
		} else if _, edited := errors.AsType[*source.ChangedError](err); !edited { // which the run tells of, if it matters
			failure = cmp.Or(failure, err)
		}
	}

	slices.SortFunc(manifest, func(a, b content.Item) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Digest[:], b.Digest[:]))
	})
	text := slices.Compact(manifest).Encode()
	err := batch.Write(content.Of(text), func() []byte { return text })
	if err == nil {
		err = session.Hold(ctx, func() ([]content.Digest, error) { return []content.Digest{content.Of(text)}, batch.Put(ctx) })
	}
	if err != nil {
		return content.Digest{}, err
	}
	return content.Of(text), failure
}

func choose(scanner *source.Scanner, wanted []source.Query, words []string) (chosen []*source.Found) {
	small := scanner.All()
	for _, word := range words {
		if found := scanner.Peek(word); found != nil {
			small = append(small, found)
		}
	}
	cost := func(f *source.Found) (bytes int64) {
		for _, entry := range f.Entries {
			bytes += entry.Size + source.CostOfAFile
		}
		return bytes
	}
	slices.SortFunc(small, func(a, b *source.Found) int {
		return cmp.Or(cmp.Compare(cost(a), cost(b)), cmp.Compare(a.Root, b.Root))
	})
	budget := threshold.KeptInAll
	for _, found := range small {
		if _, inside := scanner.InProject(found.Root); !inside {
			continue
		}
		if slices.Contains(wanted, found.Query) {
			chosen = append(chosen, found)
		} else if cost(found) <= min(budget, threshold.KeptEach) {
			chosen, budget = append(chosen, found), budget-cost(found)
		}
	}
	return chosen
}

// saveFiles copies those that the store lacks, as they were when they were hashed.
func saveFiles(ctx context.Context, session *store.Session, batch *store.Batch, scanner *source.Scanner, found *source.Found) error {
	if err := scanner.HashFound(ctx, found); err != nil {
		return err
	}
	steady, isLarge := found.Steady(), found.Cost() > threshold.KeptEach
	err := parallel.Each(runtime.GOMAXPROCS(0), xslices.Indices(len(found.Entries)), func(i int) error {
		item := found.ItemAt(i)
		if item.Mode == content.Folder || session.Holds(item) == nil && (isLarge || session.Verify(ctx, item) == nil) {
			return nil
		}
		digest, _, err := batch.Copy(ctx, steady.Path(i))
		if disk.Absent(err) || err == nil && digest != item.Digest {
			return &source.ChangedError{Path: found.Path(i)}
		}
		return err
	})
	if err == nil && found.IsFolder() {
		err = batch.Write(found.Item.Digest, found.Listing.Encode)
	}
	return err
}

// Sources lists those of a manifest, by their paths in the project. It reports false if the store no longer has that.
func Sources(s *store.Store, manifest content.Digest) (sources content.Listing, has bool) {
	text := s.Note(manifest)
	sources, err := content.ParseListing(text)
	for i := range sources {
		sources[i].Name, _ = filepath.Rel(top, sources[i].Name) // both are relative
	}
	return sources, text != nil && err == nil
}

// Has reports whether a manifest has all of some sources as they are now.
func Has(ctx context.Context, s *store.Store, manifest content.Digest, scanner *source.Scanner, wanted []source.Query) bool {
	return !slices.ContainsFunc(wanted, func(q source.Query) bool {
		sources, _ := Sources(s, manifest)
		found, err := scanner.Hash(ctx, q)
		return err == nil && !slices.ContainsFunc(sources, func(item content.Item) bool { return item.Digest == found.Item.Digest })
	})
}

// Files lists what is in a source, by its paths in the project, and gives the size that a lock leaves out.
// It reports false unless the store has all of it: a folder's listing is there as a job's note, even if its files were not kept.
func Files(s *store.Store, of content.Item) (files content.Listing, whole bool) {
	if of.Mode != content.Folder {
		info, err := disk.Stat(s.Path(of.Digest))
		of.Size = info.Size
		return content.Listing{of}, err == nil
	}
	text := s.Note(of.Digest)
	listing, err := content.ParseListing(text)
	files = Below(of.Name, listing)
	return files, text != nil && err == nil && !slices.ContainsFunc(files, func(file content.Item) bool {
		return file.Mode != content.Folder && s.Holds(file) != nil
	})
}

// Below names a folder, and what a listing has in it.
func Below(folder string, listing content.Listing) content.Listing {
	files := content.Listing{{Name: folder, Mode: content.Folder}}
	for _, item := range listing {
		item.Name = path.Join(folder, item.Name)
		files = append(files, item)
	}
	return files
}

// Restore writes those of some files that a folder lacks, each whole or not at all, and counts them.
func Restore(ctx context.Context, s *store.Store, files content.Listing, dir string) (written int, _ error) {
	for _, file := range files {
		to := filepath.Join(dir, file.Name)
		switch {
		case disk.Exists(to):
		case file.Mode == content.Folder:
			if err := disk.MkdirAll(to); err != nil {
				return written, err
			}
		default:
			// Sources leave such names out, so one that a crash leaves changes no key.
			draft := filepath.Join(filepath.Dir(to), ".#"+rand.Text())
			err := s.CopyOut(ctx, file, draft)
			if err == nil && !disk.Exists(to) {
				err = disk.Rename(draft, to)
			}
			if err := errors.Join(err, disk.Remove(draft)); err != nil {
				return written, err
			}
			written++
		}
	}
	return written, nil
}
