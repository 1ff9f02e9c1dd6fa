package photo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/landmark"
)

// readCSV reads one image's landmarks, with or without a header.
func readCSV(p *photo, file *os.File) error {
	if err := p.readUnnamed(file, landmark.Bare); !errors.Is(err, landmark.ErrHeader) {
		return err
	}
	reader, err := schemas.Open(schemas.Source{Path: file.Name(), Text: schemas.TextOptions{Format: "csv"}})
	if err != nil {
		return errors.Unwrap(err) // the caller names the file
	}
	table, err := reader.ReadAll()
	if err != nil {
		return errors.Unwrap(err)
	}
	points, err := coordinates(table)
	if err != nil {
		return err
	}
	if table.Len() == 0 {
		return errors.New("it has no points")
	}
	points.assign(p, xslices.Indices(table.Len()))
	return nil
}

func (im *importer) markFromTable(ctx context.Context, job *stage.Job, photos []*photo) error {
	table, err := im.Points.Read(ctx)
	if err != nil {
		return err
	}
	points, err := coordinates(table.Others)
	if err != nil {
		return fmt.Errorf("input points: %w", err)
	}
	key := im.Key
	if key != nil && im.Labels.Connected() && !points.rest.Has(*key) {
		key = nil
	}
	found, err := match(points.rest, key, schemas.NewTable(), photos)
	if err != nil {
		return fmt.Errorf("input points: %w", err)
	}
	found.warnOfFolder(job, "points", photos)
	points.rest = points.rest.Without(found.key.Name)
	for i, rows := range found.rows {
		points.assign(photos[i], rows)
	}
	return nil
}

// A pointTable is a table taken apart into coordinates and the rest.
type pointTable struct {
	rows [][]float64
	// names are those of a row's points, from the headers: nose for nose_x, and 3 for x3.
	names []string
	rest  *schemas.Table
}

// anyUsualColumn is the key, among a photo's pointNames, that lets files of different layouts be compared.
// No column has it, since theirs are in lower case.
const anyUsualColumn = "NAMES"

// pointName undoes the differences between two typings of a name.
func pointName(text string) string {
	return nfc.Of(strings.ToLower(strings.Trim(text, " \t_.-")))
}

// assign sets a photo's landmarks from some rows, with every column that could hold their names.
func (t pointTable) assign(p *photo, rows []int) {
	p.pointNames = map[string][]string{}
	for _, row := range rows {
		p.landmarks = append(p.landmarks, t.rows[row]...)
	}
	if len(t.names) > 1 {
		p.pointNames[anyUsualColumn] = slices.Repeat(t.names, len(rows))
		return
	}
	for _, column := range t.rest.Columns() {
		if !schemas.Holds[string](column) && !isNumeric(column) {
			continue
		}
		names := xslices.Map(rows, func(row int) string { return pointName(column.Text(row)) })
		header := pointName(column.Name)
		p.pointNames[header] = names
		if p.pointNames[anyUsualColumn] == nil && pointHeader().MatchString(header) && distinct(names) {
			p.pointNames[anyUsualColumn] = names
		}
	}
}

// xColumn matches x, x0, x_12, nose_x and "X (px)", in lower case; its groups are what stands either side of the x.
var xColumn = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(|.*[^\pL])x(|[^\pL].*)$`) })

// mixedColumns is the error for a detector's table, which may hold a box, a gaze or points in space beside the landmarks.
func mixedColumns(a, b string) error {
	return fmt.Errorf("the columns %q and %q seem to be of different things; keep only the landmarks' columns, as table.select can", a, b)
}

// coordinates gives each row's points, from every column of x that has a column of y named likewise, and the other columns.
func coordinates(table *schemas.Table) (pointTable, error) {
	names := table.Names()
	rows, rest := make([][]float64, table.Len()), table
	var pointNames []string
	var first, firstForm string
	for _, x := range names {
		around := xColumn().FindStringSubmatch(strings.ToLower(x))
		if around == nil {
			continue
		}
		form := "x0"
		if around[1] != "" {
			form = "nose_x"
		} else if around[2] == "" {
			form = "x"
		}
		first, firstForm = cmp.Or(first, x), cmp.Or(firstForm, form)
		if form != firstForm {
			return pointTable{}, mixedColumns(first, x)
		}
		if twin := slices.IndexFunc(names, func(name string) bool { return name != x && strings.EqualFold(name, x) }); twin >= 0 {
			return pointTable{}, mixedColumns(x, names[twin])
		}
		y := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, around[1]+"y"+around[2]) })
		if y < 0 {
			return pointTable{}, fmt.Errorf("there is a column %q, and no column %q", x, around[1]+"y"+around[2])
		}
		pointNames = append(pointNames, pointName(around[1]+around[2]))
		for _, name := range []string{x, names[y]} {
			column, _ := table.Column(name)
			for row := range rows {
				v, err := strconv.ParseFloat(column.Text(row), 64)
				if err != nil || !num.IsFinite(v) {
					return pointTable{}, fmt.Errorf("row %d: %s is %.40q, and a number is needed", row+1, name, column.Text(row))
				}
				rows[row] = append(rows[row], v)
			}
			rest = rest.Without(name)
		}
	}
	if rest == table {
		return pointTable{}, fmt.Errorf("landmarks need the columns x and y, or x0, y0, x1, y1 and so on; it has %s", firstFew(names))
	}
	return pointTable{rows, pointNames, rest}, nil
}
