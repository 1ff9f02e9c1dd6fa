// Package source finds and hashes the user's own files.
package source

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
)

// A Query names a file, a folder, or what matches a glob below a folder.
type Query struct {
	Root    string // absolute
	Glob    string
	exclude string // patterns, each ending in NUL, so that queries can be compared
}

// NewQuery reads a path that is relative to dir. A name that exists is never taken for a glob.
func NewQuery(dir, typed string, exclude []string) (Query, error) {
	join := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(dir, path)
	}
	q := Query{Root: join(typed)}
	for _, pattern := range exclude {
		q.exclude += pattern + "\x00"
	}
	if !strings.ContainsAny(typed, "*?[{") || disk.Exists(q.Root) {
		return q, nil
	}
	base, glob := doublestar.SplitPattern(strings.TrimSuffix(typed, "/"))
	q.Root, q.Glob = join(base), glob
	for { // a folder that exists is no part of the glob, whatever is in its name
		first, rest, more := strings.Cut(q.Glob, "/")
		below := filepath.Join(q.Root, first)
		if !more || !disk.Exists(below) {
			break
		}
		q.Root, q.Glob = below, rest
	}
	if !doublestar.ValidatePattern(q.Glob) {
		return q, fmt.Errorf("%s does not exist, and is not a valid pattern", typed)
	}
	return q, nil
}

// A missingError looks for a near name only if it is printed.
type missingError struct{ path, shown string }

func (e *missingError) Error() string {
	entries, _ := disk.ReadDir(filepath.Dir(e.path)) // none, if the folder is missing too
	typed, names := filepath.Base(e.path), make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		if names[i] != typed && nfc.Equal(names[i], typed) {
			return fmt.Sprintf("%s does not exist as typed: the disk spells its accents %+q; rename it", e.shown, names[i])
		}
	}
	return e.shown + " does not exist" + suggest.Hint(typed, names)
}

// A Scanner looks at each query once, so that all jobs of a run see the same files.
type Scanner struct {
	Digests *Digests
	// Assume, if set, gives the entries of a query that cannot be listed, or nil. They cannot be hashed.
	Assume  func(*Found) []Entry
	project string
	ignore  []string
	own     []string

	mu    sync.Mutex
	found map[Query]*Found
	texts map[string][]byte
}

// NewScanner makes a scanner that never looks into Fovea's own folders.
func NewScanner(project string, digests *Digests, own ...string) *Scanner {
	return &Scanner{Digests: digests, project: project, own: own, found: map[Query]*Found{}, texts: map[string][]byte{}}
}

// LeaveOut adds one of Fovea's own folders, before any that could hold it is looked at.
func (s *Scanner) LeaveOut(own string) { s.own = append(s.own, own) }

// Found is what a query named when it was looked at.
type Found struct {
	Query
	Shown string
	// Entries holds a single file under the name "".
	Entries []Entry
	// Item and, for a folder or glob, Listing are set by [Scanner.Hash].
	Item    content.Item
	Listing content.Listing
	// Snapshot is set by [Scanner.TakeSnapshot].
	Snapshot *Found
	// Temporary marks a file that Fovea has written for one job, and that is no part of the project.
	Temporary bool

	err               error
	seen              time.Time
	hashing           sync.Mutex
	hashed, forgotten bool
}

// IsFolder reports a folder or a glob.
func (f *Found) IsFolder() bool { return len(f.Entries) != 1 || f.Entries[0].Name != "" }

// Show spells a path as a pipeline file in the project's folder would.
func (s *Scanner) Show(path string) string {
	below, err := filepath.Rel(s.project, path)
	switch {
	case err != nil || strings.HasPrefix(below, "../../../"):
		return path
	case IsPath(below):
		return below
	}
	return "./" + below
}

// Find lists a query's files without reading them.
func (s *Scanner) Find(q Query) (*Found, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.found[q]
	if f == nil || f.forgotten {
		f = s.look(q)
		if f.err != nil && s.Assume != nil {
			if entries := s.Assume(f); entries != nil {
				f.Entries, f.err = entries, nil
			}
		}
		s.found[q] = f
	}
	return f, f.err
}

