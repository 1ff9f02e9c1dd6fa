package store

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// Exists reports whether anything was ever stored.
func (s *Store) Exists() bool {
	return disk.Exists(s.format.path()) || disk.Exists(filepath.Join(s.Dir, objects))
}

// Lock keeps gc out if it is shared, and otherwise keeps runs from looking up or adding results.
func (s *Store) Lock(ctx context.Context, shared bool, waiting func()) (*disk.File, error) {
	return disk.Lock(ctx, filepath.Join(s.Dir, "lock"), shared, waiting)
}

// ResultPath is where a key's result is, if it is there.
func (s *Store) ResultPath(key content.Digest) string { return s.path(results, key) }

// FailedRoot holds the folders of failed tries.
func (s *Store) FailedRoot() string { return filepath.Join(s.Dir, failed) }

// An Inventory is the files of a store at one time.
type Inventory struct {
	Objects, Results map[content.Digest]disk.Stamp
	// Strays are the paths among them that Fovea did not write.
	Strays []string
}

// Inventory lists results before objects, so that a result that a run adds meanwhile never seems to lack one.
func (s *Store) Inventory() (inv Inventory, err error) {
	inv.Objects, inv.Results = map[content.Digest]disk.Stamp{}, map[content.Digest]disk.Stamp{}
	err = inv.list(filepath.Join(s.Dir, results), "", inv.Results)
	if err == nil {
		err = inv.list(filepath.Join(s.Dir, objects), "", inv.Objects)
	}
	return inv, err
}

func (inv *Inventory) list(dir, prefix string, into map[content.Digest]disk.Stamp) error {
	entries, err := disk.ReadDir(dir)
	if disk.Absent(err) {
		if disk.Exists(dir) {
			inv.Strays = append(inv.Strays, dir)
		}
		return nil
	}
	for i := 0; err == nil && i < len(entries); i++ {
		var digest content.Digest
		name := entries[i].Name()
		switch path := dir + "/" + name; {
		case strings.HasPrefix(name, "."): // a file browser's, or NFS's
		case prefix == "" && len(name) == 2:
			err = inv.list(path, name, into)
		case digest.UnmarshalText([]byte(prefix+name)) != nil || digest.String()[2:] != name || !entries[i].Type().IsRegular():
			inv.Strays = append(inv.Strays, path)
		default:
			var info disk.Info
			info, err = disk.Lstat(path)
			if err == nil {
				into[digest] = info.Stamp
			} else if disk.Absent(err) {
				err = nil
			}
		}
	}
	return err
}

// Activity is what the sessions of a store are doing.
type Activity struct {
	Keys []content.Digest
	Live int
	// Dead lists the scratch and temporary folders that no process uses.
	Dead []string
}

// silence is how long another machine's session may do nothing before it counts as dead.
const silence = 30 * 24 * time.Hour

// Activity must be read before the histories, since a run records itself before its session ends.
func (s *Store) Activity() (a Activity, _ error) {
	live, dead := s.sessions()
	for _, dir := range dead {
		a.Dead = append(a.Dead, withTemp(dir)...)
	}
	for _, dir := range live {
		info, err := disk.Stat(dir)
		if err != nil {
			continue // it has just ended
		}
		if time.Since(time.Unix(0, info.Modified)) > silence && !disk.Locked(filepath.Join(dir, keysFile)) {
			a.Dead = append(a.Dead, dir)
			continue
		}
		keys, err := disk.ReadFile(filepath.Join(dir, keysFile))
		if err != nil && !disk.Absent(err) {
			return a, err
		}
		for size := len(content.Digest{}); len(keys) >= size; keys = keys[size:] {
			a.Keys = append(a.Keys, content.Digest(keys))
		}
		a.Live++
	}
	return a, nil
}

// Amend writes a result over its key's.
func (s *Store) Amend(r *Result) error {
	path := s.ResultPath(r.Key)
	if err := disk.Replace(path, r.Encode()); err != nil {
		return err
	}
	return disk.Chmod(path, readOnly)
}
