package photo

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// matchPaths gives each photo the rows that hold the most of its path.
// Or else the column's paths start further up, and then by the same folders for all photos.
func matchPaths(column schemas.Column, photos []*photo, hasty bool) matching {
	x := newIndex(column, hasty)
	all := []matching{x.match(photos, func(i int) (sets [][]string) {
		for name, more := photos[i].Name, true; more; _, name, more = strings.Cut(name, "/") {
			id, _ := split(name)
			sets = append(sets, []string{name, id})
		}
		return sets
	})}
	if all[0].missing == nil {
		return all[0]
	}
	for _, folder := range leadingFolders(x) {
		m := x.match(photos, func(i int) [][]string { return [][]string{{folder + photos[i].Name, folder + photos[i].id}} })
		m.folder = folder
		all = append(all, m)
	}
	return slices.MinFunc(all, byMissing)
}

// leadingFolders lists each folder that all of a column's paths start with, outermost first.
func leadingFolders(x index) (folders []string) {
	var first, last string
	for name := range x.rows {
		if name != "" && (first == "" || name < first) {
			first = name
		}
		last = max(last, name)
	}
	for i := 0; i < min(len(first), len(last)) && first[i] == last[i]; i++ {
		if first[i] == '/' {
			folders = append(folders, first[:i+1])
		}
	}
	return folders
}

// noRows explains a table in which no column fits any photo.
func noRows(table *schemas.Table, photos []*photo) error {
	first := photos[0]
	for _, column := range table.Columns() {
		for row := range table.Len() {
			name := canonical(column.Text(row), false)
			if strings.Contains(name, "/") && path.Base(name) == path.Base(canonical(first.Name, false)) {
				return fmt.Errorf("it has no row for any image: the column %q has paths like %q, and the images like %q; "+
					"give files the folder where those paths start, or keep only this folder's rows with table.filter",
					column.Name, name, first.Name)
			}
		}
	}
	return fmt.Errorf("it has no row for any image: a column should hold their ids or file names, such as %q, "+
		"or the parts of them that pattern finds; to match on a column of row numbers, set key", first.id)
}

// warnOfFolder warns of rows that seem to be for another folder with the same file names.
// It cannot refuse them: what the images' folder is called is not in the key, so no result may depend on it.
func (m matching) warnOfFolder(job *stage.Job, port string, photos []*photo) {
	named := folderNames(m.folder)
	actual := folderNames(canonical(photos[0].Origin, false))
	actual = actual[:max(0, len(actual)-len(folderNames(photos[0].Name)))]
	n := min(len(named), len(actual))
	if len(named) == 0 || n > 0 && slices.EqualFunc(named[len(named)-n:], actual[len(actual)-n:], strings.EqualFold) {
		return
	}
	job.Warnf("input %s: the rows name the folder %s, and the images are elsewhere: %s got the row for %s; "+
		"unless that is the same image, give the table that belongs to these",
		port, m.folder, photos[0].Origin, m.key.Text(m.rows[0][0]))
}

// folderNames splits a path, or a STAGE:PORT/PATH, and leaves out the parts that name nothing.
func folderNames(name string) []string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == ':' })
	return slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." })
}
