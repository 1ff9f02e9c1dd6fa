package query

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

type batches = iter.Seq2[*schemas.Table, error]

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return strings.HasSuffix(name, "/") || err == nil && info.IsDir()
}

// Export writes rows in the format that the name's extension says, or images as a folder of PNG files. It returns what it wrote, in words.
func Export(ctx context.Context, reader *schemas.Reader, q Query, to string) (what string, err error) {
	writers := map[string]func(io.Writer, batches) error{
		".parquet": writeParquet, ".arrow": schemas.WriteArrow, ".feather": schemas.WriteArrow, ".csv": schemas.WriteCSV, ".jsonl": schemas.WriteJSONL,
	}
	switch ext := strings.ToLower(filepath.Ext(to)); {
	case (isFolder(to) || ext == "") && HasImages(reader.Shape()):
		return exportImages(ctx, reader, q, to)
	case isFolder(to):
		return "", project.Usage(fmt.Errorf("only a table of images becomes a folder; name a file, such as %s", filepath.Join(to, "table.csv")))
	case ext == ".npy":
		return exportArray(ctx, reader, q, to)
	case writers[ext] != nil:
		return terminal.Count(q.Len(reader), "row"), Save(to, func(w io.Writer) error { return writers[ext](w, Until(ctx, Rows(reader, q))) })
	}
	return "", project.Usage(fmt.Errorf("%s must end in .parquet, .arrow, .csv, .jsonl or .npy, or in / for a folder of PNGs; for one picture, use show --png", to))
}

func writeParquet(w io.Writer, rows batches) error {
	out := schemas.NewWriter(w)
	for batch, err := range rows {
		if err == nil {
			err = out.Write(batch)
		}
		if err != nil {
			return err
		}
	}
	return out.Close()
}

// Copy exports what is no table: one file as it is, or several into a folder.
func Copy(ctx context.Context, files []artifact.File, to string) (what string, err error) {
	if len(files) == 1 && !isFolder(to) {
		if ext := strings.ToLower(filepath.Ext(to)); ext != files[0].Ext() {
			return "", project.Usage(fmt.Errorf("%s is no table, so it can only be copied; keep its extension, or name a folder that ends in /", files[0].Name))
		}
		return "a copy of " + files[0].Name, Save(to, func(w io.Writer) error {
			from, err := os.Open(files[0].Path)
			if err != nil {
				return err
			}
			defer from.Close()
			_, err = io.Copy(w, from)
			return err
		})
	} else if !isFolder(to) && filepath.Ext(to) != "" {
		return "", project.Usage(fmt.Errorf("there are %d files, and they are not one table; name a folder that ends in /", len(files)))
	}
	return terminal.Count(len(files), "file"), saveFolder(to, func(draft string) error {
		for _, file := range files {
			if _, _, err := disk.Copy(ctx, file.Path, filepath.Join(draft, file.Place()), disk.Perm(file.Mode)); err != nil {
				return err
			}
		}
		return nil
	})
}

func eachImage(rows batches, use func(schemas.Image) error) error {
	for batch, err := range rows {
		if err != nil {
			return err
		}
		images, err := schemas.Decode[schemas.Image](batch)
		for i := 0; err == nil && i < len(images); i++ {
			err = use(images[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// exportImages numbers the files, since no label is sure to be a safe and distinct name, and lists them in labels.csv.
func exportImages(ctx context.Context, reader *schemas.Reader, q Query, to string) (string, error) {
	kept := q.Columns
	if q.Columns = nil; len(kept) == 0 {
		kept = reader.Shape().Names()
	}
	kept = slices.DeleteFunc(slices.Clone(kept), func(name string) bool { return name == "image" || slices.Contains(ImageShape, name) })
	nameColumn := "png"
	for slices.Contains(kept, nameColumn) {
		nameColumn += "_"
	}
	low, high := math.Inf(1), math.Inf(-1)
	err := saveFolder(to, func(draft string) error {
		rows := Until(ctx, Rows(reader, q))
		err := eachImage(rows, func(m schemas.Image) error {
			if White(m) == 0 {
				for _, x := range slices.DeleteFunc(m.Samples(), func(x float64) bool { return !Finite(x) }) {
					low, high = min(low, x), max(high, x)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		done, digits := 0, len(strconv.Itoa(q.Len(reader)-1))
		labels := func(yield func(*schemas.Table, error) bool) {
			for batch, err := range rows {
				var names []string
				err = eachImage(func(one func(*schemas.Table, error) bool) { one(batch, err) }, func(m schemas.Image) error {
					names, done = append(names, fmt.Sprintf("%0*d.png", digits, done)), done+1
					return create(filepath.Join(draft, names[len(names)-1]), 0o666, func(w io.Writer) error { return png.Encode(w, pixelsOf(m, low, high)) })
				})
				if err != nil {
					yield(nil, err)
					return
				}
				batch, _ = batch.Select(kept...) // the query was checked
				if !yield(schemas.NewTable(schemas.NewColumn(nameColumn, names)).With(batch.Columns()...), nil) {
					return
				}
			}
		}
		return create(filepath.Join(draft, "labels.csv"), 0o666, func(w io.Writer) error { return schemas.WriteCSV(w, labels) })
	})
	what := terminal.Count(q.Len(reader), "PNG") + " and labels.csv"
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
	samples := m.Samples()
	level := func(i, channel int) uint16 {
		if share := (samples[i*channels+channel%channels] - low) / (high - low); share > 0 {
			return uint16(math.Round(0xffff * min(share, 1)))
		}
		return 0
	}
	for i := range m.Width * m.Height {
		pixels.Set(i%m.Width, i/m.Width, color.RGBA64{level(i, 0), level(i, 1), level(i, 2), 0xffff})
	}
	return pixels
}

// OnlyCopies reports a name that asks for the files as they are, even if they are a table: a folder for a folder, or JSON for JSON.
func OnlyCopies(a *artifact.Artifact, files []artifact.File, to string) bool {
	return a.HasFolder() && isFolder(to) || len(files) == 1 && slices.Contains([]string{".json", ".tsv"}, files[0].Ext()) && strings.EqualFold(filepath.Ext(to), files[0].Ext())
}
