// Package dedupe holds image.dedupe.
package dedupe

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/similar"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{dedupeKind} }

var dedupeKind = stage.Define[dedupe]("image.dedupe", "Drops the images that are copies of an earlier row's, and lists them.")

type dedupe struct {
	Images     stage.In[schemas.Image]  `port:"images,through" doc:"Any images."`
	Unique     stage.Out[schemas.Image] `port:"unique,default" like:"images" doc:"The rows that are not listed as duplicates, in order."`
	Duplicates stage.Out[schemas.Any]   `port:"duplicates" doc:"The id of each copy, the id that it is a copy of, and their distance. Without a column id, rows are numbered from 1."`
	Near       bool                     `param:"near" default:"false" doc:"Also find resized and recompressed copies. Otherwise the pixels must be equal."`
	Within     float64                  `param:"within" default:"0.08" min:"0" max:"0.25" doc:"The greatest distance of a near copy: the difference between two thumbnails, as a share of their contrast."`
	Across     *string                  `param:"across" doc:"A column, such as split. Only groups of copies that have several of its values count, which finds leaks."`
}

// A fingerprint is what is known of a row.
type fingerprint struct {
	pixels    [sha256.Size]byte
	id, class string
}

// A match makes a row a copy of an earlier one.
type match struct {
	of       int
	distance float64
}

func (d *dedupe) Run(ctx context.Context, job *stage.Job) error {
	surveyed, err := stage.Survey(ctx, job, &d.Images, "fingerprints", func(batch stage.Batch[schemas.Any]) ([]string, error) {
		return d.describe(ctx, job, batch.Others)
	})
	if err != nil {
		return err
	}
	rows, thumbnails := d.unpack(surveyed)
	matches, err := d.match(ctx, rows, thumbnails)
	if err != nil {
		return err
	}
	if d.Across != nil {
		keepSpanning(matches, rows)
	}
	if err := d.list(job, rows, matches); err != nil {
		return err
	}

	kept := xslices.Map(matches, func(m *match) bool { return m == nil })
	decided := func(from, to int) (*schemas.Table, error) {
		return schemas.NewTable(schemas.NewColumn("kept", kept[from:to])), nil
	}
	return stage.Amend(ctx, job, &d.Images, &d.Unique, decided, func(batch, decided *schemas.Table) (*schemas.Table, error) {
		kept, _ := schemas.Values[bool](decided, "kept") // as it was made above
		if !slices.Contains(kept, false) {
			return batch, nil
		}
		return batch.Take(xslices.Where(kept, func(keep bool) bool { return keep }))
	})
}

// describe packs each row's digest, its thumbnail if near copies are sought, and its id and class.
func (d *dedupe) describe(ctx context.Context, job *stage.Job, batch *schemas.Table) ([]string, error) {
	all, err := pictures.Of(batch)
	if err != nil {
		return nil, err
	}
	var class schemas.Column
	if d.Across != nil {
		class, err = batch.Column(*d.Across)
		if err != nil {
			return nil, fmt.Errorf("across: %w", err)
		}
	}
	if d.Across == nil {
		class, _ = batch.Column("label")
	}
	id, _ := batch.Column("id")
	texts := make([]string, len(all))
	return texts, job.Parallel(ctx, len(all), func(i int) error {
		// On white, or all drawings in black on a clear ground would be equal.
		m, err := all[i].Read(raster.Options{Background: &raster.Colour{0xff, 0xff, 0xff}})
		if err != nil {
			return &schemas.RowError{Row: i, Err: err}
		}
		hash := sha256.New()
		fmt.Fprintln(hash, m.Height, m.Width, m.Channels, m.Depth)
		hash.Write(m.Bytes)
		text := hash.Sum(nil)
		if d.Near {
			thumbnail := similar.Of(m.Image)
			text = append(text, thumbnail[:]...)
		}
		name := cell(id, i, schemas.Column.Text)
		texts[i] = string(binary.BigEndian.AppendUint32(text, uint32(len(name)))) + name + cell(class, i, schemas.Column.Canonical)
		return nil
	})
}

