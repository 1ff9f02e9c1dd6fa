package publish

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A manifest lists what Fovea put in the output folder, in the format of a
// listing. A line is added before its file is placed, so that after a crash a
// path may have several lines, but no published file has none.
type manifest struct {
	path        string
	ignoresCase func() bool // of the output folder's disk

	load    sync.Once
	mu      sync.Mutex
	items   map[string][]content.Item
	journal *disk.File
	changed bool
}

// lock also reads the file, the first time.
func (m *manifest) lock() {
	m.load.Do(func() {
		text, _ := disk.ReadFile(m.path) // without it, files are kept aside rather than replaced
		m.items = make(map[string][]content.Item, len(text)/100)
		for line := range strings.Lines(string(text)) {
			if item, ok := content.ParseItem(strings.TrimSuffix(line, "\n")); ok {
				m.add(item)
			}
		}
	})
	m.mu.Lock()
}

func (m *manifest) add(item content.Item) {
	key := m.fold(item.Name)
	m.items[key] = append(m.items[key], item)
}

// writeAhead records, on disk, items that are about to be placed.
func (m *manifest) writeAhead(items content.Listing) (err error) {
	m.lock()
	defer m.mu.Unlock()
	if m.journal == nil {
		m.journal, err = disk.Append(m.path)
		if err != nil {
			return err
		}
	}
	for _, item := range items {
		m.add(item)
	}
	m.changed = true
	_, err = m.journal.Write(append([]byte{'\n'}, items.Encode()...)) // the line before may have been cut short
	return err
}

// commit records that items are all that is at their paths.
func (m *manifest) commit(items content.Listing) {
	m.lock()
	defer m.mu.Unlock()
	for _, item := range items {
		key := m.fold(item.Name)
		if known := m.items[key]; len(known) != 1 || known[0] != item {
			m.items[key], m.changed = []content.Item{item}, true
		}
	}
}

func (m *manifest) at(name string) []content.Item {
	m.lock()
	defer m.mu.Unlock()
	return m.items[m.fold(name)]
}

// spelling is how a path was last published.
func (m *manifest) spelling(name string) string {
	if items := m.at(name); len(items) > 0 {
		return items[len(items)-1].Name
	}
	return name
}

func (m *manifest) forget(name string) {
	m.lock()
	defer m.mu.Unlock()
	delete(m.items, m.fold(name))
	m.changed = true
}

// unwanted lists paths, each folder after what is in it.
func (m *manifest) unwanted(wanted func(name string) bool) (names []string) {
	m.lock()
	defer m.mu.Unlock()
	for _, items := range m.items {
		if !slices.ContainsFunc(items, func(item content.Item) bool { return wanted(item.Name) }) {
			names = append(names, items[len(items)-1].Name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(b, a) })
	return names
}

func (m *manifest) save() (err error) {
	m.lock()
	defer m.mu.Unlock()
	if m.journal != nil {
		err, m.journal = m.journal.Close(), nil
	}
	if !m.changed {
		return err
	}
	var all content.Listing
	for _, name := range slices.Sorted(maps.Keys(m.items)) {
		all = append(all, m.items[name]...)
	}
	m.changed = false
	return errors.Join(err, disk.Replace(m.path, all.Encode()))
}
