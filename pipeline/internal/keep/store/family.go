package store

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// Rows is what a result in parts says for the sake of later jobs, which may reuse some of it.
type Rows struct {
	// Family is the digest of its key without the rows. The results of a family give the same for the same rows.
	Family content.Digest `json:"family"`
	// Index is the note that says which rows each part has.
	Index content.Digest `json:"index"`
	// Partial marks some of the work of a job that had not ended.
	Partial bool `json:"partial,omitempty"`
	Ran     int  `json:"ran"`
	Reused  int  `json:"reused"`
}

// A Member is an empty file that lists a result under its family. It is only a hint: the result may be gone.
type Member struct {
	Key     content.Digest
	Partial bool
	Added   time.Time
	Path    string
}

const partialEnding = ".partial"

func (s *Store) memberPath(r *Result) string {
	path := filepath.Join(s.Dir, families, r.Rows.Family.String(), r.Key.String())
	if r.Rows.Partial {
		return path + partialEnding
	}
	return path
}

// Enrol makes a result the newest of its family, if it has one.
func (s *Store) Enrol(r *Result) error {
	if r.Rows.Family.IsZero() {
		return nil
	}
	return disk.Replace(s.memberPath(r), nil)
}

// Dismiss takes a result off its family's list. One that stays costs only space.
func (s *Store) Dismiss(r *Result) { _ = disk.Remove(s.memberPath(r)) }

// Members lists a family, newest first.
func (s *Store) Members(family content.Digest) (members []Member) {
	dir := filepath.Join(s.Dir, families, family.String())
	entries, _ := disk.ReadDir(dir) // none, for a new family
	for _, entry := range entries {
		name, partial := strings.CutSuffix(entry.Name(), partialEnding)
		m := Member{Partial: partial, Path: filepath.Join(dir, entry.Name())}
		if info, err := entry.Info(); err == nil && m.Key.UnmarshalText([]byte(name)) == nil {
			m.Added = info.ModTime()
			members = append(members, m)
		}
	}
	slices.SortStableFunc(members, func(a, b Member) int { return b.Added.Compare(a.Added) })
	return members
}

// Families lists the members of each family, by its folder.
func (s *Store) Families() map[string][]Member {
	all := map[string][]Member{}
	entries, _ := disk.ReadDir(filepath.Join(s.Dir, families)) // none, unless a table is in parts
	for _, entry := range entries {
		var family content.Digest
		if family.UnmarshalText([]byte(entry.Name())) == nil {
			all[filepath.Join(s.Dir, families, entry.Name())] = s.Members(family)
		}
	}
	return all
}
