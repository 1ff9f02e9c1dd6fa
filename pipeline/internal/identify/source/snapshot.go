package source

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A ChangedError means that one of the user's files is no longer what was hashed.
type ChangedError struct{ Path, Shown string }

func (e *ChangedError) Error() string { return e.Shown + " changed after it was hashed" }

// ItemAt describes one of the entries, once they are hashed. A single file has no name.
func (f *Found) ItemAt(i int) content.Item {
	if f.IsFolder() {
		return f.Listing[i]
	}
	item := f.Item
	item.Name = ""
	return item
}

// Path is where one of the entries is.
func (f *Found) Path(i int) string { return under(f.Root, f.Entries[i].Name) }

// Cost is the work of reading or copying the files, in bytes.
func (f *Found) Cost() int64 { return f.Item.Size + int64(len(f.Entries))*CostOfAFile }

// TakeSnapshot copies the hashed files below dir, so that editing them no longer matters to a run.
func (s *Scanner) TakeSnapshot(ctx context.Context, f *Found, dir string) error {
	copied := &Found{Query: Query{Root: filepath.Join(dir, rand.Text(), f.Item.Name)}, Shown: f.Shown, Item: f.Item, Listing: f.Listing}
	copied.Entries = slices.Clone(f.Entries)
	for i, entry := range f.Entries {
		if entry.Mode == content.Folder {
			continue
		}
		from, to := under(f.Root, entry.Name), under(copied.Root, entry.Name)
		digest, _, err := disk.Copy(ctx, from, to, disk.Perm(entry.Mode))
		if errors.Is(err, fs.ErrNotExist) || err == nil && digest != f.ItemAt(i).Digest {
			return &ChangedError{from, Below(f.Shown, entry.Name)}
		}
		if err != nil {
			return err
		}
		info, err := disk.Stat(to)
		if err != nil {
			return err
		}
		copied.Entries[i].Stamp = info.Stamp
	}
	f.Snapshot = copied
	return nil
}

// Steady returns the snapshot if there still is one, and otherwise the files themselves.
func (f *Found) Steady() *Found {
	if f.Snapshot != nil && disk.Exists(f.Snapshot.Root) {
		return f.Snapshot
	}
	return f
}

// Outdated reports whether hashing the query anew would give another digest. It is false for a query that is due to be listed again anyway.
func (s *Scanner) Outdated(ctx context.Context, f *Found) bool {
	if f.forgotten {
		return false
	}
	now := s.look(f.Query)
	if now.err == nil && slices.Equal(now.Entries, f.Entries) {
		return false
	}
	return now.err != nil || s.HashFound(ctx, now) != nil || now.Item != f.Item
}

func (f *Found) has(path string) bool {
	return strings.HasPrefix(path, f.Root) && slices.ContainsFunc(f.Entries, func(e Entry) bool { return under(f.Root, e.Name) == path })
}

// Occupies reports whether a path relative to dir is one of the files or folders found, or a folder above one.
func (f *Found) Occupies(dir, name string) bool {
	path := filepath.Join(dir, name) + "/"
	if !strings.HasPrefix(path, f.Root+"/") {
		return strings.HasPrefix(f.Root+"/", path)
	}
	if !strings.HasPrefix(f.Root+"/", dir+"/") { // what lies above the project is placed elsewhere
		return false
	}
	return path == f.Root+"/" || slices.ContainsFunc(f.Entries, func(e Entry) bool {
		return strings.HasPrefix(under(f.Root, e.Name)+"/", path)
	})
}

// Affected returns the queries that must be looked at anew, together, for a change to a file to be taken
// up: those that found it, and those that overlap them and have changed too, perhaps in other files.
func (s *Scanner) Affected(ctx context.Context, path string) map[Query]bool {
	s.Digests.Forget(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	affected, top := map[Query]bool{}, path
	within := func(path, folder string) bool {
		return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
	}
	// From the outermost in, so that top is final before what lies beside the file is looked at.
	for _, f := range slices.SortedFunc(maps.Values(s.found), func(a, b *Found) int { return len(a.Root) - len(b.Root) }) {
		if f.has(path) || f.hashed && (within(f.Root, top) || within(top, f.Root)) && s.Outdated(ctx, f) {
			affected[f.Query] = true
			if within(top, f.Root) {
				top = f.Root
			}
		}
	}
	return affected
}

// Refresh makes the scanner look at some queries anew.
func (s *Scanner) Refresh(queries map[Query]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for q := range queries {
		s.found[q].forgotten = true
	}
}
