package store

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// remoteResults holds the records of a remote's results whose outputs were not needed, and so may not be here.
// They have a folder of their own, so that rule 2 holds for all in results.
const remoteResults = "borrowed"

// HoldsAll is [Store.Holds] for a result's outputs.
func (s *Store) HoldsAll(outputs []Output) bool {
	return !slices.ContainsFunc(outputs, func(o Output) bool { return s.Holds(o.Item) != nil })
}

// RemoteResult returns a key's record of a remote's result, or nil.
func (s *Store) RemoteResult(key content.Digest) *Result {
	r, _ := s.resultIn(remoteResults, key) // a damaged one can be asked for again
	return r
}

func (s *Store) lastRemotePath() string { return filepath.Join(s.Dir, remoteResults, "from") }

// LastRemote is the URL of the remote from which a result was last recorded, or "".
func (s *Store) LastRemote() string {
	text, _ := disk.ReadFile(s.lastRemotePath())
	return string(text)
}

// RecordRemote records a remote's result without its outputs.
func (s *Session) RecordRemote(r *Result, url string) error {
	if s.LastRemote() != url {
		if err := disk.Replace(s.lastRemotePath(), []byte(url)); err != nil {
			return err
		}
	}
	return disk.Replace(s.path(remoteResults, r.Key), r.Encode())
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
		add(output.Digest)
		if output.Mode == content.Folder {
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
	return disk.Remove(s.path(remoteResults, r.Key))
}
