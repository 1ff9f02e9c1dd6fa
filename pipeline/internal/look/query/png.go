package query

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

// exportImages numbers the files, since no label is sure to be a safe and distinct name, and lists them in labels.csv.
func exportImages(ctx context.Context, reader *schemas.Reader, q Query, to string) (string, error) {
	kept := xslices.Filter(q.Names(reader.Shape()), func(name string) bool { return name != "image" && !slices.Contains(ImageShape, name) })
	nameColumn := "png"
	for slices.Contains(kept, nameColumn) {
		nameColumn += "_"
	}
	rows, count := Until(ctx, decodable(picked(reader, q, reader.Shape().Names()))), q.Len(reader.Len())
	low, high := math.Inf(1), math.Inf(-1)
	err := SaveFolder(to, func(draft string) error {
		for batch, err := range rows {
			if err != nil {
				return err
			}
			if pictures.AreFiles(batch) { // which hold no floats
				break
			}
			images, err := schemas.Decode[schemas.Image](batch)
			if err != nil {
				return err
			}
			for _, m := range images {
				for y := 0; y < m.Height && White(m) == 0; y++ {
					for _, x := range xslices.Filter(pictures.Lines(m)(y), Finite) {
						low, high = min(low, x), max(high, x)
					}
				}
			}
		}
		done, digits := 0, len(strconv.Itoa(count-1))
		labels := mapBatches(rows, func(batch *schemas.Table) (*schemas.Table, error) {
			images, err := schemas.Decode[schemas.Image](batch)
			if err != nil {
				return nil, err
			}
			names := make([]string, len(images))
			for i, m := range images {
				names[i] = fmt.Sprintf("%0*d.png", digits, done)
				done++
				encode := func(w io.Writer) error { return png.Encode(w, pixelsOf(m, low, high)) }
				if err := create(filepath.Join(draft, names[i]), 0o666, encode); err != nil {
					return nil, err
				}
			}
			batch, _ = batch.Select(kept...) // the query was checked
			return schemas.NewTable(schemas.NewColumn(nameColumn, names)).With(batch.Columns()...), nil
		})
		return create(filepath.Join(draft, "labels.csv"), 0o666, func(w io.Writer) error { return schemas.WriteCSV(w, labels) })
	})
	what := terminal.Count(count, "PNG") + " and labels.csv"
	if low <= high {
		what += fmt.Sprintf(", with %s as black and %s as white", Number(low), Number(high))
	}
	return what, err
}

// pixelsOf keeps whole samples as they are, and spreads others from low to high over 16 bits.
func pixelsOf(m schemas.Image, low, high float64) image.Image {
	area, channels, deep := image.Rect(0, 0, m.Width, m.Height), m.Channels(), m.Dtype != "uint8"
	var pixels interface {
		image.Image
		Set(x, y int, c color.Color)
	}
	switch {
	case channels == 1 && !deep:
		return &image.Gray{Pix: m.Bytes, Stride: m.Width, Rect: area}
	case channels == 1:
		pixels = image.NewGray16(area)
	case deep:
		pixels = image.NewRGBA64(area)
	default:
		pixels = image.NewRGBA(area)
	}
	if White(m) > 0 {
		low, high = 0, White(m)
	}
	var samples []float64
	level := func(i, channel int) uint16 {
		if share := (samples[i*channels+channel%channels] - low) / (high - low); share > 0 {
			return uint16(math.Round(0xffff * min(share, 1)))
		}
		return 0
	}
	for y := range m.Height {
		samples = pictures.Lines(m)(y)
		for x := range m.Width {
			pixels.Set(x, y, color.RGBA64{level(x, 0), level(x, 1), level(x, 2), 0xffff})
		}
	}
	return pixels
}
