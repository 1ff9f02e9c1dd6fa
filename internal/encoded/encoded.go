// Package encoded reads and writes columns of image files: plain bytes, or Hugging Face's struct of bytes and path.
package encoded

import (
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// A File is one cell. Its path is only a name.
type File struct {
	Bytes []byte
	Path  string
}

// Missing reports a cell with no bytes.
func (f File) Missing() error {
	switch {
	case f.Bytes != nil:
		return nil
	case f.Path != "":
		return fmt.Errorf("the image is only a path, %q; save the table with the files' bytes, or read them with image.import", f.Path)
	}
	return errors.New(`column "image" is empty`)
}

// IsStruct reports Hugging Face's type.
func IsStruct(t arrow.DataType) bool {
	fields, is := t.(*arrow.StructType)
	if !is || fields.NumFields() != 2 {
		return false
	}
	bytes, hasBytes := fields.FieldByName("bytes")
	_, hasPath := fields.FieldByName("path")
	return hasBytes && hasPath && (isBinary(bytes.Type) || bytes.Type.ID() == arrow.NULL)
}

func isBinary(t arrow.DataType) bool { return t.ID() == arrow.BINARY || t.ID() == arrow.LARGE_BINARY }

// Is reports whether the column image holds files. Plain bytes are samples if the table has a column dtype.
func Is(image arrow.DataType, hasDtype bool) bool {
	return IsStruct(image) || isBinary(image) && !hasDtype
}

// Files shares the memory of a column for which [Is] holds.
func Files(values arrow.Array) []File {
	files := make([]File, values.Len())
	contents, paths := values, arrow.Array(nil)
	if cells, is := values.(*array.Struct); is {
		at, _ := cells.DataType().(*arrow.StructType).FieldIdx("bytes")
		contents, paths = cells.Field(at), cells.Field(1-at)
	}
	for i := range files {
		if values.IsNull(i) {
			continue
		}
		if bytes, is := contents.(interface{ Value(int) []byte }); is && contents.IsValid(i) {
			files[i].Bytes = bytes.Value(i)
		}
		if texts, is := paths.(interface{ Value(int) string }); is && paths.IsValid(i) {
			files[i].Path = texts.Value(i)
		}
	}
	return files
}

// Array makes the struct. Hugging Face takes it for images only with these fields, nullable and in this order.
func Array(files []File) arrow.Array {
	cells := array.NewStructBuilder(memory.NewGoAllocator(), arrow.StructOf(
		arrow.Field{Name: "bytes", Type: arrow.BinaryTypes.Binary, Nullable: true},
		arrow.Field{Name: "path", Type: arrow.BinaryTypes.String, Nullable: true}))
	contents, paths := cells.FieldBuilder(0).(*array.BinaryBuilder), cells.FieldBuilder(1).(*array.StringBuilder)
	total := 0
	for _, f := range files {
		total += len(f.Bytes)
	}
	contents.ReserveData(total)
	for _, f := range files {
		cells.Append(true)
		contents.Append(f.Bytes)
		if f.Path == "" {
			paths.AppendNull()
		} else {
			paths.Append(f.Path)
		}
	}
	return cells.NewArray()
}
