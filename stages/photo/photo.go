// Package photo holds the kinds that import, resize and encode images.
package photo

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{importKind, resizeKind, encodeKind} }

var importKind = stage.Define[importer]("image.import",
	"Reads image files, with their labels and landmarks. "+
		"Rows are sorted by file name, and the column id is that name without its extension.")

type importer struct {
	Files    stage.InFiles                      `port:"files" doc:"Images, each perhaps beside a .tem, .pts or .csv file of the same name with its landmarks. Other files are passed over."`
	Labels   stage.In[schemas.Any]              `port:"labels,optional" doc:"A row for each image, whose columns are added."`
	Points   stage.In[schemas.Any]              `port:"points,optional" doc:"All the landmarks in one table, instead of files. A column names the image; a row is one point (x, y) or one image (x0, y0, x1, ...)."`
	Images   stage.Out[schemas.LandmarkedImage] `port:"images,default" doc:"The images, upright and without alpha. Their lists of landmarks are empty if there are none."`
	Rejected stage.Out[rejection]               `port:"rejected" when:"bad=skip" doc:"The files that could not be read. It is there only with bad: skip."`

	Grey bool `param:"grey" default:"false" doc:"The same as channels: 1."`
	framing
	Decode        bool      `param:"decode" default:"true" doc:"If false, the column image keeps each file's own bytes, which every input of images also takes."`
	Palette       string    `param:"palette" default:"colours" oneof:"colours index" doc:"With index, a file with a palette gives the numbers of its colours, such as a mask's classes, and resizing never blends them."`
	Formats       string    `param:"formats" default:"usual" oneof:"usual all" doc:"The usual files are those named as PNG, JPEG, TIFF, BMP, PGM or PPM. All adds .webp, .gif, .jfif, and the images in .tar files."`
	Bad           string    `param:"bad" default:"fail" oneof:"fail skip" doc:"Whether files that cannot be read fail the job, which names them all, or are left out and listed."`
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
	switch o, err := im.options(); {
	case err != nil:
		return err
	case im.Grey && o.Channels == 3:
		return errors.New("grey is true, and channels is 3")
	case !im.Decode && (o.Height > 0 || o.Channels > 0 || o.Background != nil || im.Grey || im.Palette == "index"):
		return errors.New("decode is false, so the files stay as they are; leave out size, channels, grey, background and palette, " +
			"or add an image.encode below")
	}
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

// Run checks every header, label and landmark before it decodes anything, so that a fault in the last label shows at once.
func (im *importer) Run(ctx context.Context, job *stage.Job) error {
	found, err := im.findPhotos(ctx, job)
	if err != nil {
		return err
	}
	if err := job.Parallel(ctx, len(found), func(i int) error { return im.inspect(job, found[i]) }); err != nil {
		return err
	}
	photos := xslices.Filter(found, func(p *photo) bool { return p.fault == "" })
	if len(photos) == 0 {
		return unreadable(job, found, "")
	}
	if err := checkIDs(photos); err != nil {
		return err
	}
	if len(photos) < len(found) && im.Bad == "fail" {
		job.Logf("%d of the files cannot be read; decoding the others, to name all such files at once", len(found)-len(photos))
	}

	labels, err := im.label(ctx, job, photos)
	if err != nil {
		return err
	}
	if err := im.mark(ctx, job, photos); err != nil {
		return err
	}
	if err := im.load(ctx, job, photos, labels); err != nil {
		return err
	}
	return im.reject(job, found)
}
