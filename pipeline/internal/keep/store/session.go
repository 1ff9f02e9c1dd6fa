package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A Session is one process's use of the store for writing. It has a scratch
// folder, in which a locked file lists the keys that gc must leave to it.
type Session struct {
	*Store
	dir    string
	keys   *disk.File
	syncer disk.Syncer
	names  atomic.Int64
	temp   tempRoot
}

const keysFile = "keys"

// Begin makes the store if need be, and clears what dead sessions left.
func (s *Store) Begin(ctx context.Context) (*Session, error) {
	if err := s.format.Mark(); err != nil {
		return nil, err
	}
	_, dead := s.sessions()
	for _, dir := range dead {
		removeSession(dir)
	}
	session := &Session{Store: s, dir: filepath.Join(s.Dir, sessions, fmt.Sprintf("%s,%d,%s", host(), os.Getpid(), rand.Text()[:8]))}
	var err error
	session.keys, err = disk.Lock(ctx, filepath.Join(session.dir, keysFile), false, nil)
	return session, err
}

func host() string {
	name, _ := os.Hostname() // without one, the lock still tells
	return name
}

// sessions lists scratch folders. One from another machine counts as live, since locks may not reach there.
func (s *Store) sessions() (live, dead []string) {
	entries, _ := disk.ReadDir(filepath.Join(s.Dir, sessions)) // none, in a new store
	for _, entry := range entries {
		dir := filepath.Join(s.Dir, sessions, entry.Name())
		rest, local := strings.CutPrefix(entry.Name(), host()+",")
		number, _, _ := strings.Cut(rest, ",")
		pid, _ := strconv.Atoi(number)
		if local && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) && !disk.Locked(filepath.Join(dir, keysFile)) {
			dead = append(dead, dir)
		} else {
			live = append(live, dir)
		}
	}
	return live, dead
}

// End removes the scratch folder.
func (s *Session) End() {
	_ = s.keys.Close()
	if s.temp.path != "" {
		_ = disk.RemoveAll(s.temp.path) // whose record may have gone with .fovea
	}
	removeSession(s.dir)
}

// Scratch returns a new path on the store's file system.
func (s *Session) Scratch() string { return s.dir + "/" + strconv.FormatInt(s.names.Add(1), 10) }

// SharedDir is a path in the scratch folder, for what jobs share.
func (s *Session) SharedDir() string { return s.dir + "/shared" }

// Hold keeps gc out while work looks up or adds results, and afterwards from the keys that it returns.
func (s *Session) Hold(ctx context.Context, work func() ([]content.Digest, error)) error {
	lock, err := disk.Lock(ctx, filepath.Join(s.Dir, "lock"), true, nil)
	if err != nil {
		return err
	}
	defer lock.Close()
	keys, err := work()
	if err != nil || len(keys) == 0 {
		return err
	}
	_, err = s.keys.Write(content.Join(keys))
	return err
}

// A Batch is new objects, hashed and waiting in the scratch folder. Any goroutine may add to it.
type Batch struct {
	session *Session
	mu      sync.Mutex
	files   map[content.Digest]string // empty for one that the store had
	taken   []string                  // made read-only last, since an output may be a link to another and take its mode
}

// NewBatch starts a batch.
func (s *Session) NewBatch() *Batch { return &Batch{session: s, files: map[content.Digest]string{}} }

const readOnly = 0o444

// Take adds a file that is in the scratch folder and has no other name. It is moved, not copied.
func (b *Batch) Take(ctx context.Context, path string) (content.Digest, int64, error) {
	digest, size, err := disk.Hash(ctx, path)
	if err == nil {
		b.add(digest, path, path)
	}
	return digest, size, err
}

func (b *Batch) add(digest content.Digest, draft string, taken ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.files[digest], b.taken = draft, append(b.taken, taken...)
}

// Copy adds a copy of any file.
func (b *Batch) Copy(ctx context.Context, path string) (content.Digest, int64, error) {
	draft := b.session.Scratch()
	digest, size, err := disk.Copy(ctx, path, draft, readOnly)
	if err == nil {
		b.add(digest, draft)
	}
	return digest, size, err
}

// Write adds the bytes that have a digest, unless this process has seen them in the store.
func (b *Batch) Write(digest content.Digest, data func() []byte) error {
	if _, known := b.session.sound.Load(digest); known && disk.Exists(b.session.Path(digest)) {
		b.add(digest, "")
		return nil
	}
	draft := b.session.Scratch()
	err := disk.WriteNew(draft, data(), readOnly)
	if err == nil {
		b.add(digest, draft)
	}
	return err
}

// Put moves the objects into the store, and makes them durable with any other files. The batch is then empty.
func (b *Batch) Put(ctx context.Context, others ...string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.session
	for _, path := range b.taken {
		if err := disk.Chmod(path, readOnly); err != nil {
			return err
		}
	}
	for digest, draft := range b.files {
		others = append(others, s.Path(digest))
		if draft == "" || disk.Exists(s.Path(digest)) && s.Verify(ctx, content.Item{Digest: digest}) == nil {
			continue
		}
		if err := disk.Rename(draft, s.Path(digest)); err != nil {
			return err
		}
		s.sound.Store(digest, true)
	}
	b.files, b.taken = map[content.Digest]string{}, nil
	return s.syncer.Sync(others...)
}

// Commit stores the batch and then the result that names it. It returns the
// key's result, which is an earlier one if that is whole and replace is not set.
func (b *Batch) Commit(ctx context.Context, r *Result, replace bool) (*Result, error) {
	s := b.session
	draft, path := s.Scratch(), s.path(results, r.Key)
	if err := disk.WriteNew(draft, r.Encode(), readOnly); err != nil {
		return nil, err
	}
	err := s.Hold(ctx, func() ([]content.Digest, error) {
		keys := []content.Digest{r.Key}
		if err := errors.Join(b.Put(ctx, draft), s.Enrol(r)); err != nil {
			return nil, err
		}
		if !replace {
			err := disk.Link(draft, path)
			if err == nil {
				return keys, disk.Remove(draft)
			}
			if first, _ := s.Hit(r.Key); first != nil {
				r = first
				return keys, nil
			}
			// Otherwise the first is damaged, or the file system has no links.
			if !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errors.ErrUnsupported) {
				return nil, err
			}
		}
		return keys, disk.Rename(draft, path)
	})
	return r, err
}
