package dataset

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// splitWord matches what makes Hugging Face take a folder for a split. It heeds letter case.
var splitWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[-_0-9])(train|training|validation|valid|dev|val|test|testing|eval|evaluation)($|[-_0-9])`)
})

// classFolders names a folder for each label, and one for none.
func (s *set) classFolders() map[string]string {
	folders, taken := map[string]string{}, names{}
	if len(s.classes) == 0 {
		return folders
	}
	for _, class := range append(slices.Clone(s.classes), "") {
		name := plain(cmp.Or(class, "unlabelled"), "-")
		for splitWord().MatchString(name) {
			at := splitWord().FindStringSubmatchIndex(name)[4]
			name = name[:at] + strings.ToUpper(name[at:at+1]) + name[at+1:]
		}
		folders[class] = taken.unique(name) + "/"
	}
	return folders
}

// pictureFiles lays a split out as LABEL/NAME. Metadata keeps Hugging Face from reading labels off the folders, so it has them too.
func (s *set) pictureFiles(p split) (files []*file, metadata string) {
	header, _ := csvOf(s.withoutImage(s.shape).Without("landmarks"))
	line := func(name, cells, landmarks string) string {
		if !s.marked {
			landmarks = ""
		}
		return strings.Join(xslices.Filter([]string{name, cells, landmarks}, func(text string) bool { return text != "" }), ",") + "\n"
	}
	lines := []string{line("file_name", header, "landmarks")}
	folders, taken := s.classFolders(), names{}
	for _, r := range p.rows {
		own := strings.TrimPrefix(strings.TrimPrefix(r.ID, r.Split+"/"), r.Label+"/")
		name := taken.unique(folders[r.Label]+plain(strings.TrimSuffix(own, r.Extension), "-")) + r.Extension
		files = append(files, &file{name: p.name + "/" + name, rows: []*row{r}, open: func(to *os.File) sink { return pictureSink{to} }})
		lines = append(lines, line(name, r.Cells, r.Landmarks))
	}
	return files, strings.Join(lines, "")
}

// warnOfGaps tells of what one split lacks, since readers of folders look at each split alone.
func (s *set) warnOfGaps(p split, warnf func(format string, args ...any)) {
	const rowsThatSetTypes = 10_000 // in Hugging Face
	has, blanks, first := map[string]bool{}, map[string]int{}, p.rows[:min(len(p.rows), rowsThatSetTypes)]
	for _, r := range p.rows {
		has[r.Label] = true
	}
	if lacking := xslices.Filter(s.classes, func(class string) bool { return !has[class] }); len(lacking) > 0 {
		warnf("the split %s has no image of %s, so torchvision numbers its classes differently; go by their names, or use another format",
			p.name, strings.Join(xslices.Few(lacking, 3), ", "))
	}
	for _, r := range first {
		for _, name := range r.Blank {
			blanks[name]++
		}
	}
	for _, c := range s.shape.Columns() {
		if blanks[c.Name] == len(first) && !schemas.Holds[float64](c) {
			warnf("the column %q is empty in the split %s, which Hugging Face may refuse; drop it, or use another format", c.Name, p.name)
		}
	}
}

// csvOf spells the header and the rows of a table, each without its last newline. Both are "" if it has no columns.
func csvOf(t *schemas.Table) (header, rows string) {
	var head, all strings.Builder
	_ = schemas.WriteCSV(&head, only(t.Slice(0, 0))) // a Builder cannot fail
	_ = schemas.WriteCSV(&all, only(t))
	return strings.TrimSuffix(head.String(), "\n"), strings.TrimSuffix(all.String()[head.Len():], "\n")
}

type pictureSink struct{ to *os.File }

func (p pictureSink) add(_ *row, image encoded.File, _ *schemas.Table) error {
	_, err := p.to.Write(image.Bytes)
	return err
}

func (pictureSink) Close() error { return nil }
