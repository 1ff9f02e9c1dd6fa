package graph

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// find looks up a path, which is relative to the file or flag that it was written in.
func (b *builder) find(path *node.Node, what string, exclude []string) *source.Found {
	switch {
	case !b.Shaped(path, node.Scalar, what):
		return nil
	case !source.IsPath(path.Text):
		b.Add(path.Pos, "%s must be a path, which starts with ./, ../ or /%s", what, asPath(path))
		return nil
	case path.Pos.Origin.Dir == "":
		b.Add(path.Pos, "a built-in pipeline cannot name files")
		return nil
	}
	query, err := source.NewQuery(path.Pos.Origin.Dir, path.Text, exclude)
	var found *source.Found
	if err == nil {
		found, err = b.sources.Find(query)
	}
	if err != nil && path.Pos.Line == 0 && !filepath.IsAbs(path.Text) { // with -C, that is not where the user's shell is
		err = fmt.Errorf("%w (the path is relative to %s)", err, path.Pos.Origin.Dir)
	}
	if err != nil {
		b.Add(path.Pos, "%v", err)
		return nil
	}
	return found
}

// asPath suggests the path that a text was meant as, if it looks like one.
func asPath(typed *node.Node) string {
	text := strings.ReplaceAll(typed.Text, `\`, "/")
	if below, ok := strings.CutPrefix(text, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, the hint is only less exact
		return "; ~ is not expanded, so write " + filepath.Join(home, below)
	}
	if source.IsPath(text) {
		return "; write " + text
	}
	_, err := disk.Stat(filepath.Join(typed.Pos.Origin.Dir, text))
	if text != "" && err == nil || strings.ContainsAny(text, "*.") && !strings.Contains(text, "=") {
		return "; for a file or folder, write ./" + text
	}
	if typed.Pos.Line == 0 {
		return "; a path starts with ./, ../ or /, and is relative to " + typed.Pos.Origin.Dir
	}
	return ""
}

func (b *builder) findFile(path *node.Node, what string) *source.Found {
	found := b.find(path, what, nil)
	if found != nil && found.IsFolder() {
		b.Add(path.Pos, "%s must be one file, and %s is not", what, path)
		return nil
	}
	return found
}

// ReadYAML reads enough of a file for the parser to take or refuse it.
func ReadYAML(path string) ([]byte, error) { return disk.ReadAtMost(path, node.MostBytes+1) }

// readYAML returns a nil origin after adding a problem.
func (b *builder) readYAML(found *source.Found, namedAt node.Pos) ([]byte, *node.Origin) {
	text, err := ReadYAML(found.Root)
	if err != nil {
		b.Add(namedAt, "%v", err)
		return nil, nil
	}
	b.sources.NoteText(found.Root, text)
	return text, &node.Origin{Name: strings.TrimPrefix(found.Shown, "./"), Dir: filepath.Dir(found.Root)}
}

func isExclusion(item *node.Node) bool { return strings.HasPrefix(item.Text, "!") }

func (b *builder) exclusions(items []*node.Node) (patterns []string) {
	for _, item := range items {
		if !isExclusion(item) {
			continue
		}
		pattern, err := source.Exclusion(item.Pos.Origin.Dir, item.Text[1:])
		if err != nil {
			b.Add(item.Pos, "%v", err)
			continue
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}