func (s *Scanner) look(q Query) *Found {
	f := &Found{Query: q, Shown: s.Show(q.Root)}
	defer func() { f.seen = time.Now() }()
	for _, own := range s.own {
		if strings.HasPrefix(q.Root+"/", own+"/") {
			f.err = fmt.Errorf("%s is in a folder that Fovea writes; name the stage that makes it instead", f.Shown)
			return f
		}
	}
	info, err := disk.Stat(q.Root)
	switch {
	case info.Mode == "":
		f.err = unreadable(q.Root, f.Shown, err)
	case info.Mode == content.Folder:
		w := s.walker(f)
		f.err = w.walk("", info, q.Glob == "")
		f.Entries = w.entries
	case q.Glob == "":
		f.Entries = []Entry{{"", info}}
	}
	if f.err == nil && q.Glob != "" && len(f.Entries) == 0 {
		f.err = fmt.Errorf("no file matches %s", Below(f.Shown, q.Glob))
	}
	return f
}

func (s *Scanner) walker(f *Found) *walker {
	w := &walker{root: f.Root, shown: f.Shown, glob: f.Glob}
	for _, pattern := range slices.Concat(s.ignore, strings.FieldsFunc(f.exclude, func(r rune) bool { return r == 0 })) {
		w.leaveOut.add(pattern)
	}
	for _, own := range s.own {
		if info, err := disk.Stat(own); err == nil {
			w.own = append(w.own, identify(info))
		}
		for above := filepath.Dir(own); len(above) > len(f.Root); above = filepath.Dir(above) {
			if info, err := disk.Stat(above); err == nil {
				w.aboveOwn = append(w.aboveOwn, identify(info))
			}
		}
	}
	return w
}

// Forget makes the scanner look at every query anew.
func (s *Scanner) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.found {
		f.forgotten = true
	}
}

// Changed reports whether any query would now find other files, or other stamps.
func (s *Scanner) Changed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for q, before := range s.found {
		if now := s.look(q); !slices.Equal(now.Entries, before.Entries) || (now.err == nil) != (before.err == nil) {
			return true
		}
	}
	return false
}

// Hash is Find, with digests.
func (s *Scanner) Hash(ctx context.Context, q Query) (*Found, error) {
	f, err := s.Find(q)
	if err != nil {
		return f, err
	}
	return f, s.HashFound(ctx, f)
}

// HashFound gives digests to what was found.
func (s *Scanner) HashFound(ctx context.Context, f *Found) (err error) {
	f.hashing.Lock()
	defer f.hashing.Unlock()
	if f.hashed {
		return nil
	}
	f.Listing, err = s.Digests.List(ctx, f.Root, f.Entries, f.seen)
	if err != nil {
		return err
	}
	name := filepath.Base(f.Root)
	if f.IsFolder() {
		f.Item = f.Listing.Item(name)
	} else {
		f.Item, f.Listing = f.Listing[0], nil
		f.Item.Name = name
	}
	f.hashed = true
	return nil
}

// CostOfAFile is how many bytes take as long to read as a file takes to open.
const CostOfAFile = 16 << 10

// List gives the digests of entries below root, which were found at the time seen.
func (d *Digests) List(ctx context.Context, root string, entries []Entry, seen time.Time) (content.Listing, error) {
	listing := make(content.Listing, len(entries))
	var unread []int
	var cost int64
	for i, entry := range entries {
		listing[i] = content.Item{Name: entry.Name, Mode: entry.Mode, Size: entry.Size}
		if entry.Mode == content.Folder {
			continue
		}
		digest, trusted := d.Trusted(under(root, entry.Name), entry.Stamp)
		listing[i].Digest = digest
		if !trusted {
			unread = append(unread, i)
			cost += entry.Size + CostOfAFile
		}
	}
	if len(unread) == 0 {
		return listing, nil
	}
	if cost > threshold.WaitForTick {
		time.Sleep(time.Until(seen.Add(entries[unread[0]].Tick())))
	}
	return listing, parallel.Each(runtime.GOMAXPROCS(0), unread, func(i int) (err error) {
		listing[i].Digest, err = d.Of(ctx, under(root, entries[i].Name), &entries[i].Info, seen)
		listing[i].Mode, listing[i].Size = entries[i].Mode, entries[i].Size
		return err
	})
}

func under(root, name string) string {
	if name == "" {
		return root
	}
	return root + "/" + name
}
