package source

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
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

// Cost is the work of reading or copying the files, in bytes.
func (f *Found) Cost() int64 { return f.Item.Size + int64(len(f.Entries))*costOfAFile }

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

// Outdated reports whether hashing the query anew would give another digest, unless that has been done.
func (s *Scanner) Outdated(ctx context.Context, f *Found) bool {
	if f.forgotten {
		return false
	}
	now := s.look(f.Query)
	if now.err == nil && slices.Equal(now.Entries, f.Entries) {
		return false
	}
	return now.err != nil || s.hash(ctx, now) != nil || now.Item != f.Item
}

// Had reports whether a query, when it was last looked at, found the file at an absolute path.
func (s *Scanner) Had(q Query, path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.found[q] != nil && s.found[q].has(path)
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

// Refresh makes the scanner look anew at every query that found a file.
func (s *Scanner) Refresh(path string) {
	s.Digests.Forget(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.found {
		f.forgotten = f.forgotten || f.has(path)
	}
}
