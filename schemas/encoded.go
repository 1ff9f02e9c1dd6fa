package schemas

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
)

// An imageRow is an [Image], or embeds one.
type imageRow interface{ isImage() }

func (Image) isImage() {}

func isImageRow[R any]() bool {
	_, is := any(new(R)).(imageRow)
	return is
}

// withSamples replaces a column image of files by the columns of an [Image]. It leaves any other table as it is.
func (t *Table) withSamples(read func(file []byte) (Image, error)) (*Table, error) {
	column, err := t.Column("image")
	if err != nil || !encoded.Is(column.Array.DataType(), t.Has("dtype")) {
		return t, nil //nolint:nilerr // the caller finds what is missing
	}
	files := encoded.Files(column.Array)
	images, faults := make([]Image, len(files)), make([]error, len(files))
	_ = parallel.Each(runtime.GOMAXPROCS(0), xslices.Indices(len(files)), func(i int) error {
		faults[i] = files[i].Missing()
		if faults[i] == nil {
			images[i], faults[i] = read(files[i].Bytes)
		}
		return nil // so that the first fault is the same on any machine
	})
	for row, fault := range faults {
		if fault != nil && column.Type() == "binary" {
			fault = fmt.Errorf("%w; if it is raw samples, add the columns height, width and dtype", fault)
		}
		if fault != nil {
			return nil, &RowError{row, fault}
		}
	}
	return t.With(Encode(images).columns...), nil
}

func decodeFile(file []byte) (Image, error) {
	m, err := raster.Read(file, raster.Options{})
	return Image{Bytes: m.Bytes, Height: m.Height, Width: m.Width, Dtype: raster.Dtypes[m.Depth]}, err
}

// inspectFile reads only the header, and lets one pixel stand for the picture.
func inspectFile(file []byte) (Image, error) {
	_, err := raster.Inspect(bytes.NewReader(file))
	return NewImage(1, 1, []uint8{0}), err
}

// A feature is how Hugging Face describes a column. Without one, it gives an image as a dictionary.
type feature struct {
	Type  string   `json:"_type"`
	Names []string `json:"names,omitempty"`
}

// SetClasses says, for Hugging Face, that a column of int64 numbers these names. Call it before the first [Writer.Write].
func (w *Writer) SetClasses(column string, names []string) {
	w.features[column] = feature{"ClassLabel", names}
}

// huggingFaceInfo is "" for a table that needs none.
func (w *Writer) huggingFaceInfo() string {
	for _, c := range w.shape.columns {
		if encoded.IsStruct(c.Array.DataType()) && c.Name == "image" {
			w.features[c.Name] = feature{Type: "Image"}
		}
	}
	if len(w.features) == 0 {
		return ""
	}
	features, _ := json.Marshal(w.features) // it holds only text
	return fmt.Sprintf(`{"info":{"features":%s}}`, features)
}
