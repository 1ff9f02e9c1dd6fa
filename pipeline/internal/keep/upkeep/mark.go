package upkeep

import (
	"maps"
	"os"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A reach is a set of stored results and objects, and their size.
type reach struct {
	results, objects map[content.Digest]bool
	bytes            int64
}

func newReach() *reach {
	return &reach{results: map[content.Digest]bool{}, objects: map[content.Digest]bool{}}
}

// A marker gathers what must be kept. It only reads.
type marker struct {
	store *store.Store
	store.Inventory
	kept *reach
	// opened has the folders whose files are in kept. A listing may be kept without them, as a note or a plain file.
	opened map[content.Digest]bool
	// err is a file that could not be read, so that what it names is not known.
	err error
}

// A step is what some roots need beyond all that is kept.
type step struct {
	*marker
	*reach
	opens map[content.Digest]bool
}

func (m *marker) follow(roots store.Roots) step {
	s := step{m, newReach(), map[content.Digest]bool{}}
	for _, key := range slices.Concat(roots.Keys, roots.Manifests) {
		s.result(key)
		if _, isManifest := s.Objects[key]; isManifest {
			s.item(content.Item{Mode: content.Folder, Digest: key})
		}
	}
	for _, item := range roots.Items {
		s.item(item)
	}
	return s
}

// keep returns the bytes that it adds.
func (s step) keep() int64 {
	maps.Copy(s.kept.results, s.results)
	maps.Copy(s.kept.objects, s.objects)
	maps.Copy(s.opened, s.opens)
	s.kept.bytes += s.bytes
	return s.bytes
}

func (s step) result(key content.Digest) {
	stamp, stored := s.Results[key]
	if !stored || s.kept.results[key] || s.results[key] {
		return
	}
	s.results[key], s.bytes = true, s.bytes+stamp.Size
	result, err := s.store.Result(key)
	if result == nil {
		s.unread(err)
		return
	}
	s.object(result.Log.Digest)
	for _, note := range result.Notes {
		s.object(note)
	}
	for _, output := range result.Outputs {
		s.item(output.Item)
	}
}

func (s step) item(item content.Item) {
	s.object(item.Digest)
	if item.Mode != content.Folder || s.opened[item.Digest] || s.opens[item.Digest] {
		return
	}
	s.opens[item.Digest] = true
	text, err := os.ReadFile(s.store.Path(item.Digest))
	s.unread(err)
	files, _ := content.ParseListing(text) // a damaged one is a miss, whatever is kept
	for _, file := range files {
		if !file.Digest.IsZero() { // in the manifest of a run's sources, a folder has one too
			s.item(file)
		}
	}
}

func (s step) object(digest content.Digest) {
	if stamp, stored := s.Objects[digest]; stored && !s.kept.objects[digest] && !s.objects[digest] {
		s.objects[digest], s.bytes = true, s.bytes+stamp.Size
	}
}

func (m *marker) unread(err error) {
	if err != nil && !disk.Absent(err) && !store.IsDamage(err) {
		m.err = err
	}
}
