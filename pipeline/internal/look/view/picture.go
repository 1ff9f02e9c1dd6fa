// Package view draws tables and graphs of stages: as pictures, charts and diagrams, and as cells for a terminal.
package view

import (
	"errors"
	"fmt"
	_ "image/jpeg" // for folders of pictures
	"os"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/expr"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

// How many rows are drawn, unless a limit is given.
const (
	usualTiles  = 144
	usualLines  = 500
	usualPoints = 20_000
	mostTiles   = 2500
	mostCells   = 20_000_000
)

// A Drawing is a picture of a table.
type Drawing struct {
	*draw.Picture
	// What is a phrase such as "a contact sheet of 126 images".
	What string
}

type figure interface{ Draw() (*draw.Picture, error) }

func drawn(f figure, format string, args ...any) (Drawing, error) {
	picture, err := f.Draw()
	return Drawing{picture, fmt.Sprintf(format, args...)}, err
}

// HasFeatures reports whether a table meets the contract "features".
func HasFeatures(reader *schemas.Reader) bool {
	return schemas.ContractOf[schemas.Features]().Check(reader.Shape()) == nil
}

// Draw chooses a picture by the columns that the query picks: a contact sheet of images, a scatter of short
// vectors or of two numbers, a heat map of long vectors, a panel for each metric, or a histogram.
// The first swept columns are the axes of a sweep, which give panels.
func Draw(reader *schemas.Reader, q query.Query, title string, swept int) (Drawing, error) {
	if q.RunColumns != nil {
		swept-- // the run
	}
	axes := reader.Shape().Names()[:len(q.RunColumns)+swept]
	shape, err := reader.Shape().Select(q.Names(reader.Shape())...)
	if err != nil {
		return Drawing{}, err
	}
	vector, named := query.VectorColumn(shape), len(q.Columns) > 0
	if pictures.Has(reader.Shape()) && (!named || vector == "" || shape.Has("image")) {
		return sheet(reader, q, title)
	}
	if q.RunColumns != nil && vector == "" {
		if drawing, drew, err := drawRuns(reader, q, title, swept); drew {
			return drawing, err
		}
	}
	length := 0
	if vector != "" {
		top, err := query.Collect(reader, query.Query{Columns: []string{vector}, Limit: 1})
		if err != nil {
			return Drawing{}, err
		}
		if vectors, _ := schemas.ValuesOrZero[[]float64](top.Columns()[0]); len(vectors) > 0 {
			length = len(vectors[0])
		}
	}
	scattered := length == 2 || length == 3
	if q.Limit < 0 && vector != "" && !scattered {
		q.Limit = usualLines
	} else if q.Limit < 0 {
		q.Limit = usualPoints
	}
	q.Limit, q.Columns = min(q.Limit, mostCells/max(length, 20)), xslices.Unique(slices.Concat(axes, shape.Names()))
	table, err := query.Collect(reader, q)
	if err != nil {
		return Drawing{}, err
	}
	if table.Len() == 0 {
		return Drawing{}, errors.New("there are no rows to draw")
	}
	if q.RunColumns != nil && query.IsMetrics(shape) {
		table = table.Without(q.RunColumns[1:]...) // which follow from the run
	}
	c := chart{Table: table, named: named, axes: axes, Plot: draw.Plot{Page: page(title, table.Len(), reader.Len(), "rows")}}
	if vector == "" && query.IsMetrics(shape) {
		return c.metrics()
	}
	if vector == "" {
		return c.numbers(shape)
	}
	column, _ := table.Column(vector) // it was chosen from the table
	vectors, err := schemas.ValuesOrZero[[]float64](column)
	if err != nil {
		return Drawing{}, err
	}
	if scattered {
		return c.embedding(vector, vectors)
	}
	return c.heatmap(vector, vectors)
}

func page(title string, shown, all int, noun string) draw.Page {
	if shown < all {
		return draw.Page{Title: title, Note: fmt.Sprintf("The first %d of %d %s.", shown, all, noun)}
	}
	return draw.Page{Title: title}
}

// labelsOf joins columns into one text a row.
func labelsOf(table *schemas.Table, names ...string) (labels draw.Labels) {
	if len(names) == 0 {
		return labels
	}
	table, _ = table.Select(names...) // callers take the names from the table
	labels.Name = strings.Join(names, ", ")
	for row := range table.Len() {
		texts := xslices.Map(table.Columns(), func(column schemas.Column) string { return column.Canonical(row) })
		labels.Values = append(labels.Values, strings.Join(texts, ", "))
	}
	return labels
}

// naming finds the first few label columns that tell rows apart.
func naming(table *schemas.Table) (names []string) {
	const most = 3
	levels := 1
	for _, column := range table.Columns() {
		if query.IsLabel(table, column) && len(names) < most && levels < table.Len() {
			more := append(slices.Clone(names), column.Name)
			n := len(xslices.Unique(labelsOf(table, more...).Values))
			if n > levels {
				names, levels = more, n
			}
		}
	}
	return names
}

func sheet(reader *schemas.Reader, q query.Query, title string) (Drawing, error) {
	if q.Limit < 0 {
		q.Limit = usualTiles
	}
	captions := xslices.Filter(q.Columns, func(name string) bool { return name != "image" && name != "landmarks" })
	marked := len(q.Columns) == 0 || slices.Contains(q.Columns, "landmarks")
	q.Limit, q.Columns = min(q.Limit, mostTiles), nil
	count := q.Len(reader.Len())
	s := draw.Sheet{Page: page(title, count, reader.Len(), "images")}
	var labels []*schemas.Table
	var greys exposure
	for batch, err := range query.Rows(reader, q) {
		if err != nil {
			return Drawing{}, err
		}
		all, err := pictures.Of(batch)
		if err != nil {
			return Drawing{}, err
		}
		landmarks, unmarked := schemas.Decode[schemas.Landmarks](batch)
		for i, p := range all {
			m, mapping, err := p.Preview(draw.TileSide(count))
			if err != nil {
				return Drawing{}, &schemas.RowError{Row: len(s.Tiles), Err: err}
			}
			for y := range m.Height {
				greys.add(pictures.Lines(m)(y), query.White(m), m.Channels())
			}
			tile := draw.NewTile(m.Height, m.Width, pictures.Lines(m), query.White(m), draw.TileSide(count))
			if marked && unmarked == nil {
				tile.Landmarks = mapping.Move(landmarks[i].XY)
			}
			s.Tiles = append(s.Tiles, tile)
		}
		labels = append(labels, batch.Without("image"))
	}
	table, err := schemas.Concat(labels...)
	if err != nil {
		return Drawing{}, err
	}
	if len(captions) == 0 {
		captions = naming(table.Without(query.ImageShape...))
		if where, err := expr.Parse(q.Where); err == nil { // which says what is of interest
			captions = xslices.Unique(append(captions, xslices.Filter(where.Columns(), table.Has)...))
		}
	}
	s.Captions = labelsOf(table, captions...).Values
	if len(captions) > 0 {
		s.Note += " Under each: " + strings.Join(captions, ", ") + "."
	}
	s.Shading.Range = greys.brightened()
	if s.Shading.Range != nil {
		s.Note += fmt.Sprintf(" Brightened: white is %g and above.", s.Shading.Range[1])
	}
	s.Note = strings.TrimSpace(s.Note)
	return drawn(s, "a contact sheet of %s", terminal.Count(count, "image"))
}

// DrawFiles makes a contact sheet of image files.
func DrawFiles(files []artifact.File, limit int, title string) (Drawing, error) {
	files = xslices.Filter(files, func(f artifact.File) bool { return slices.Contains(raster.Extensions, f.Ext()) })
	if len(files) == 0 {
		return Drawing{}, errors.New("it holds no table, and no image file")
	}
	if limit < 0 {
		limit = usualTiles
	}
	count := min(limit, mostTiles, len(files))
	s := draw.Sheet{Page: page(title, count, len(files), "images")}
	for _, file := range files[:count] {
		content, err := os.ReadFile(file.Path)
		if err != nil {
			return Drawing{}, err
		}
		m, _, err := pictures.OfFile(encoded.File{Bytes: content}).Preview(draw.TileSide(count))
		if err != nil {
			return Drawing{}, fmt.Errorf("%s: %w", file.Place(), err)
		}
		s.Tiles = append(s.Tiles, draw.NewTile(m.Height, m.Width, pictures.Lines(m), query.White(m), draw.TileSide(count)))
		s.Captions = append(s.Captions, file.Place())
	}
	return drawn(s, "a contact sheet of %s", terminal.Count(count, "file"))
}
