package query

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/schemas"
)

// An entry is one row of a NumPy array.
type entry struct {
	dtype string
	shape []int
	bytes []byte
}

// exportArray writes the images, or else the features, or else the numbers side by side.
func exportArray(ctx context.Context, reader *schemas.Reader, q Query, to string) (string, error) {
	names, err := arrayColumns(reader.Shape(), q.Columns)
	if err != nil {
		return "", project.Usage(err)
	}
	model, row := entry{dtype: "float64"}, 0
	err = Save(to, func(w io.Writer) error {
		for batch, err := range Until(ctx, decodable(pickedWhole(reader, q, names))) {
			if err != nil {
				return err
			}
			entries, err := entriesOf(batch, names)
			if err != nil {
				return err
			}
			for _, e := range entries {
				if row == 0 {
					model = e
					e.bytes = append(npyHeader(e, q.Len(reader.Len())), e.bytes...)
				}
				row++
				if e.dtype != model.dtype || !slices.Equal(e.shape, model.shape) {
					return fmt.Errorf("row %d is %s %v and the first is %s %v, but an array has one shape; export to .parquet instead",
						row, e.dtype, e.shape, model.dtype, model.shape)
				}
				if _, err := w.Write(e.bytes); err != nil {
					return err
				}
			}
		}
		if row > 0 {
			return nil
		}
		_, err := w.Write(npyHeader(model, 0))
		return err
	})
	return fmt.Sprintf("%s as %s %s", strings.Join(names, ", "), model.dtype, tuple(row, model.shape)), err
}

func arrayColumns(shape *schemas.Table, asked []string) (names []string, err error) {
	switch {
	case len(asked) == 0 && pictures.AreFiles(shape) && VectorColumn(shape) == "features":
		return []string{"features"}, nil
	case pictures.Has(shape) && (len(asked) == 0 || slices.Equal(asked, []string{"image"})):
		return []string{"image"}, nil
	case len(asked) == 0 && VectorColumn(shape) != "":
		return []string{VectorColumn(shape)}, nil
	case len(asked) > 0:
		shape, err = shape.Select(asked...)
		if err != nil {
			return nil, err
		}
	}
	for _, column := range shape.Columns() {
		if IsNumber(column) || isVector(column) {
			names = append(names, column.Name)
		} else if len(asked) > 0 {
			return nil, fmt.Errorf("the column %q is %s, and an array holds numbers", column.Name, column.Type())
		}
	}
	if len(names) == 0 {
		return nil, errors.New("it has no images, vectors or numbers to make an array of")
	}
	return names, nil
}

// entriesOf gives int64 if every column holds whole numbers, and otherwise float64, with NaN for a null.
func entriesOf(batch *schemas.Table, names []string) ([]entry, error) {
	if names[0] == "image" && pictures.Has(batch) {
		images, err := schemas.Decode[schemas.Image](batch)
		return xslices.Map(images, func(m schemas.Image) entry {
			return entry{m.Dtype, []int{m.Height, m.Width, 3}[:2+m.Channels()/3], m.Bytes}
		}), err
	}
	entries := make([]entry, batch.Len())
	picked, _ := batch.Select(names...) // they were chosen from its shape
	whole := !slices.ContainsFunc(picked.Columns(), func(c schemas.Column) bool { return !schemas.Holds[int](c) })
	for _, column := range picked.Columns() {
		if whole {
			values, err := schemas.Values[int](picked, column.Name)
			if err != nil {
				return nil, fmt.Errorf("%w, which an array of whole numbers cannot show", err)
			}
			for i, x := range values {
				entries[i].dtype, entries[i].bytes = "int64", binary.LittleEndian.AppendUint64(entries[i].bytes, uint64(x))
			}
			continue
		}
		c := CellsOf(picked, column)
		if !c.Numeric() && len(entries) > 0 {
			return nil, fmt.Errorf("the column %q does not fit float64", column.Name)
		}
		for i := range entries {
			entries[i].dtype = "float64"
			for x := range c.Numbers(i).All {
				if c.IsNull(i) {
					x = math.NaN()
				}
				entries[i].bytes = binary.LittleEndian.AppendUint64(entries[i].bytes, math.Float64bits(x))
			}
		}
	}
	if len(names) > 1 || isVector(picked.Columns()[0]) {
		for i := range entries {
			entries[i].shape = []int{len(entries[i].bytes) / 8}
		}
	}
	return entries, nil
}

func tuple(rows int, shape []int) string {
	text := strconv.Itoa(rows)
	for _, n := range shape {
		text += ", " + strconv.Itoa(n)
	}
	if len(shape) == 0 {
		text += ","
	}
	return "(" + text + ")"
}

// npyHeader is that of version 1.0 of NumPy's format, padded so that the data start at a multiple of 64 bytes.
func npyHeader(e entry, rows int) []byte {
	const magic = "\x93NUMPY\x01\x00"
	descr := map[string]string{"uint8": "|u1", "uint16": "<u2", "int64": "<i8", "float32": "<f4", "float64": "<f8"}[e.dtype]
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", descr, tuple(rows, e.shape))
	text += strings.Repeat(" ", 63-(len(magic)+2+len(text))%64) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}
