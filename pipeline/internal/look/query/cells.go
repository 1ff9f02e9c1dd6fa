package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// Cells reads one column of a batch, whatever its type.
type Cells struct {
	schemas.Column
	// At most one of these is set. A null reads as the zero value.
	Scalars []float64
	Vectors [][]float64
	Images  []pictures.Picture
}

// CellsOf decodes a column of a batch.
func CellsOf(batch *schemas.Table, column schemas.Column) Cells {
	c := Cells{Column: column}
	switch { // what cannot be read as numbers is left as text
	case encoded.IsStruct(column.Array.DataType()):
		c.Images = pictures.OfFiles(column)
	case column.Name == "image" && pictures.Has(batch):
		c.Images, _ = pictures.Of(batch)
	case IsNumber(column):
		c.Scalars, _ = schemas.ValuesOrZero[float64](column)
	case isVector(column):
		c.Vectors, _ = schemas.ValuesOrZero[[]float64](column)
	}
	return c
}

// IsNumber reports a column of integers or floats.
func IsNumber(c schemas.Column) bool { return c.Type() != "null" && schemas.Holds[float64](c) }

// IsFloat reports a column of floats.
func IsFloat(c schemas.Column) bool { return strings.HasPrefix(c.Type(), "float") }

func isVector(c schemas.Column) bool { return isList(c) && schemas.Holds[[]float64](c) }
func isList(c schemas.Column) bool   { return strings.HasPrefix(c.Type(), "list<") }
func isBinary(c schemas.Column) bool { return strings.Contains(c.Type(), "binary") && !isList(c) }

// IsBulky reports a column whose cells may be large.
func IsBulky(c schemas.Column) bool { return isList(c) || isBinary(c) }

// IsLabel reports a column that can name a row: not a measurement, nor an image's size.
func IsLabel(t *schemas.Table, c schemas.Column) bool {
	return !IsFloat(c) && !isBinary(c) && !strings.Contains(c.Type(), "<") && (!slices.Contains(ImageShape, c.Name) || !pictures.Has(t))
}

// ImageShape names the columns that say how to read an image's bytes.
var ImageShape = []string{"height", "width", "dtype"}

// Numeric reports a column of numbers, vectors or images.
func (c Cells) Numeric() bool { return c.Scalars != nil || c.Vectors != nil || c.Images != nil }

// Numbers are a cell's number, vector or samples, as Lines of one length.
type Numbers struct {
	Lines, Len int
	Line       func(i int) []float64
}

// All yields them in order.
func (n Numbers) All(yield func(float64) bool) {
	for i := range n.Lines {
		for _, x := range n.Line(i) {
			if !yield(x) {
				return
			}
		}
	}
}

// Numbers gives none for a picture that cannot be read.
func (c Cells) Numbers(row int) Numbers {
	var only []float64
	switch {
	case c.Scalars != nil:
		only = c.Scalars[row : row+1]
	case c.Vectors != nil:
		only = c.Vectors[row]
	case c.Images != nil:
		if m, err := c.Images[row].Image(); err == nil {
			return Numbers{m.Height, m.Height * m.Width * m.Channels(), pictures.Lines(m)}
		}
	}
	return Numbers{1, len(only), func(int) []float64 { return only }}
}

// shortType spells float64 as f64.
func shortType(name string) string {
	return strings.NewReplacer("struct<bytes: binary, path: string>", "file", "uint", "u", "int", "i", "float", "f").Replace(name)
}

// Brief is a cell for a person, with a vector or an image summarised.
func (c Cells) Brief(row int) string {
	const mostSpelled = 3
	switch {
	case c.IsNull(row):
		return ""
	case c.Vectors != nil && len(c.Vectors[row]) <= mostSpelled:
		entries := xslices.Map(c.Vectors[row], func(x float64) string { return Significant(x, 4) })
		return "[" + strings.Join(entries, ", ") + "]"
	case c.Vectors != nil || c.Images != nil:
		return c.Shape(row)
	case c.Scalars != nil && IsFloat(c.Column):
		return Number(c.Scalars[row])
	case isBinary(c.Column):
		if data, err := schemas.Values[[]byte](schemas.NewTable(c.Column).Slice(row, row+1), c.Name); err == nil {
			return humanize.Bytes(uint64(len(data[0])))
		}
	}
	if isList(c.Column) {
		return Clip(c.Text(row), 40)
	}
	return Clip(c.Text(row), 200)
}

// Clip cuts a text after some runes, with an ellipsis.
func Clip(text string, most int) string {
	cut := fmt.Sprintf("%.*s", most, text)
	if len(cut) < len(text) {
		return cut + "…"
	}
	return text
}

// Shape is f64[784] for a vector, 256x256 u8 or 256x256 png for an image, and "" for anything else.
func (c Cells) Shape(row int) string {
	switch {
	case c.Vectors != nil:
		return fmt.Sprintf("%s[%d]", shortType(strings.TrimSuffix(strings.TrimPrefix(c.Type(), "list<"), ">")), len(c.Vectors[row]))
	case c.Images != nil:
		return shapeOf(c.Images[row])
	}
	return ""
}

func shapeOf(p pictures.Picture) string {
	switch {
	case p.Fault != nil && p.File.Bytes == nil:
		return Clip(p.File.Path, 200)
	case p.Fault != nil:
		return humanize.Bytes(uint64(len(p.File.Bytes)))
	case p.Samples == nil:
		return fmt.Sprintf("%dx%d %s", p.Height, p.Width, p.Header.Format)
	case p.Samples.Channels == 3:
		return fmt.Sprintf("%dx%dx3 %s", p.Height, p.Width, shortType(raster.Dtypes[p.Samples.Depth]))
	}
	return fmt.Sprintf("%dx%d %s", p.Height, p.Width, shortType(raster.Dtypes[p.Samples.Depth]))
}

// VectorColumn is features, or else the first column of vectors, or "".
func VectorColumn(shape *schemas.Table) (name string) {
	for _, column := range shape.Columns() {
		if isVector(column) && (name == "" || column.Name == "features") {
			name = column.Name
		}
	}
	return name
}

// White is the largest value of an image's samples, or 0 for samples that are not whole numbers.
func White(m schemas.Image) float64 {
	return map[string]float64{"uint8": 0xff, "uint16": 0xffff}[m.Dtype]
}

// Place says where in a cell the kth of its n numbers is.
func (c Cells) Place(row, k, n int) string {
	switch {
	case c.Vectors != nil:
		return fmt.Sprintf(" [%d]", k)
	case c.Images != nil:
		p := c.Images[row]
		pixel := k / (n / (p.Height * p.Width))
		return fmt.Sprintf(" (x %d, y %d)", pixel%p.Width, pixel/p.Width)
	}
	return ""
}
