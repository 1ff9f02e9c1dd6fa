package photo

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// A watchedFile keeps the disk's error, which is no fault of the picture's and must not be remembered as one.
type watchedFile struct {
	*os.File
	err error
}

func (f *watchedFile) ReadAt(p []byte, at int64) (int, error) {
	n, err := f.File.ReadAt(p, at)
	if err != nil && !errors.Is(err, io.EOF) {
		f.err = cmp.Or(f.err, err)
	}
	return n, err
}

// read hands over the photo's bytes, in its own file or a tar.
func (p *photo) read(use func(*io.SectionReader) error) error {
	return open(*p.File, func(file *os.File) error {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		watched, offset, size := &watchedFile{File: file}, int64(0), info.Size()
		if p.member != nil {
			offset, size = p.member.offset, p.member.size
		}
		err = use(io.NewSectionReader(watched, offset, size))
		return cmp.Or(watched.err, err)
	})
}

// headerFields is the numbers that are remembered of a file, in four bytes each. A fault's text follows them.
const headerFields = 4

func (im *importer) inspect(job *stage.Job, p *photo) error {
	if p.fault != "" {
		return nil
	}
	known, err := job.Remember("header"+p.member.place(), *p.File, func() (fact []byte, _ error) {
		err := p.read(func(file *io.SectionReader) (err error) {
			h, fault := im.readHeader(file)
			fact, err = binary.Append(nil, binary.BigEndian,
				[headerFields]uint32{uint32(h.Height), uint32(h.Width), uint32(h.Orientation), uint32(file.Size())})
			if fault != nil {
				fact = append(fact, fault.Error()...)
			}
			return err
		})
		return fact, err
	})
	if err != nil {
		return err
	}
	number := func(i int) int { return int(binary.BigEndian.Uint32(known[4*i:])) }
	p.header = raster.Header{Height: number(0), Width: number(1), Orientation: raster.Orientation(number(2))}
	p.fileSize, p.fault = number(3), string(known[4*headerFields:])
	return nil
}

func (im *importer) readHeader(file *io.SectionReader) (raster.Header, error) {
	const mostBytes = 2_000_000_000 // a cell of a table holds under 2 GiB
	h, err := raster.Inspect(file)
	if err != nil {
		return h, err
	}
	switch {
	case float64(h.Width)*float64(h.Height) > float64(im.MaxPixels):
		return h, fmt.Errorf("it is %d pixels wide and %d high, more than max_pixels (%d); shrink it or raise that",
			h.Width, h.Height, im.MaxPixels)
	case file.Size() > mostBytes:
		return h, errors.New("it is larger than 2 GB; save it again with compression")
	}
	o, _ := im.options() // Check has passed them
	height, width := h.UprightSize()
	return h, checkFramed(o.Frame, height, width)
}

// A loader turns photos into rows.
type loader struct {
	raster.Options
	decodes bool
	photos  []*photo
	labels  *schemas.Table
	// sizes are about the bytes of each row.
	sizes               []int
	lostAlpha, expanded tally
}

// A loaded photo has a file's bytes in place of samples if it was not decoded.
type loaded struct {
	schemas.LandmarkedImage
	fault error
}

// load writes the output, and gives a fault to each photo that it leaves out.
func (im *importer) load(ctx context.Context, job *stage.Job, photos []*photo, labels *schemas.Table) error {
	l := &loader{decodes: im.Decode, photos: photos, labels: labels}
	l.Options, _ = im.options() // Check has passed them
	l.Indices = im.Palette == "index"
	if im.Grey {
		l.Channels = 1
	}
	for _, p := range photos {
		height, width := p.header.UprightSize()
		pixels, err := pixelsAfter(job, l.Frame, height, width)
		if err != nil {
			return fmt.Errorf("%s: %w", p.Origin, err)
		}
		size := p.fileSize
		if l.decodes {
			size = pixels * cmp.Or(l.Channels, 3)
		}
		l.sizes = append(l.sizes, size)
	}

	files := xslices.Map(photos, func(p *photo) stage.File { return *p.File })
	marked := labels.With( // under names that no label has
		schemas.NewColumn("landmarks", xslices.Map(photos, func(p *photo) []float64 { return p.landmarks })),
		schemas.NewColumn("image", xslices.Map(photos, func(p *photo) string { return p.member.place() })))
	write := func(job *stage.Job, out *images, from, to int) ([]stage.Skip, error) {
		return l.write(ctx, job, out, from, to)
	}
	skipped, err := stage.Import(ctx, job, &im.Images, files, marked, l.sizes, write)
	for _, skip := range skipped {
		photos[skip.File].fault = skip.Reason
	}
	if l.lostAlpha.count > 0 {
		job.Warnf("transparency was dropped from %s; %s", &l.lostAlpha, alphaAdvice)
	}
	if l.expanded.count > 0 {
		job.Logf("the palette was expanded to colours in %s; for a mask's classes, set palette: index", &l.expanded)
	}
	return err
}

type images = stage.Out[schemas.LandmarkedImage]

func (l *loader) write(ctx context.Context, job *stage.Job, out *images, from, to int) (skipped []stage.Skip, _ error) {
	pixels := func(i int) int { return l.sizes[from+i] / 3 }
	decode := func(i int) (loaded, error) { return l.decode(l.photos[from+i]) }
	err := inRuns(ctx, job, to-from, pixels, decode, func(first int, run []loaded) error {
		var kept []int
		var rows []schemas.LandmarkedImage
		for i, row := range run {
			if row.fault != nil {
				skipped = append(skipped, stage.Skip{File: from + first + i, Reason: row.fault.Error()})
			} else {
				kept, rows = append(kept, from+first+i), append(rows, row.LandmarkedImage)
			}
		}
		table, err := l.labels.Take(kept)
		if err != nil {
			return err
		}
		job.Progress(first+len(run), to-from)
		if l.decodes {
			return out.Write(rows, table)
		}
		files := make([]encoded.File, len(rows))
		for i := range rows {
			files[i], rows[i].Bytes = encoded.File{Bytes: rows[i].Bytes, Path: l.photos[kept[i]].Name}, nil
		}
		return out.WriteTable(pictures.WithFiles(table.With(schemas.Encode(rows).Columns()...), files))
	})
	return skipped, err
}

// decode returns an error only if the disk does.
func (l *loader) decode(p *photo) (row loaded, _ error) {
	file := make([]byte, p.fileSize)
	err := p.read(func(from *io.SectionReader) error {
		_, err := io.ReadFull(from, file)
		return err
	})
	if err != nil {
		return row, err
	}
	if !l.decodes {
		row.Height, row.Width = p.header.UprightSize()
		row.Bytes, row.XY, row.fault = file, p.landmarks, raster.Check(file)
		return row, nil
	}
	m, fault := raster.Read(file, l.Options)
	if m.LostAlpha {
		l.lostAlpha.add(p.Origin)
	}
	if m.Expanded {
		l.expanded.add(p.Origin)
	}
	row.Image, row.XY, row.fault = pictures.Row(m.Image), m.Move(p.landmarks), fault
	return row, nil
}
