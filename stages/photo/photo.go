// Package photo holds the kind that imports image files.
package photo

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/raster"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{importKind} }

var importKind = stage.Define[importer]("image.import",
	"Reads PNG, JPEG, TIFF, BMP, PGM and PPM files, with their labels and landmarks. "+
		"Rows are sorted by file name, and the column id is that name without its extension.")

type importer struct {
	Files  stage.InFiles                      `port:"files" doc:"Images, each perhaps beside a .tem, .pts or .csv file of the same name with its landmarks. Other files are passed over."`
	Labels stage.In[schemas.Any]              `port:"labels,optional" doc:"A row for each image, whose columns are added."`
	Points stage.In[schemas.Any]              `port:"points,optional" doc:"All the landmarks in one table, instead of files. A column names the image; a row is one point (x, y) or one image (x0, y0, x1, ...)."`
	Images stage.Out[schemas.LandmarkedImage] `port:"images" doc:"The images, upright and without alpha. Their lists of landmarks are empty if there are none."`

	Grey          bool      `param:"grey" default:"false" doc:"Keep 0.299 R + 0.587 G + 0.114 B of a colour image, in a third of the space."`
	Folders       *[]string `param:"folders" doc:"Columns for the levels of folders that images are in, outermost first. Left out, images in folders get the column label."`
	Pattern       *string   `param:"pattern" doc:"A regular expression to find in each id. Each named group, as in (?<person>\\d+)_, becomes a column."`
	Key           *string   `param:"key" doc:"The column of labels or points that says which image a row is for: by id, by file name, or by the column of that name from folders or pattern. Left out, the one that fits."`
	Landmarks     string    `param:"landmarks" default:"auto" oneof:"auto required none" doc:"With auto, every image needs landmarks if any has them."`
	LandmarkCount *int      `param:"landmark_count" min:"1" doc:"How many landmarks every image must have. Left out, as many as most have."`
	LandmarkUnits string    `param:"landmark_units" default:"auto" oneof:"auto pixels fractions percent" doc:"Pixels, or shares of the width and height. With auto they are pixels, and refused if they look like fractions."`
	PointKey      *string   `param:"point_key" doc:"The column that says which point a row is, or none to take points as they come. Left out, one called point, name or the like."`
	Origin        *float64  `param:"origin" doc:"The x and y, in pixels, that the landmarks give to the centre of the top left pixel. Left out, 0.5 for fractions and percent, 1 in .pts files and 0 elsewhere."`
	MarkedOn      string    `param:"marked_on" default:"upright" oneof:"upright stored" doc:"Whether landmarks were placed on the picture as viewers show it, or as it is stored, before its EXIF rotation."`
	MaxPixels     int       `param:"max_pixels" default:"100000000" min:"1" max:"350000000" doc:"A larger image is refused before it is decoded."`
}

func (im *importer) Check() error {
	if im.Landmarks == "none" && im.LandmarkCount != nil {
		return errors.New("landmark_count is set, and landmarks is none")
	}
	names := append(contractColumns(), "id")
	var added []string
	if im.Folders != nil {
		added = *im.Folders
	}
	if im.Pattern != nil {
		pattern, err := im.compilePattern()
		if err != nil {
			return fmt.Errorf("pattern: %w", err)
		}
		groups := xslices.Filter(pattern.SubexpNames(), func(name string) bool { return name != "" })
		if len(groups) == 0 {
			return errors.New(`pattern needs a named group, such as (?<person>\d+)`)
		}
		added = slices.Concat(added, groups)
	}
	for _, name := range added {
		if slices.Contains(names, name) {
			return fmt.Errorf("there would be two columns %q; choose another name in folders or pattern", name)
		}
		names = append(names, name)
	}
	return nil
}

// compilePattern normalises the pattern to NFC, as the ids are.
func (im *importer) compilePattern() (*regexp.Regexp, error) {
	return regexp.Compile(nfc.Of(*im.Pattern))
}

