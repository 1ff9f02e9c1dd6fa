package source

import (
	"maps"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// NoteText records the bytes that were read of a pipeline file, which may be saved again while the run goes on.
func (s *Scanner) NoteText(path string, text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.texts[path] = append([]byte{}, text...)
}

// Texts has those, by path.
func (s *Scanner) Texts() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.texts)
}

// All lists what every query so far has found.
func (s *Scanner) All() (all []*Found) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.found {
		if f.err == nil {
			all = append(all, f)
		}
	}
	return all
}

// Peek finds the file that a word names in the project, or returns nil. It is no source, so no one watches it.
func (s *Scanner) Peek(word string) *Found {
	at := filepath.Join(s.project, word)
	if info, err := disk.Stat(at); err != nil || info.Mode == content.Folder || !filepath.IsLocal(word) {
		return nil
	}
	if f := s.look(Query{Root: at}); f.err == nil {
		return f
	}
	return nil
}

// InProject gives a path below the project's folder.
func (s *Scanner) InProject(path string) (name string, inside bool) {
	name, err := filepath.Rel(s.project, path)
	return name, err == nil && filepath.IsLocal(name)
}
