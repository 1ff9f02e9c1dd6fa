// Package pictures reads a table's images one at a time, whether they are samples or encoded files.
package pictures

import (
	"bytes"
	"iter"
	"slices"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// A Picture is a row's image, not yet decoded.
type Picture struct {
	// Height and Width are those of the upright picture.
	Height, Width int
	// Samples is set unless it is a file.
	Samples *raster.Image
	File    encoded.File
	Header  raster.Header
	// Fault is why a file's header cannot be read.
	Fault error
}

// Has reports whether a table meets the contract "images".
func Has(t *schemas.Table) bool {
	return schemas.ContractOf[schemas.Image]().Check(t.Slice(0, 0)) == nil
}

// AreFiles reports whether a table's images are encoded.
func AreFiles(t *schemas.Table) bool {
	column, err := t.Column("image")
	return err == nil && encoded.Is(column.Array.DataType(), t.Has("dtype"))
}

// Of lists a table's pictures.
func Of(t *schemas.Table) ([]Picture, error) {
	if AreFiles(t) {
		column, _ := t.Column("image")
		return OfFiles(column), nil
	}
	images, err := schemas.Decode[schemas.Image](t)
	return xslices.Map(images, func(m schemas.Image) Picture {
		depth := slices.Index(raster.Dtypes[:], m.Dtype)
		samples := raster.Image{Bytes: m.Bytes, Height: m.Height, Width: m.Width, Channels: m.Channels(), Depth: depth}
		return Picture{Height: m.Height, Width: m.Width, Samples: &samples}
	}), err
}

// OfFiles lists those in a column of files.
func OfFiles(column schemas.Column) []Picture {
	return xslices.Map(encoded.Files(column.Array), OfFile)
}

// OfFile reads a header.
func OfFile(file encoded.File) Picture {
	p := Picture{File: file, Fault: file.Missing()}
	if p.Fault == nil {
		p.Header, p.Fault = raster.Inspect(bytes.NewReader(file.Bytes))
		p.Height, p.Width = p.Header.UprightSize()
	}
	return p
}

// Stored is the samples or the file.
func (p Picture) Stored() []byte {
	if p.Samples != nil {
		return p.Samples.Bytes
	}
	return p.File.Bytes
}

// Read decodes a file, and adjusts it or the samples.
func (p Picture) Read(o raster.Options) (raster.Picture, error) {
	switch {
	case p.Fault != nil:
		return raster.Picture{}, p.Fault
	case p.Samples != nil:
		return raster.Picture{Image: p.Samples.Adjust(o), Mapping: o.Frame.MappingOf(p.Height, p.Width)}, nil
	}
	return raster.Read(p.File.Bytes, o)
}

// Image decodes it as it is.
func (p Picture) Image() (schemas.Image, error) {
	m, err := p.Read(raster.Options{})
	return Row(m.Image), err
}

// Within is how to read it for drawing within a square. A file is laid on white, and decoded no larger than that needs.
func (p Picture) Within(side int) raster.Options {
	o := raster.Options{Background: &raster.Colour{0xff, 0xff, 0xff}}
	if longer := max(p.Height, p.Width); p.Samples == nil && longer > side {
		o.Frame = raster.Frame{Height: max(1, p.Height*side/longer), Width: max(1, p.Width*side/longer), Fit: "stretch", Filter: "bilinear"}
		o.Draft = true
	}
	return o
}

// Preview reads it so.
func (p Picture) Preview(side int) (schemas.Image, raster.Mapping, error) {
	m, err := p.Read(p.Within(side))
	return Row(m.Image), m.Mapping, err
}

// Row gives samples their place in a table.
func Row(m raster.Image) schemas.Image {
	return schemas.Image{Bytes: m.Bytes, Height: m.Height, Width: m.Width, Dtype: raster.Dtypes[m.Depth]}
}

// Lines gives the samples of one row of pixels at a time. All at once, those of a photograph would take 288 MB.
func Lines(m schemas.Image) func(y int) []float64 {
	return func(y int) []float64 {
		size := len(m.Bytes) / m.Height
		return schemas.Image{Bytes: m.Bytes[y*size:][:size], Dtype: m.Dtype}.Samples()
	}
}

// WithFiles puts files in place of a table's images. Its columns height and width stay.
func WithFiles(t *schemas.Table, files []encoded.File) *schemas.Table {
	return t.Without("dtype").With(schemas.Column{Name: "image", Array: encoded.Array(files)})
}

// Runs cuts n pictures into runs that are enough to occupy several cores, in bounded memory. There is at least one, which may be empty.
func Runs(n int, pixels func(i int) int) iter.Seq2[int, int] {
	const enoughPixels, mostPixels, enoughForCores = 1 << 21, 1 << 25, 16
	return func(yield func(from, to int) bool) {
		from, held := 0, 0
		for i := range n {
			held += pixels(i)
			if i > from && held > mostPixels || i-from >= enoughForCores && held > enoughPixels {
				if !yield(from, i) {
					return
				}
				from, held = i, pixels(i)
			}
		}
		yield(from, n)
	}
}

// Pieces cuts a batch so that each piece can be decoded at once.
func Pieces(t *schemas.Table) (pieces []*schemas.Table) {
	if !AreFiles(t) {
		return []*schemas.Table{t}
	}
	all, _ := Of(t) // files fail one by one
	for from, to := range Runs(len(all), func(i int) int { return all[i].Height * all[i].Width }) {
		pieces = append(pieces, t.Slice(from, to))
	}
	return pieces
}
