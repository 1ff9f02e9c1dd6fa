// Package figure holds the kinds that draw tables.
package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// Kinds lists the family.
func Kinds() []stage.Kind {
	return []stage.Kind{sheetKind, linesKind, scatterKind, heatmapKind, histogramKind}
}

// page is what every figure has.
type page struct {
	Figure stage.OutFile `port:"figure" doc:"figure.svg or figure.png."`
	Title  string        `param:"title" default:"" doc:"A line above the figure."`
	Width  *float64      `param:"width" min:"20" max:"2000" doc:"Of the whole figure, in millimetres; text keeps its size. Left out, it fits the content."`
	DPI    int           `param:"dpi" default:"200" min:"30" max:"1200" doc:"Pixels to the inch of a PNG."`
}

type drawer interface{ Draw() (*draw.Picture, error) }

// save draws a figure and writes it, unless reading its columns failed.
func (p *page) save(ctx context.Context, job *stage.Job, format string, c *columns, figure drawer) error {
	if c.err != nil {
		return c.err
	}
	picture, err := figure.Draw()
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		return err
	}
	if picture.Unshown > 0 {
		job.Logf("%d values are not shown: they are missing, infinite or off their axes", picture.Unshown)
	}
	path, err := p.Figure.Path("figure." + format)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if format == "png" {
		return errors.Join(picture.WritePNG(file, p.DPI), file.Close())
	}
	return errors.Join(picture.WriteSVG(file), file.Close())
}

// plot is what the figures with axes have.
type plot struct {
	Table  stage.In[schemas.Any] `port:"table" doc:"The rows to draw. Missing and infinite values are left out."`
	Panel  []string              `param:"panel" default:"[]" doc:"Columns whose values each get a panel."`
	Wrap   *int                  `param:"wrap" min:"1" doc:"How many of those panels stand in a row."`
	Row    []string              `param:"row" default:"[]" doc:"Columns whose values each get a row of panels."`
	Column []string              `param:"column" default:"[]" doc:"Columns whose values each get a column of panels."`
	XLabel *string               `param:"x_label" doc:"Left out, the name of the column."`
	YLabel *string               `param:"y_label" doc:"Left out, the name of the column."`
	page
	Height *float64 `param:"height" min:"20" max:"2000" doc:"Of the whole figure, in millimetres."`
	Format string   `param:"format" default:"svg" oneof:"svg png" doc:"The type of file."`
}

func (p *plot) check() error {
	if len(p.Panel) > 0 && len(p.Row)+len(p.Column) > 0 {
		return errors.New("give panel, or row and column, but not both")
	}
	return nil
}

func (p *plot) frame(c *columns, x, y draw.Axis) draw.Plot {
	x.Label, y.Label = or(p.XLabel, x.Label), or(p.YLabel, y.Label)
	return draw.Plot{
		Page:   draw.Page{Title: p.Title, Width: or(p.Width, 0), Height: or(p.Height, 0)},
		Panels: draw.Panels{Panel: c.labels(p.Panel...), Row: c.labels(p.Row...), Column: c.labels(p.Column...), Wrap: or(p.Wrap, 0)},
		XAxis:  x, YAxis: y,
	}
}

// scales is what the plots with continuous axes have.
type scales struct {
	XRange []float64 `param:"x_range" default:"[]" doc:"The least and greatest x shown. Left out, it fits the data."`
	YRange []float64 `param:"y_range" default:"[]" doc:"The least and greatest y shown."`
	LogX   bool      `param:"log_x" default:"false" doc:"Make x logarithmic, leaving out values that are not above 0."`
	LogY   bool      `param:"log_y" default:"false" doc:"Make y logarithmic."`
	Share  string    `param:"share" default:"both" oneof:"both x y none" doc:"The axes on which all panels have the same range."`
}

func (s *scales) check() error {
	return cmp.Or(checkRange("x_range", s.XRange, s.LogX), checkRange("y_range", s.YRange, s.LogY))
}

func checkRange(name string, ends []float64, log bool) error {
	switch {
	case len(ends) == 0:
		return nil
	case len(ends) != 2 || ends[0] >= ends[1]:
		return fmt.Errorf("%s is two numbers, the lesser first, as in [0, 1]", name)
	case log && ends[0] <= 0:
		return fmt.Errorf("%s must start above 0, since its scale is logarithmic", name)
	}
	return nil
}

func (s *scales) apply(c *columns, p draw.Plot) draw.Plot {
	p.XAxis.Log = s.LogX
	p.XAxis.Range = s.XRange
	p.FreeX = s.Share == "y" || s.Share == "none"
	p.YAxis.Log = s.LogY
	p.YAxis.Range = s.YRange
	p.FreeY = s.Share == "x" || s.Share == "none"
	for _, axis := range []draw.Axis{p.XAxis, p.YAxis} {
		if len(axis.Names) > 0 && (axis.Log || len(axis.Range) > 0) {
			c.fail(fmt.Errorf("%s is not numbers, so its axis can have neither a range nor a logarithmic scale", axis.Label))
		}
	}
	return p
}

// shading is what the figures that turn numbers into colours have.
type shading struct {
	Signed  bool      `param:"signed" default:"false" doc:"Put 0 in the middle of the palette."`
	Palette *string   `param:"palette" oneof:"grey viridis blue_red" doc:"Left out, grey for images; for a heat map viridis, or blue_red if signed."`
	Range   []float64 `param:"range" default:"[]" doc:"The values at the two ends of the palette. Left out, it fits the data."`
}

func (s *shading) shading(label string, log bool) draw.Shading {
	return draw.Shading{Axis: draw.Axis{Label: label, Range: s.Range, Log: log}, Palette: or(s.Palette, ""), Signed: s.Signed}
}

func or[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
