package store

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// Roots are what gc must keep, with all that they name.
type Roots struct {
	Keys  []content.Digest
	Items []content.Item
	// Manifests list the sources that runs have kept. In a pin or a session, they stand among the keys.
	Manifests []content.Digest
}

// A Project is a user of the store. Its own files say what it needs; this stands in while they cannot be read.
type Project struct {
	// History is the folder of its records. On disk it is relative if the store is the project's own, and so moves with it.
	History string `json:"history"`
	// Started is when its latest run did, by which it is known after a move.
	Started time.Time `json:"started,omitzero"`
	// Pins are the keys of its "latest" run, of its "lock" and of each "@TAG".
	Pins map[string][]content.Digest `json:"pins"`

	// Path is its file in the store, and Damaged is set if that cannot be read.
	Path    string `json:"-"`
	Damaged bool   `json:"-"`
}

func (s *Store) spell(history string) string {
	if below, own := strings.CutPrefix(history, filepath.Dir(s.Dir)+"/pipelines/"); own {
		return "../pipelines/" + below
	}
	return history
}

func (s *Store) projectPath(history string) string {
	return filepath.Join(s.Dir, projects, content.Of([]byte(s.spell(history))).String()[:32])
}

func (r Roots) pins() []content.Digest { return slices.Concat(r.Keys, r.Manifests) }

// Registered reports whether the store knows the project whose records are in history.
func (s *Store) Registered(history string) bool { return disk.Exists(s.projectPath(history)) }

// Register records a project's latest run, and its tag if it has one. The caller holds the project's lock.
func (s *Store) Register(history string, started time.Time, tag string, latest Roots) error {
	return s.update(history, func(p *Project) {
		p.Started, p.Pins["latest"] = started, latest.pins()
		if tag != "" {
			p.Pins["@"+tag] = latest.pins()
		}
	})
}

// Pin records something else that a project needs. The caller holds the project's lock.
func (s *Store) Pin(history, name string, roots Roots) error {
	return s.update(history, func(p *Project) { p.Pins[name] = roots.pins() })
}

// Unpin undoes that.
func (s *Store) Unpin(history, name string) error {
	return s.update(history, func(p *Project) { delete(p.Pins, name) })
}

func (s *Store) update(history string, change func(*Project)) error {
	if err := s.format.Mark(); err != nil {
		return err
	}
	p := s.readProject(s.projectPath(history))
	p.History = s.spell(history)
	if p.Damaged {
		p.Pins = map[string][]content.Digest{}
	}
	change(&p)
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return disk.Replace(p.Path, text)
}

func (s *Store) readProject(path string) (p Project) {
	text, err := disk.ReadFile(path)
	p.Path, p.Damaged = path, err != nil || json.Unmarshal(text, &p) != nil || p.Pins == nil || p.History == ""
	if !filepath.IsAbs(p.History) {
		p.History = filepath.Join(s.Dir, p.History)
	}
	return p
}

// Projects lists the users of the store.
func (s *Store) Projects() (list []Project, err error) {
	entries, err := disk.ReadDir(filepath.Join(s.Dir, projects))
	if disk.Absent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			list = append(list, s.readProject(filepath.Join(s.Dir, projects, entry.Name())))
		}
	}
	return list, err
}