// cell is "" for a column that is not there.
func cell(c schemas.Column, row int, spell func(schemas.Column, int) string) string {
	if c.Array == nil {
		return ""
	}
	return spell(c, row)
}

func (d *dedupe) unpack(texts []string) (rows []fingerprint, thumbnails []similar.Thumbnail) {
	rows = make([]fingerprint, len(texts))
	if d.Near {
		thumbnails = make([]similar.Thumbnail, len(texts))
	}
	for i, text := range texts {
		text = text[copy(rows[i].pixels[:], text):]
		if d.Near {
			text = text[copy(thumbnails[i][:], text):]
		}
		end := 4 + binary.BigEndian.Uint32([]byte(text[:4]))
		rows[i].id, rows[i].class = text[4:end], text[end:]
	}
	return rows, thumbnails
}

// match gives each row the first kept row that it is a copy of, or nil.
// A copy of a copy is not one, so no chain of small steps joins unlike pictures.
func (d *dedupe) match(ctx context.Context, rows []fingerprint, thumbnails []similar.Thumbnail) ([]*match, error) {
	matches := make([]*match, len(rows))
	if !d.Near {
		for _, group := range xslices.Groups(xslices.Map(rows, func(f fingerprint) [sha256.Size]byte { return f.pixels })) {
			for _, row := range group[1:] {
				matches[row] = &match{of: group[0]}
			}
		}
		return matches, nil
	}
	index := similar.NewIndex(thumbnails)
	for row := 0; row < len(rows) && ctx.Err() == nil; row++ {
		if matches[row] == nil {
			index.Near(row, d.Within, func(other int) bool { return other > row && matches[other] == nil },
				func(other int, distance float64) { matches[other] = &match{row, distance} })
		}
	}
	return matches, ctx.Err()
}

// keepSpanning forgets the groups whose rows are all of one class.
func keepSpanning(matches []*match, rows []fingerprint) {
	spans := map[int]bool{}
	for row, m := range matches {
		if m != nil && rows[row].class != rows[m.of].class {
			spans[m.of] = true
		}
	}
	for row, m := range matches {
		if m != nil && !spans[m.of] {
			matches[row] = nil
		}
	}
}

func (d *dedupe) list(job *stage.Job, rows []fingerprint, matches []*match) error {
	shape, err := stage.Shape(job, &d.Images)
	if err != nil {
		return err
	}
	id, noID := shape.Column("id")
	names := func(column string, of []int) schemas.Column {
		if noID != nil {
			return schemas.NewColumn(column, xslices.Map(of, func(row int) int { return row + 1 }))
		}
		texts := xslices.Map(of, func(row int) string { return rows[row].id })
		numbers, err := xslices.TryMap(texts, strconv.Atoi)
		if err == nil && schemas.Holds[int](id) {
			return schemas.NewColumn(column, numbers)
		}
		return schemas.NewColumn(column, texts)
	}
	classes := func(column string, of []int) schemas.Column {
		return schemas.NewColumn(column, xslices.Map(of, func(row int) string { return rows[row].class }))
	}

	copies := xslices.Where(matches, func(m *match) bool { return m != nil })
	originals := xslices.Map(copies, func(row int) int { return matches[row].of })
	distances := xslices.Map(copies, func(row int) float64 { return math.Round(1e4*matches[row].distance) / 1e4 })
	table := schemas.NewTable(names("id", copies), names("of", originals), schemas.NewColumn("distance", distances))
	what := "copies"
	if d.Across != nil {
		what = "copies that span the column " + *d.Across
		if !table.Has(*d.Across) {
			table = table.With(classes(*d.Across, copies), classes("of_"+*d.Across, originals))
		}
	}
	if len(copies) > 0 {
		job.Warnf("dropped %d of %d images as %s; see which with: fovea show %s", len(copies), len(rows), what, d.Duplicates.Origin())
	}
	disputed := xslices.Filter(copies, func(row int) bool { return rows[row].class != rows[matches[row].of].class })
	if d.Across == nil && len(disputed) > 0 {
		job.Warnf("the label of the image that is kept differs from that of %d of those; list them with across: label", len(disputed))
	}
	return d.Duplicates.WriteTable(table)
}
