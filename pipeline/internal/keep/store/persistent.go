package store

import (
	"context"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// PersistentDir is the folder of the persistent session of a name.
func (s *Store) PersistentDir(name string) string { return filepath.Join(s.Dir, sessions, name) }

// BeginPersistent begins or takes over a session that outlives its process, for work that does too.
// It holds its keys until it is ended, or its folder has not changed for a month.
func (s *Store) BeginPersistent(ctx context.Context, name string) (*Session, error) {
	keys, err := disk.Lock(ctx, filepath.Join(s.PersistentDir(name), keysFile), false, nil)
	if err != nil {
		return nil, err
	}
	return &Session{Store: s, dir: s.PersistentDir(name), keys: keys}, nil
}

// Detach lets another process take a persistent session over.
func (s *Session) Detach() { _ = s.keys.Close() }
