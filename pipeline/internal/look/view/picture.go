// Package view draws tables and graphs of stages: as pictures, charts and diagrams, and as cells for a terminal.
package view

import (
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for folders of pictures
	"os"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/lists"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

// How many rows are drawn, unless a limit is given.
const (
	usualTiles  = 144
	usualLines  = 500
	usualPoints = 20_000
	// MostTiles bounds a contact sheet.
	MostTiles = 2500
	mostCells = 20_000_000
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
	shape := reader.Shape()
	axes := shape.Names()[:swept]
	if len(q.Columns) > 0 {
		var err error
		if shape, err = shape.Select(q.Columns...); err != nil {
			return Drawing{}, err
		}
	}
	vector := query.VectorColumn(shape)
	if query.HasImages(reader.Shape()) && (len(q.Columns) == 0 || vector == "" || shape.Has("image")) {
		return sheet(reader, q, title)
	}
	length, named := 0, len(q.Columns) > 0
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
	q.Limit, q.Columns = min(q.Limit, mostCells/max(length, 20)), lists.Unique(slices.Concat(axes, shape.Names()))
	table, err := query.Collect(reader, q)
	if err != nil {
		return Drawing{}, err
	} else if table.Len() == 0 {
		return Drawing{}, errors.New("there are no rows to draw")
	}
	c := chart{Table: table, named: named, axes: axes, Plot: draw.Plot{Page: page(title, table.Len(), reader.Len(), "rows")}}
	switch {
	case scattered:
		return c.embedding(vector)
	case vector != "":
		return c.heatmap(vector)
	case query.IsMetrics(shape):
		return c.metrics()
	}
	return c.numbers(shape)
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
		texts := make([]string, len(names))
		for i, column := range table.Columns() {
			texts[i] = column.Canonical(row)
		}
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
			if n := len(lists.Unique(labelsOf(table, append(slices.Clone(names), column.Name)...).Values)); n > levels {
				names, levels = append(names, column.Name), n
			}
		}
	}
	return names
}

func sheet(reader *schemas.Reader, q query.Query, title string) (Drawing, error) {
	if q.Limit < 0 {
		q.Limit = usualTiles
	}
	captions := slices.DeleteFunc(slices.Clone(q.Columns), func(name string) bool { return name == "image" || name == "landmarks" })
	marked := len(q.Columns) == 0 || slices.Contains(q.Columns, "landmarks")
	q.Limit, q.Columns = min(q.Limit, MostTiles), nil
	count := q.Len(reader)
	s := draw.Sheet{Page: page(title, count, reader.Len(), "images")}
	var labels []*schemas.Table
	var greys exposure
	for batch, err := range query.Rows(reader, q) {
		if err != nil {
			return Drawing{}, err
		}
		images, err := schemas.Decode[schemas.Image](batch)
		if err != nil {
			return Drawing{}, err
		}
		landmarks, unmarked := schemas.Decode[schemas.Landmarks](batch)
		for i, m := range images {
			samples := m.Samples()
			greys.add(samples, query.White(m), m.Channels())
			tile := draw.NewTile(m.Height, m.Width, samples, query.White(m), draw.TileSide(count))
			if marked && unmarked == nil {
				tile.Landmarks = landmarks[i].XY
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
	}
	if s.Captions = labelsOf(table, captions...).Values; len(captions) > 0 {
		s.Note = strings.TrimSpace(s.Note + " Under each: " + strings.Join(captions, ", ") + ".")
	}
	if s.Shading.Range = greys.brightened(); s.Shading.Range != nil {
		s.Note = strings.TrimSpace(fmt.Sprintf("%s Brightened: white is %g and above.", s.Note, s.Shading.Range[1]))
	}
	return drawn(s, "a contact sheet of %s", terminal.Count(count, "image"))
}

// DrawFiles makes a contact sheet of PNG and JPEG files.
func DrawFiles(files []artifact.File, limit int, title string) (Drawing, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(f artifact.File) bool { return !slices.Contains([]string{".png", ".jpg", ".jpeg"}, f.Ext()) })
	if len(files) == 0 {
		return Drawing{}, errors.New("it holds no table, and no PNG or JPEG file")
	} else if limit < 0 {
		limit = usualTiles
	}
	count := min(limit, MostTiles, len(files))
	s := draw.Sheet{Page: page(title, count, len(files), "images")}
	for _, file := range files[:count] {
		pixels, err := DecodeImage(file.Path)
		if err != nil {
			return Drawing{}, fmt.Errorf("%s: %w", file.Place(), err)
		}
		at := pixels.Bounds()
		samples := make([]float64, 0, 3*at.Dx()*at.Dy())
		for y := at.Min.Y; y < at.Max.Y; y++ {
			for x := at.Min.X; x < at.Max.X; x++ {
				r, g, b, a := pixels.At(x, y).RGBA() // laid on white
				samples = append(samples, float64(r+0xffff-a), float64(g+0xffff-a), float64(b+0xffff-a))
			}
		}
		s.Tiles, s.Captions = append(s.Tiles, draw.NewTile(at.Dy(), at.Dx(), samples, 0xffff, draw.TileSide(count))), append(s.Captions, file.Place())
	}
	return drawn(s, "a contact sheet of %s", terminal.Count(count, "file"))
}

// DecodeImage reads a PNG or JPEG file of up to 64 million pixels.
func DecodeImage(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, _, err := image.DecodeConfig(file)
	if pixels := float64(size.Width) * float64(size.Height); err == nil && (pixels > 64e6 || pixels == 0) {
		err = fmt.Errorf("it has %d by %d pixels, and the limit is 64 million", size.Width, size.Height)
	} else if err == nil {
		_, err = file.Seek(0, 0)
	}
	if err != nil {
		return nil, err
	}
	pixels, _, err := image.Decode(file)
	return pixels, err
}
