// Package store keeps objects by digest and results by key, in files that never change.
//
// It is correct without locks, because of three rules:
//  1. A file gets its name in one step, when it is complete.
//  2. Objects are durable before the result that names them.
//  3. Bytes are checked when they are used, and what fails the check is a miss.
package store

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
)

// A Store is a folder, which need not exist until a [Session] begins.
type Store struct {
	Dir    string
	format Format
	sound  sync.Map // the digests of the objects that this process has hashed
}

// The folders of a store.
const (
	objects  = "objects"
	results  = "results"
	sessions = "sessions"
	failed   = "failed"
	projects = "projects"
	families = "families"
)

// Open refuses a store of a later format, and a folder that holds something else.
func Open(dir string) (*Store, error) {
	s := &Store{Dir: dir, format: Format{dir, "store", 1}}
	marked, err := s.format.Check()
	if err != nil || marked {
		return s, err
	}
	entries, err := disk.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("the store: %w", err)
	}
	allowed := []string{"format", ".gitignore", "lost+found"}
	// One that was deleted under a run has whatever that run made next, and no mark. Elsewhere, those names may be a user's.
	if filepath.Base(filepath.Dir(dir)) == ".fovea" {
		allowed = append(allowed, objects, results, sessions, failed, projects, families, remoteResults, "lock")
	}
	if s.has(sessions) && s.has("lock") && s.has(".gitignore") {
		return s, nil // one that has lost only its mark
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasSuffix(name, ".tmp") && !slices.Contains(allowed, name) {
			if marked, _ := s.format.Check(); !marked { // by another run, just now
				return nil, fmt.Errorf("%s holds %s, so it is not a store; give --store a new or empty folder", dir, name)
			}
		}
	}
	return s, nil
}

func (s *Store) has(name string) bool { return disk.Exists(filepath.Join(s.Dir, name)) }

func (s *Store) path(folder string, digest content.Digest) string {
	var name [2 * len(digest)]byte
	hex.Encode(name[:], digest[:])
	return s.Dir + "/" + folder + "/" + string(name[:2]) + "/" + string(name[2:])
}

// Path is where an object is, if it is there.
func (s *Store) Path(digest content.Digest) string { return s.path(objects, digest) }

// FailedDir is where the folder of a job's last failed try is kept.
func (s *Store) FailedDir(owner string) string {
	return filepath.Join(s.Dir, failed, content.Of([]byte(owner)).String()[:32])
}

// A DamageError is something stored that is missing or is not what its name says.
type DamageError struct {
	What    string
	Missing bool
}

func (e *DamageError) Error() string {
	if e.Missing {
		return e.What + " is missing from the store"
	}
	return e.What + " is damaged in the store"
}

// Holds checks an object without reading it.
func (s *Store) Holds(item content.Item) error {
	info, err := disk.Stat(s.Path(item.Digest))
	if err != nil || item.Mode != content.Folder && info.Size != item.Size {
		return &DamageError{item.Name, err != nil}
	}
	return nil
}

// checkRead takes the outcome of reading an object. A damaged one is removed, so that the next look finds a miss.
func (s *Store) checkRead(item content.Item, found content.Digest, err error) error {
	switch {
	case err == nil && found == item.Digest:
		s.sound.Store(item.Digest, true)
		return nil
	case err == nil:
		s.sound.Delete(item.Digest)
		return errors.Join(&DamageError{item.Name, false}, disk.Remove(s.Path(item.Digest)))
	case !disk.Exists(s.Path(item.Digest)):
		s.sound.Delete(item.Digest)
		return &DamageError{item.Name, true}
	}
	return err
}

// Verify hashes a file, or all the files of a folder, unless this process already has.
func (s *Store) Verify(ctx context.Context, item content.Item) error {
	if item.Mode == content.Folder {
		return s.Each(item, func(file content.Item) error {
			if file.Mode == content.Folder {
				return nil
			}
			return s.Verify(ctx, file)
		})
	}
	if _, known := s.sound.Load(item.Digest); known && s.Holds(item) == nil {
		return nil
	}
	return s.Recheck(ctx, item)
}

// VerifyIn checks one file of a stored folder. If that is damaged it checks the rest, and the folder becomes a miss.
func (s *Store) VerifyIn(ctx context.Context, folder, file content.Item) error {
	err := s.Verify(ctx, file)
	if IsDamage(err) && folder.Mode == content.Folder {
		_ = s.Verify(ctx, folder) // which now finds that file missing
	}
	return err
}

// Recheck hashes one object, whatever is known of it.
func (s *Store) Recheck(ctx context.Context, item content.Item) error {
	found, _, err := disk.Hash(ctx, s.Path(item.Digest))
	return s.checkRead(item, found, err)
}

// Read returns a small object.
func (s *Store) Read(item content.Item) ([]byte, error) {
	data, err := disk.ReadFile(s.Path(item.Digest))
	return data, s.checkRead(item, content.Of(data), err)
}

// Listing returns what is in a stored folder.
func (s *Store) Listing(folder content.Item) (content.Listing, error) {
	text, err := s.Read(folder)
	if err != nil {
		return nil, err
	}
	return content.ParseListing(text)
}

// Each calls use for all that is in a stored folder. If it meets damage, it goes on to find the
// rest, and then removes the listing too, since that is all that [Store.Holds] looks at.
func (s *Store) Each(folder content.Item, use func(content.Item) error) error {
	listing, err := s.Listing(folder)
	if err != nil {
		return err
	}
	var damage *DamageError
	for _, item := range listing {
		err := use(item)
		if found, is := errors.AsType[*DamageError](err); is {
			damage = &DamageError{folder.Name + "/" + found.What, found.Missing}
		} else if err != nil {
			return err
		}
	}
	if damage != nil {
		return errors.Join(damage, disk.Remove(s.Path(folder.Digest)))
	}
	return nil
}

// CopyOut makes a plain copy of a file or folder, at a path where nothing is.
func (s *Store) CopyOut(ctx context.Context, item content.Item, to string) error {
	if item.Mode != content.Folder {
		if item.Size >= threshold.Bulky && disk.Reflink(s.Path(item.Digest), to, disk.Perm(item.Mode)) {
			return s.Verify(ctx, item)
		}
		found, _, err := disk.Copy(ctx, s.Path(item.Digest), to, disk.Perm(item.Mode))
		return s.checkRead(item, found, err)
	}
	if err := disk.MkdirAll(to); err != nil {
		return err
	}
	return s.Each(item, func(below content.Item) error {
		if below.Mode == content.Folder {
			return disk.MkdirAll(filepath.Join(to, below.Name))
		}
		return s.CopyOut(ctx, below, filepath.Join(to, below.Name))
	})
}

// Note returns one of a result's notes, or nil. It never changes the store.
func (s *Store) Note(digest content.Digest) []byte {
	if text, err := disk.ReadFile(s.Path(digest)); err == nil && content.Of(text) == digest {
		return text
	}
	return nil
}
