package figure

import (
	"context"
	"fmt"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var sheetKind = stage.Define[sheet]("figure.sheet", "Draws images side by side, as a contact sheet. A pixel that is NaN is left blank.")

type sheet struct {
	Images    stage.In[schemas.Image] `port:"images" doc:"Grey or colour images, of any sizes."`
	Label     []string                `param:"label" default:"[]" doc:"Columns to write under each image."`
	Row       []string                `param:"row" default:"[]" doc:"Columns whose values each get a row of the sheet."`
	Column    []string                `param:"column" default:"[]" doc:"Columns whose values each get a column of the sheet."`
	Wrap      *int                    `param:"wrap" min:"1" doc:"How many images stand in a row, if there is neither row nor column."`
	Landmarks bool                    `param:"landmarks" default:"false" doc:"Draw the column landmarks on the images."`
	Limit     int                     `param:"limit" default:"400" min:"1" max:"10000" doc:"Draw only so many images, the first, and say so at the foot."`
	Scale     string                  `param:"scale" default:"auto" oneof:"auto shared each" doc:"Spread the values of all the images over the palette, or of each alone. With auto, uint8 and uint16 images are shown as they are and others share a scale."`
	shading
	page
	Format string `param:"format" default:"png" oneof:"svg png" doc:"The type of file."`
}

func (s *sheet) Check() error { return checkRange("range", s.Range, false) }

var whites = map[string]float64{"uint8": 0xff, "uint16": 0xffff}

func (s *sheet) Run(ctx context.Context, job *stage.Job) error {
	reader, err := s.Images.Open()
	if err != nil {
		return err
	}
	count := min(reader.Len(), s.Limit)
	const usualWidth, usualDPI = 180, 200
	side := int(float64(draw.TileSide(count)) * min(max(or(s.Width, usualWidth)/usualWidth*float64(s.DPI)/usualDPI, 1), 4))
	if err := job.Need(24*float64(count*side*side), fmt.Sprintf("a sheet of %d images", count)); err != nil {
		return err
	}
	figure := draw.Sheet{
		Page: draw.Page{Title: s.Title, Width: or(s.Width, 0)}, Tiles: make([]draw.Tile, count),
		Wrap: or(s.Wrap, 0), Shading: s.shading.shading("", false), Scale: s.Scale,
	}
	if count < reader.Len() {
		figure.Note = fmt.Sprintf("The first %d of %d images.", count, reader.Len())
	}
	var labels []*schemas.Table
	mappings := make([]raster.Mapping, count)
	for batch, err := range s.Images.Raw(ctx) {
		if err != nil {
			return err
		}
		tiles := figure.Tiles[batch.First:min(batch.First+len(batch.Rows), count)]
		all, err := pictures.Of(batch.Others)
		if err == nil {
			err = job.Parallel(ctx, len(tiles), func(i int) error {
				m, mapping, err := all[i].Preview(side)
				if err != nil {
					return &schemas.RowError{Row: i, Err: err}
				}
				tiles[i], mappings[batch.First+i] = draw.NewTile(m.Height, m.Width, pictures.Lines(m), whites[m.Dtype], side), mapping
				return nil
			})
		}
		if err != nil {
			return fmt.Errorf("input images: %w", batch.Locate(err))
		}
		labels = append(labels, batch.Others.Without("image").Slice(0, len(tiles)))
		job.Progress(batch.First+len(tiles), count)
		if batch.First+len(tiles) == count {
			break
		}
	}
	table, err := schemas.Concat(labels...)
	if err != nil {
		return err
	}
	c := newColumns(table)
	figure.Captions = c.labels(s.Label...).Values
	figure.Row = c.labels(s.Row...)
	figure.Column = c.labels(s.Column...)
	if s.Landmarks {
		for i, xy := range c.vectors("landmarks") {
			figure.Tiles[i].Landmarks = mappings[i].Move(xy)
		}
	}
	return s.save(ctx, job, s.Format, c, figure)
}