// Run checks every header, label and landmark before it decodes anything, so that a fault in the last file shows at once.
func (im *importer) Run(ctx context.Context, job *stage.Job) error {
	photos, err := findPhotos(job, im.Files.Files)
	if err != nil {
		return err
	}
	if err := job.Parallel(ctx, len(photos), func(i int) error { return im.inspect(job, photos[i]) }); err != nil {
		return err
	}
	labels, err := im.label(ctx, job, photos)
	if err != nil {
		return err
	}
	if err := im.mark(ctx, job, photos); err != nil {
		return err
	}
	files := xslices.Map(photos, func(p *photo) stage.File { return *p.File })
	marked := labels.With(schemas.NewColumn("landmarks", xslices.Map(photos, func(p *photo) []float64 { return p.landmarks })))
	sizes := xslices.Map(photos, im.size)
	return stage.Import(ctx, job, &im.Images, files, marked, sizes, func(job *stage.Job, out *images, from, to int) error {
		return im.decode(ctx, job, out, photos[from:to], labels.Slice(from, to))
	})
}

type images = stage.Out[schemas.LandmarkedImage]

// size guesses the bytes of a photo's pixels.
func (im *importer) size(p *photo) int {
	if im.Grey {
		return p.header.Height * p.header.Width
	}
	return 3 * p.header.Height * p.header.Width
}

func (im *importer) decode(ctx context.Context, job *stage.Job, out *images, photos []*photo, labels *schemas.Table) error {
	for from := 0; from < len(photos); {
		rows := make([]schemas.LandmarkedImage, batchSize(photos[from:]))
		err := job.Parallel(ctx, len(rows), func(i int) error {
			p := photos[from+i]
			return open(*p.File, func(file *os.File) error {
				m, err := raster.Decode(file, im.Grey)
				if err != nil {
					return err
				}
				m = m.Upright(p.header.Orientation)
				rows[i].Image = schemas.Image{Bytes: m.Bytes, Height: m.Height, Width: m.Width, Dtype: fmt.Sprint("uint", 8*m.Depth)}
				rows[i].XY = p.landmarks
				return nil
			})
		})
		if err != nil {
			return err
		}
		if err := out.Write(rows, labels.Slice(from, from+len(rows))); err != nil {
			return err
		}
		from += len(rows)
		job.Progress(from, len(photos))
	}
	return nil
}

func (im *importer) inspect(job *stage.Job, p *photo) error {
	known, err := job.Remember("header", *p.File, func() (header []byte, err error) {
		err = open(*p.File, func(file *os.File) (err error) {
			header, err = im.readHeader(file)
			return err
		})
		return header, err
	})
	if err != nil {
		return err
	}
	number := func(i int) int { return int(binary.BigEndian.Uint32(known[4*i:])) }
	p.header = raster.Header{Height: number(0), Width: number(1), Orientation: raster.Orientation(number(2))}
	if err := job.Need(24*float64(p.header.Width)*float64(p.header.Height), "decoding it"); err != nil {
		return fmt.Errorf("%s: %w", p.Origin, err)
	}
	return nil
}

// readHeader gives the height, width and orientation, in four bytes each.
func (im *importer) readHeader(file *os.File) ([]byte, error) {
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		return nil, errors.New("it is empty")
	}
	h, err := raster.Inspect(file)
	if err != nil {
		return nil, err
	}
	if float64(h.Width)*float64(h.Height) > float64(im.MaxPixels) {
		return nil, fmt.Errorf("it is %d pixels wide and %d high, more than max_pixels (%d); shrink it or raise that",
			h.Width, h.Height, im.MaxPixels)
	}
	return binary.Append(nil, binary.BigEndian, []uint32{uint32(h.Height), uint32(h.Width), uint32(h.Orientation)})
}

// batchSize is how many of the first photos to hold at once: enough to occupy several cores, in bounded memory.
func batchSize(photos []*photo) int {
	pixels := 0
	for i, p := range photos {
		pixels += p.header.Height * p.header.Width
		if i > 0 && pixels > 32<<20 || i == 1024 {
			return i
		}
	}
	return len(photos)
}
