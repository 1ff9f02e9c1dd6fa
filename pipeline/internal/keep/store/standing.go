package store

import (
	"context"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// StandingDir is the folder of the standing session of a name.
func (s *Store) StandingDir(name string) string { return filepath.Join(s.Dir, sessions, name) }

// Stand begins or takes over a session that outlives its process, for work that does too.
// It holds its keys until it is ended, or its folder has not changed for a month.
func (s *Store) Stand(ctx context.Context, name string) (*Session, error) {
	keys, err := disk.Lock(ctx, filepath.Join(s.StandingDir(name), keysFile), false, nil)
	if err != nil {
		return nil, err
	}
	return &Session{Store: s, dir: s.StandingDir(name), keys: keys}, nil
}

// Leave lets another process take a standing session over.
func (s *Session) Leave() { _ = s.keys.Close() }
