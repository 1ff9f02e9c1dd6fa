package store

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A borrowed result is a remote's whose outputs were not needed, and so may not be here.
// Such records have a folder of their own, so that rule 2 holds for all in results.
const borrowed = "borrowed"

// A Supplier is asked to bring an absent file or folder into the store. It returns nil if it knows of no source.
type Supplier func(ctx context.Context, item content.Item) error

// Supply sets the supplier, until undo is called.
func (s *Store) Supply(supplier Supplier) (undo func()) {
	before := s.supplier.Swap(&supplier)
	return func() { s.supplier.Store(before) }
}

func (s *Store) supply(ctx context.Context, item content.Item) error {
	if supplier := s.supplier.Load(); supplier != nil && !disk.Exists(s.Path(item.Digest)) {
		return (*supplier)(ctx, item)
	}
	return nil
}

// HoldsAll is [Store.Holds] for a result's outputs.
func (s *Store) HoldsAll(outputs []Output) bool {
	return !slices.ContainsFunc(outputs, func(o Output) bool { return s.Holds(o.Item) != nil })
}

// Borrowed returns a key's borrowed result, or nil.
func (s *Store) Borrowed(key content.Digest) *Result {
	r, _ := s.resultIn(borrowed, key) // a damaged one can be asked for again
	return r
}

func (s *Store) lenderPath() string { return filepath.Join(s.Dir, borrowed, "from") }

// Lender is the URL of the remote from which a result was last borrowed, or "".
func (s *Store) Lender() string {
	text, _ := os.ReadFile(s.lenderPath())
	return string(text)
}

// Borrow records a result without its outputs.
func (s *Session) Borrow(r *Result, lender string) error {
	if s.Lender() != lender {
		if err := disk.Replace(s.lenderPath(), []byte(lender)); err != nil {
			return err
		}
	}
	return disk.Replace(s.path(borrowed, r.Key), r.Encode())
}

// Receive stores a stream as an object if it has the digest, and reports whether it had.
func (s *Session) Receive(ctx context.Context, digest content.Digest, from io.Reader) (sound bool, _ error) {
	draft := s.Scratch()
	found, _, err := disk.Save(ctx, from, draft, readOnly)
	if err != nil || found != digest {
		_ = disk.Remove(draft) // or else with the session
		return false, err
	}
	if err := disk.Rename(draft, s.Path(digest)); err != nil {
		return false, err
	}
	s.sound.Store(digest, true)
	return true, nil
}

// Adopt commits a result whose objects were received.
func (s *Session) Adopt(ctx context.Context, r *Result) error {
	batch := s.NewBatch()
	add := func(digest content.Digest) {
		if _, received := s.sound.Load(digest); received {
			batch.files[digest] = ""
		}
	}
	for _, output := range r.Outputs {
		if add(output.Digest); output.Mode == content.Folder {
			files, _ := content.ParseListing(s.Note(output.Digest)) // a damaged one is a miss when it is used
			for _, file := range files {
				add(file.Digest)
			}
		}
	}
	for _, extra := range append(slices.Clip(r.Notes), r.Log.Digest) {
		add(extra)
	}
	if _, err := batch.Commit(ctx, r, false); err != nil {
		return err
	}
	return disk.Remove(s.path(borrowed, r.Key))
}
