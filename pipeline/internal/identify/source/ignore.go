package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fovea-dag/fovea/internal/litter"
	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// IgnoreFile extends DefaultIgnore, from the project's folder.
const IgnoreFile = ".foveaignore"

// DefaultIgnore is what editors, interpreters, file browsers and file servers leave in folders.
var DefaultIgnore = append([]string{
	".git", ".fovea", "fovea.lock", "*.fovea.lock",
	"__pycache__", "*.pyc", ".ipynb_checkpoints", ".pytest_cache", ".mypy_cache", ".ruff_cache",
	".Rhistory", ".DS_Store", "._*", "Thumbs.db", "desktop.ini", "*.swp", "*~", ".#*", "~$*", ".~lock.*",
	"Desktop.ini", "ehthumbs.db", "Icon\r", ".nfs0*", ".fuse_hidden*",
}, litter.Folders...)

// ReadIgnore sets the patterns that are left out of every folder.
func (s *Scanner) ReadIgnore() error {
	path := filepath.Join(s.project, IgnoreFile)
	_, _ = s.Find(Query{Root: path}) // so that a watcher sees it change, or appear
	text, err := disk.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil && !disk.Absent(err) {
		return err
	}
	patterns := slices.Clone(DefaultIgnore)
	for i, line := range strings.Split(string(text), "\n") {
		line, keep := strings.CutPrefix(strings.TrimSpace(line), "!")
		line = strings.TrimSuffix(line, "/")
		if line == "" || line[0] == '#' && !keep {
			continue
		}
		if strings.Contains(line, "/") { // as in .gitignore
			line = "./" + line
		}
		pattern, err := Exclusion(s.project, line)
		switch {
		case err != nil:
			return fmt.Errorf("%s:%d: %w", IgnoreFile, i+1, err)
		case !keep:
			patterns = append(patterns, pattern)
		case slices.Contains(patterns, pattern):
			patterns = slices.DeleteFunc(patterns, func(p string) bool { return p == pattern })
		default:
			return fmt.Errorf("%s:%d: ! takes back a whole pattern, and %q is neither built in nor above this line", IgnoreFile, i+1, line)
		}
	}
	s.ignore = patterns
	return nil
}

// IsPath tells a path from a selector or a name.
func IsPath(text string) bool {
	first, _, _ := strings.Cut(text, "/")
	return first == "." || first == ".." || filepath.IsAbs(text)
}

// Exclusion reads a pattern of files to leave out. A path is relative to dir;
// anything else is a name, or the end of a path, at any depth.
func Exclusion(dir, pattern string) (string, error) {
	pattern = strings.TrimSuffix(pattern, "/")
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf("%q is not a valid pattern; write \\ before a bracket that is part of a name", pattern)
	}
	if !IsPath(pattern) || filepath.IsAbs(pattern) {
		return pattern, nil
	}
	for _, c := range strings.Split(special, "") {
		dir = strings.ReplaceAll(dir, c, `\`+c)
	}
	return filepath.Join(dir, pattern), nil
}

// special starts with the backslash, which must be escaped before the others.
const special = `\*?[]{}`

// rules sorts patterns by the cheapest way to match them, since each meets every file.
type rules struct{ names, prefixes, suffixes, globs, ends, paths []string }

func (r *rules) add(pattern string) {
	pattern = nfc.Of(pattern)
	into := &r.globs
	switch {
	case filepath.IsAbs(pattern):
		into = &r.paths
	case strings.Contains(pattern, "/"):
		into, pattern = &r.ends, "**/"+pattern
	case !strings.ContainsAny(pattern, special):
		into = &r.names
	case pattern[0] == '*' && !strings.ContainsAny(pattern[1:], special):
		into, pattern = &r.suffixes, pattern[1:]
	case strings.IndexAny(pattern, special) == len(pattern)-1 && strings.HasSuffix(pattern, "*"):
		into, pattern = &r.prefixes, pattern[:len(pattern)-1]
	}
	*into = append(*into, pattern)
}

// match judges the file called name, at the path below under root. It makes no difference how accents are stored.
func (r *rules) match(root, below, name string) bool {
	name = nfc.Of(name)
	return slices.Contains(r.names, name) ||
		slices.ContainsFunc(r.suffixes, func(p string) bool { return strings.HasSuffix(name, p) }) ||
		slices.ContainsFunc(r.prefixes, func(p string) bool { return strings.HasPrefix(name, p) }) ||
		slices.ContainsFunc(r.globs, func(p string) bool { return doublestar.MatchUnvalidated(p, name) }) ||
		slices.ContainsFunc(r.ends, func(p string) bool { return matches(p, below) }) ||
		slices.ContainsFunc(r.paths, func(p string) bool { return matches(p, filepath.Join(root, below)) })
}

// matches compares a typed pattern with a name from the disk, where macOS stores an accent apart from its letter.
func matches(pattern, name string) bool {
	return doublestar.MatchUnvalidated(nfc.Of(pattern), nfc.Of(name))
}
