package inspect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/schemas"
)

// cells reads one column of a batch, whatever its type.
type cells struct {
	schemas.Column
	// At most one of these is set. A null reads as the zero value.
	scalars []float64
	vectors [][]float64
	images  []schemas.Image
}

func cellsOf(batch *schemas.Table, column schemas.Column) cells {
	c := cells{Column: column}
	switch { // what cannot be read as numbers is left as text
	case column.Name == "image" && hasImages(batch):
		c.images, _ = schemas.Decode[schemas.Image](batch)
	case isNumber(column):
		c.scalars, _ = schemas.ValuesOrZero[float64](column)
	case isVector(column):
		c.vectors, _ = schemas.ValuesOrZero[[]float64](column)
	}
	return c
}

func hasImages(t *schemas.Table) bool {
	return schemas.ContractOf[schemas.Image]().Check(t.Slice(0, 0)) == nil
}

func isNumber(c schemas.Column) bool { return c.Type() != "null" && schemas.Holds[float64](c) }
func isVector(c schemas.Column) bool { return isList(c) && schemas.Holds[[]float64](c) }
func isList(c schemas.Column) bool   { return strings.HasPrefix(c.Type(), "list<") }
func isFloat(c schemas.Column) bool  { return strings.HasPrefix(c.Type(), "float") }
func isBinary(c schemas.Column) bool { return strings.Contains(c.Type(), "binary") && !isList(c) }

// isLabel reports a column that can name a row: not a measurement, nor an image's size.
func isLabel(t *schemas.Table, c schemas.Column) bool {
	return !isFloat(c) && !isBinary(c) && !strings.Contains(c.Type(), "<") && (!slices.Contains(imageShape, c.Name) || !hasImages(t))
}

var imageShape = []string{"height", "width", "dtype"}

func (c cells) numeric() bool { return c.scalars != nil || c.vectors != nil || c.images != nil }

// numbers gives a cell's number, vector or samples.
func (c cells) numbers(row int) []float64 {
	switch {
	case c.scalars != nil:
		return c.scalars[row : row+1]
	case c.vectors != nil:
		return c.vectors[row]
	case c.images != nil:
		return c.images[row].Samples()
	}
	return nil
}

// ShortType spells float64 as f64.
func ShortType(name string) string {
	return strings.NewReplacer("uint", "u", "int", "i", "float", "f").Replace(name)
}

// brief is a cell for a person, with a vector or an image summarised.
func (c cells) brief(row int) string {
	const mostSpelled = 3
	switch {
	case c.IsNull(row):
		return ""
	case c.vectors != nil && len(c.vectors[row]) <= mostSpelled:
		entries := make([]string, len(c.vectors[row]))
		for i, x := range c.vectors[row] {
			entries[i] = significant(x, 4)
		}
		return "[" + strings.Join(entries, ", ") + "]"
	case c.vectors != nil || c.images != nil:
		return c.shape(row)
	case c.scalars != nil && isFloat(c.Column):
		return Number(c.scalars[row])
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

// shape is f64[784] for a vector, 256x256 u8 for an image, and "" for anything else.
func (c cells) shape(row int) string {
	switch {
	case c.vectors != nil:
		return fmt.Sprintf("%s[%d]", ShortType(strings.TrimSuffix(strings.TrimPrefix(c.Type(), "list<"), ">")), len(c.vectors[row]))
	case c.images != nil && c.images[row].Channels() == 3:
		return fmt.Sprintf("%dx%dx3 %s", c.images[row].Height, c.images[row].Width, ShortType(c.images[row].Dtype))
	case c.images != nil:
		return fmt.Sprintf("%dx%d %s", c.images[row].Height, c.images[row].Width, ShortType(c.images[row].Dtype))
	}
	return ""
}

// Number writes six significant digits, or all of a whole number.
func Number(x float64) string { return significant(x, 6) }

func significant(x float64, digits int) string {
	if size := math.Abs(x); size < 1e15 && (x == math.Trunc(x) || size >= math.Pow10(digits-1)) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// decimalsFor gives a column three significant digits of its largest value, and up to three
// more where that is needed to show its middle one or, unless they are noisy, to tell them apart.
// It is -1 if no fixed point suits.
func decimalsFor(values []float64, noisy bool) int {
	values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !finite(x) })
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
