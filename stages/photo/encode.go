package photo

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var encodeKind = stage.Define[encode]("image.encode", "Stores images as PNG or JPEG files in the table, as Hugging Face does. "+
	"Floats must run from 0 (black) to 1 (white).")

type encode struct {
	Images  stage.In[schemas.Image]  `port:"images,each" doc:"Any images."`
	Encoded stage.Out[schemas.Image] `port:"encoded" like:"images" doc:"The same rows, with a struct of bytes and path as image, and no dtype."`
	Format  string                   `param:"format" default:"png" oneof:"png jpeg" doc:"PNG keeps 8 or 16 bits exactly. JPEG is several times smaller, and loses detail."`
	Quality int                      `param:"quality" default:"90" min:"1" max:"100" doc:"That of a JPEG."`
}

func (e *encode) Check() error {
	if e.Format == "png" && e.Quality != 90 {
		return errors.New("quality is for format: jpeg")
	}
	return nil
}

func (e *encode) Run(ctx context.Context, job *stage.Job) error {
	extension := raster.Header{Format: e.Format}.Extension()
	change := func(p pictures.Picture) (file encoded.File, _ error) {
		m, err := p.Read(raster.Options{})
		if m.LostAlpha {
			return file, errors.New("it has transparency, which would be lost; flatten it with image.resize, as in " +
				"{channels: 3, background: white}")
		}
		if p.File.Path != "" {
			file.Path = strings.TrimSuffix(p.File.Path, path.Ext(p.File.Path)) + extension
		}
		switch {
		case err != nil:
		case e.Format == "png":
			file.Bytes, err = m.PNG()
		default:
			file.Bytes, err = m.JPEG(e.Quality)
		}
		return file, err
	}
	return eachPicture(ctx, job, &e.Images, raster.Frame{}, change, func(table *schemas.Table, files []encoded.File) error {
		if id, err := table.Column("id"); err == nil {
			for i := range files {
				if files[i].Path == "" && !id.IsNull(i) {
					files[i].Path = id.Text(i) + extension
				}
			}
		}
		return e.Encoded.WriteTable(pictures.WithFiles(table, files))
	})
}
