package photo

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// label makes the columns that stand before the pixels.
func (im *importer) label(ctx context.Context, job *stage.Job, photos []*photo) (*schemas.Table, error) {
	ids := xslices.Map(photos, func(p *photo) string { return p.id })
	labels, err := im.fromFolders(schemas.NewTable(schemas.NewColumn("id", ids)), photos)
	if err == nil && im.Pattern != nil {
		pattern, _ := im.compilePattern() // Check has done so
		labels, err = fromPattern(labels, pattern, photos)
	}
	if err == nil {
		labels, err = im.fromTars(labels, photos)
	}
	if err != nil {
		return nil, err
	}
	if !im.Labels.Connected() {
		im.warnOfFolders(job, photos)
		return labels, nil
	}
	table, err := im.Labels.Read(ctx)
	if err != nil {
		return nil, err
	}
	labels, err = im.fromTable(job, labels, table.Others, photos)
	if err != nil {
		return nil, fmt.Errorf("input labels: %w", err)
	}
	return labels, nil
}

func (im *importer) fromFolders(labels *schemas.Table, photos []*photo) (*schemas.Table, error) {
	values := make([]string, len(photos))
	if im.Folders == nil {
		for i, p := range photos {
			folder, _ := path.Split(p.Name)
			values[i] = strings.TrimSuffix(folder, "/")
		}
		if slices.Max(values) == "" {
			return labels, nil
		}
		return labels.With(schemas.NewColumn("label", values)), nil
	}
	for level, name := range *im.Folders {
		for i, p := range photos {
			parts := strings.Split(p.Name, "/")
			if level >= len(parts)-1 {
				return nil, fmt.Errorf("%s is %d folders deep, so it has no folder for the column %q", p.Origin, len(parts)-1, name)
			}
			values[i] = parts[level]
		}
		labels = labels.With(schemas.NewColumn(name, values))
	}
	return labels, nil
}

func fromPattern(labels *schemas.Table, pattern *regexp.Regexp, photos []*photo) (*schemas.Table, error) {
	if others := xslices.Filter(photos, func(p *photo) bool { return !pattern.MatchString(p.id) }); len(others) > 0 {
		err := fmt.Errorf("%s: the pattern %s is not found in its id, %q", others[0].Origin, pattern, others[0].id)
		if len(others) > 1 {
			err = fmt.Errorf("%w, nor in those of %s", err, firstFew(xslices.Map(others[1:], func(p *photo) string { return p.Origin })))
		}
		return nil, err
	}
	values := make([]string, len(photos))
	for group, name := range pattern.SubexpNames() {
		if name == "" {
			continue
		}
		for i, p := range photos {
			values[i] = pattern.FindStringSubmatch(p.id)[group]
		}
		labels = labels.With(schemas.NewColumn(name, values))
	}
	return labels, nil
}

func (im *importer) fromTable(job *stage.Job, labels, table *schemas.Table, photos []*photo) (*schemas.Table, error) {
	matches, err := match(table, im.Key, labels, photos)
	if err != nil {
		return nil, err
	}
	matches.warnOfFolder(job, "labels", photos)
	key := matches.key.Name
	job.Logf("labels are matched to images by the column %q", key)
	rows, used := make([]int, len(photos)), make(map[int]bool, len(photos))
	for i, found := range matches.rows {
		if len(found) > 1 {
			return nil, fmt.Errorf("rows %d and %d are both for %s; keep one", found[0]+1, found[1]+1, photos[i].Origin)
		}
		rows[i], used[found[0]] = found[0], true
	}
	if unused := table.Len() - len(used); unused > 0 {
		job.Logf("%d rows of labels are for no image", unused)
	}
	table, err = table.Take(rows)
	if err != nil {
		return nil, err
	}
	if labels.Has(key) || reserved(key) {
		table = table.Without(key)
	}
	for _, name := range table.Names() {
		if guessed := name == "label" && im.Folders == nil; reserved(name) || labels.Has(name) && !guessed {
			return nil, fmt.Errorf("the images have a column %q of their own; rename this one or leave it out, with table.select", name)
		}
	}
	stated, err := table.Column("label")
	if err != nil {
		im.warnOfFolders(job, photos)
	} else if labels.Has("label") {
		warnOfConflicts(job, labels, stated, photos)
	}
	return labels.With(table.Columns()...), nil
}

// warnOfFolders warns if labels were guessed from folders that are unlikely to be classes.
func (im *importer) warnOfFolders(job *stage.Job, photos []*photo) {
	if im.Folders != nil {
		return
	}
	if im.Pattern != nil {
		pattern, _ := im.compilePattern()
		if pattern.SubexpIndex("label") >= 0 {
			return
		}
	}
	byDepth := func(a, b *photo) int { return strings.Count(a.Name, "/") - strings.Count(b.Name, "/") }
	shallow := slices.MinFunc(photos, byDepth)
	deep := slices.MaxFunc(photos, byDepth)
	if byDepth(shallow, deep) != 0 {
		job.Warnf("images lie at different depths, as %s and %s do, and each folder becomes a label; "+
			"leave some out with \"!PATTERN\", or set folders to the levels that count", shallow.Origin, deep.Origin)
	}
	outsideSplits := func(p *photo) bool {
		top, _, _ := strings.Cut(strings.ToLower(p.Name), "/")
		return !slices.Contains([]string{"train", "val", "valid", "validation", "test"}, top)
	}
	if strings.Count(shallow.Name, "/") == 2 && !slices.ContainsFunc(photos, outsideSplits) {
		job.Warnf("the folders look like splits, yet a label is all of %q; set folders, as in folders: [part, label]",
			path.Dir(shallow.Name))
	}
}

// warnOfConflicts warns if a table's labels contradict those from the folders or the pattern.
func warnOfConflicts(job *stage.Job, labels *schemas.Table, stated schemas.Column, photos []*photo) {
	own, _ := labels.Column("label")
	var conflicts []string
	for i, p := range photos {
		same := func(folder string) bool {
			return strings.EqualFold(canonical(folder, isNumeric(stated)), canonical(stated.Text(i), isNumeric(stated)))
		}
		if label := own.Text(i); label != "" && !same(label) && !slices.ContainsFunc(strings.Split(label, "/"), same) {
			conflicts = append(conflicts, fmt.Sprintf("%s is %q", p.Origin, stated.Text(i)))
		}
	}
	if conflicts != nil {
		job.Warnf("input labels: the table's label contradicts the path of %d of %d images, and is the one kept: %s; "+
			"if that is right, set folders: [] or name the folders' column otherwise",
			len(conflicts), len(photos), firstFew(conflicts))
	}
}

// contractColumns are those that every row of the output has.
func contractColumns() []string {
	return xslices.Map(schemas.ContractOf[schemas.LandmarkedImage]().Fields, func(f schemas.Field) string { return f.Name })
}

func reserved(name string) bool { return slices.Contains(contractColumns(), name) }
