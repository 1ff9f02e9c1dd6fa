package query

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/schemas"
)

// Cells reads one column of a batch, whatever its type.
type Cells struct {
	schemas.Column
	// At most one of these is set. A null reads as the zero value.
	Scalars []float64
	Vectors [][]float64
	Images  []schemas.Image
}

func CellsOf(batch *schemas.Table, column schemas.Column) Cells {
	c := Cells{Column: column}
	switch { // what cannot be read as numbers is left as text
	case column.Name == "image" && HasImages(batch):
		c.Images, _ = schemas.Decode[schemas.Image](batch)
	case IsNumber(column):
		c.Scalars, _ = schemas.ValuesOrZero[float64](column)
	case IsVector(column):
		c.Vectors, _ = schemas.ValuesOrZero[[]float64](column)
	}
	return c
}

func HasImages(t *schemas.Table) bool {
	return schemas.ContractOf[schemas.Image]().Check(t.Slice(0, 0)) == nil
}

func IsNumber(c schemas.Column) bool { return c.Type() != "null" && schemas.Holds[float64](c) }
func IsVector(c schemas.Column) bool { return isList(c) && schemas.Holds[[]float64](c) }
func isList(c schemas.Column) bool   { return strings.HasPrefix(c.Type(), "list<") }
func IsFloat(c schemas.Column) bool  { return strings.HasPrefix(c.Type(), "float") }
func isBinary(c schemas.Column) bool { return strings.Contains(c.Type(), "binary") && !isList(c) }

// IsLabel reports a column that can name a row: not a measurement, nor an image's size.
func IsLabel(t *schemas.Table, c schemas.Column) bool {
	return !IsFloat(c) && !isBinary(c) && !strings.Contains(c.Type(), "<") && (!slices.Contains(ImageShape, c.Name) || !HasImages(t))
}

var ImageShape = []string{"height", "width", "dtype"}

// Numeric reports a column of numbers, vectors or images.
func (c Cells) Numeric() bool { return c.Scalars != nil || c.Vectors != nil || c.Images != nil }

// Numbers gives a cell's number, vector or samples.
func (c Cells) Numbers(row int) []float64 {
	switch {
	case c.Scalars != nil:
		return c.Scalars[row : row+1]
	case c.Vectors != nil:
		return c.Vectors[row]
	case c.Images != nil:
		return c.Images[row].Samples()
	}
	return nil
}

// ShortType spells float64 as f64.
func ShortType(name string) string {
	return strings.NewReplacer("uint", "u", "int", "i", "float", "f").Replace(name)
}

// Brief is a cell for a person, with a vector or an image summarised.
func (c Cells) Brief(row int) string {
	const mostSpelled = 3
	switch {
	case c.IsNull(row):
		return ""
	case c.Vectors != nil && len(c.Vectors[row]) <= mostSpelled:
		entries := make([]string, len(c.Vectors[row]))
		for i, x := range c.Vectors[row] {
			entries[i] = Significant(x, 4)
		}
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
	text, mostRunes := c.Text(row), 200
	if isList(c.Column) {
		mostRunes = 40
	}
	if cut := fmt.Sprintf("%.*s", mostRunes, text); len(cut) < len(text) {
		return cut + "…"
	}
	return text
}

// Shape is f64[784] for a vector, 256x256 u8 for an image, and "" for anything else.
func (c Cells) Shape(row int) string {
	switch {
	case c.Vectors != nil:
		return fmt.Sprintf("%s[%d]", ShortType(strings.TrimSuffix(strings.TrimPrefix(c.Type(), "list<"), ">")), len(c.Vectors[row]))
	case c.Images != nil && c.Images[row].Channels() == 3:
		return fmt.Sprintf("%dx%dx3 %s", c.Images[row].Height, c.Images[row].Width, ShortType(c.Images[row].Dtype))
	case c.Images != nil:
		return fmt.Sprintf("%dx%d %s", c.Images[row].Height, c.Images[row].Width, ShortType(c.Images[row].Dtype))
	}
	return ""
}

// Number writes six Significant digits, or all of a whole number.
func Number(x float64) string { return Significant(x, 6) }

func Significant(x float64, digits int) string {
	if size := math.Abs(x); size < 1e15 && (x == math.Trunc(x) || size >= math.Pow10(digits-1)) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

func Finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// decimalsFor gives a column three Significant digits of its largest value, and up to three
// more where that is needed to show its middle one or, unless they are noisy, to tell them apart.
// It is -1 if no fixed point suits.
func decimalsFor(values []float64, noisy bool) int {
	values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !Finite(x) })
	var sizes []float64
	for _, x := range values {
		if x != 0 {
			sizes = append(sizes, math.Abs(x))
		}
	}
	if slices.Sort(sizes); !slices.ContainsFunc(sizes, func(x float64) bool { return x != math.Trunc(x) || x > 1e15 }) {
		return 0
	}
	magnitude := func(x float64) int { return int(math.Floor(math.Log10(x))) }
	top := magnitude(sizes[len(sizes)-1] * (1 - 1e-9)) // shares that reach 1 read like those that do not
	if top < -4 || top > 8 {
		return -1
	}
	least, wanted := max(2-top, 0), min(2-magnitude(sizes[len(sizes)/2]), max(3, 1-magnitude(sizes[len(sizes)/2])))
	if span := slices.Max(values) - slices.Min(values); span > 0 && !noisy {
		wanted = max(wanted, 1-magnitude(span))
	}
	return min(max(wanted, least), least+3)
}

// fixed never writes zero for what is not.
func fixed(x float64, decimals int) string {
	if decimals < 0 {
		return strconv.FormatFloat(x, 'g', 4, 64)
	} else if x != 0 && math.Abs(x) < math.Pow10(-decimals)/2 {
		return strconv.FormatFloat(x, 'g', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// VectorColumn is features, or else the first column of vectors, or "".
func VectorColumn(shape *schemas.Table) (name string) {
	for _, column := range shape.Columns() {
		if IsVector(column) && (name == "" || column.Name == "features") {
			name = column.Name
		}
	}
	return name
}

// White is 0 for samples that are not whole numbers.
func White(m schemas.Image) float64 {
	return map[string]float64{"uint8": 0xff, "uint16": 0xffff}[m.Dtype]
}

// Place says where in a cell its kth number is.
func (c Cells) Place(row, k int) string {
	switch {
	case c.Vectors != nil:
		return fmt.Sprintf(" [%d]", k)
	case c.Images != nil:
		m := c.Images[row]
		return fmt.Sprintf(" (x %d, y %d)", k/m.Channels()%m.Width, k/m.Channels()/m.Width)
	}
	return ""
}
