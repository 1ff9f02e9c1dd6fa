package graph

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// An axisFile is a point of an axis of files.
type axisFile struct {
	// place is where it is, with slashes, and path what a port can be wired to.
	place, path string
	isFolder    bool
	pos         node.Pos
}

func (s *scope) filesAxis(form *node.Node) []node.Pair {
	s.OnlyKeys(form, "an axis of files", "files")
	items := form.Get("files").AsList()
	exclude := s.exclusions(items)
	var files []axisFile
	for _, item := range items {
		if isExclusion(item) {
			continue
		}
		found := s.find(item, "files", exclude)
		if found == nil {
			return nil
		}
		for _, entry := range matches(found) {
			full := filepath.Join(found.Root, entry.Name)
			typed := full
			if below, err := filepath.Rel(item.Pos.Origin.Dir, full); err == nil && !filepath.IsAbs(item.Text) {
				typed = strings.Replace("./"+below, "./../", "../", 1)
			}
			files = append(files, axisFile{full, typed, entry.Mode == content.Folder, item.Pos})
		}
	}
	return s.namePoints(files)
}

// namePoints names each file by its stem. Those that would share a name get their folders below the common one,
// and then their extensions. The others keep theirs, so that one new file does not rename every job.
func (s *scope) namePoints(files []axisFile) (points []node.Pair) {
	common := ""
	if len(files) > 0 {
		common, _ = path.Split(files[0].place)
	}
	for _, f := range files {
		for !strings.HasPrefix(f.place, common) {
			common, _ = path.Split(strings.TrimSuffix(common, "/"))
		}
	}
	names := xslices.Map(files, func(f axisFile) string { return path.Base(f.stem()) })
	for _, longer := range []func(axisFile) string{axisFile.stem, func(f axisFile) string { return f.place }} {
		for _, alike := range xslices.Groups(xslices.Map(names, func(name string) string { return strings.ToLower(nfc.Of(name)) })) {
			for i := 0; len(alike) > 1 && i < len(alike); i++ {
				names[alike[i]] = strings.TrimPrefix(longer(files[alike[i]]), common)
			}
		}
	}
	for i, f := range files {
		text := func(text string) *node.Node { return &node.Node{Pos: f.pos, Text: text, Quoted: true} }
		record := &node.Node{Pos: f.pos, Shape: node.Map}
		record.Pairs = []node.Pair{{Key: text("name"), Value: text(names[i])}, {Key: text("path"), Value: text(f.path)}}
		points = append(points, node.Pair{Key: text(names[i]), Value: record})
	}
	return points
}

// stem is its place without an extension.
func (f axisFile) stem() string {
	if f.isFolder || path.Ext(f.place) == path.Base(f.place) {
		return f.place
	}
	return strings.TrimSuffix(f.place, path.Ext(f.place))
}

// matches lists what a pattern matched, without the contents of the folders among them.
func matches(found *source.Found) (entries []source.Entry) {
	for _, entry := range found.Entries {
		if len(entries) == 0 || !strings.HasPrefix(entry.Name, entries[len(entries)-1].Name+"/") {
			entries = append(entries, entry)
		}
	}
	return entries
}
