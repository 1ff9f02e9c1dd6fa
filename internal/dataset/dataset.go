// Package dataset writes a table of images in the layouts that Hugging Face, torchvision and WebDataset read.
//
// It goes over the table twice. The first pass finds what each file of the result is made from, and the second
// writes those that are not at hand. So the bytes depend on the rows alone, and not on how they are stored.
package dataset

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// Formats names the layouts.
var Formats = []string{"huggingface", "imagefolder", "webdataset"}

// UsualShardBytes is small enough to write again for one new row.
const UsualShardBytes = 128e6

// Options say what to write.
type Options struct {
	Format string
	// Split and Label name columns. The table may lack those called split and label, and "" is none.
	Split, Label string
	ShardBytes   int
	// Lineage is text for the end of the README.
	Lineage string
}

// A Source is a table, with the services of the job or the verb that exports it.
type Source struct {
	Shape *schemas.Table
	// Survey returns what describe gives for each row. Visit hands over the rows in order, and may leave out those not wanted.
	Survey   func(describe func(*schemas.Table) ([]string, error)) ([]string, error)
	Visit    func(wanted func(from, to int) bool, use func(first int, batch *schemas.Table) error) error
	Parallel func(n int, work func(i int) error) error
	// Reuse reports a file that need not be written.
	Reuse    func(path string, madeFrom []byte) bool
	Progress func(done, total int)
	Warnf    func(format string, args ...any)
}

// A file is one of the result that holds images: a shard, or a single picture.
type file struct {
	name string
	rows []*row
	// madeFrom is what it depends on beside those rows.
	madeFrom string
	// open starts it on the disk.
	open   func(to *os.File) sink
	onDisk *os.File
	sink   sink
}

// A sink takes rows one at a time: the image, and a table with the rest of its row.
type sink interface {
	add(r *row, image encoded.File, rest *schemas.Table) error
	Close() error
}

// Export fills a folder, and returns what it holds, in words.
func Export(dir string, source Source, o Options) (what string, _ error) {
	s, err := survey(source, o)
	if err != nil {
		return "", err
	}
	texts := map[string]string{"README.md": s.readme()}
	var files []*file
	for _, split := range s.splits {
		switch o.Format {
		case "huggingface":
			files = append(files, s.parquetShards(split)...)
		case "webdataset":
			files = append(files, s.tarShards(split)...)
		default:
			s.warnOfGaps(split, source.Warnf)
			pictures, metadata := s.pictureFiles(split)
			files, texts[split.name+"/metadata.csv"] = append(files, pictures...), metadata
		}
	}
	pending, err := prepare(dir, files, len(s.rows), source)
	if err == nil {
		err = s.write(dir, pending, source)
	}
	for name, text := range texts {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)
		}
	}
	counts := xslices.Map(s.splits, func(p split) string { return fmt.Sprint(len(p.rows), " in ", p.name) })
	return fmt.Sprintf("%d images as %s (%s)", len(s.rows), o.Format, strings.Join(counts, ", ")), err
}

// prepare makes the folders, and gives each row the file that it must be written to, or nil.
func prepare(dir string, files []*file, rows int, source Source) ([]*file, error) {
	pending, made := make([]*file, rows), map[string]bool{}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if folder := filepath.Dir(path); !made[folder] {
			made[folder] = true
			if err := os.MkdirAll(folder, 0o777); err != nil {
				return nil, err
			}
		}
		madeFrom := fmt.Appendf(nil, "%q", f.madeFrom)
		for _, r := range f.rows {
			madeFrom = append(madeFrom, r.Digest...)
		}
		if !source.Reuse(path, madeFrom) {
			for _, r := range f.rows {
				pending[r.index] = f
			}
		}
	}
	return pending, nil
}

func (s *set) write(dir string, pending []*file, source Source) error {
	defer func() {
		for _, f := range pending {
			if f != nil && f.onDisk != nil { // after a failure
				_ = f.onDisk.Close()
			}
		}
	}()
	isPending := func(f *file) bool { return f != nil }
	done, total := 0, len(xslices.Where(pending, isPending))
	wanted := func(from, to int) bool { return slices.ContainsFunc(pending[from:to], isPending) }
	return source.Visit(wanted, func(first int, batch *schemas.Table) error {
		if first+batch.Len() > len(pending) {
			return errors.New("the table changed while it was being read")
		}
		picked := xslices.Where(pending[first:][:batch.Len()], isPending)
		all, err := pictures.Of(batch)
		if err != nil {
			return err
		}
		images := make([]encoded.File, len(picked))
		err = source.Parallel(len(picked), func(k int) (err error) {
			images[k], err = s.rows[first+picked[k]].encode(all[picked[k]])
			return err
		})
		rest := s.withoutImage(batch)
		for k := 0; err == nil && k < len(picked); k++ {
			err = pending[first+picked[k]].add(dir, s.rows[first+picked[k]], images[k], rest, picked[k])
		}
		done += len(picked)
		source.Progress(done, total)
		return err
	})
}

func (r *row) encode(p pictures.Picture) (image encoded.File, err error) {
	image = p.File
	if p.Samples != nil {
		image.Bytes, err = p.Samples.PNG()
	}
	if err != nil {
		return image, fmt.Errorf("row %d (%s): %w", r.index+1, r.ID, err)
	}
	if image.Path == "" {
		image.Path = r.ID + r.Extension
	}
	return image, nil
}

// add opens the file for its first row, and closes it after its last.
func (f *file) add(dir string, r *row, image encoded.File, batch *schemas.Table, at int) error {
	rest, err := batch.Take([]int{at}) // a slice would keep the whole batch in memory
	if err == nil && r == f.rows[0] {
		f.onDisk, err = os.Create(filepath.Join(dir, f.name))
		f.sink = f.open(f.onDisk)
	}
	if err == nil {
		err = f.sink.add(r, image, rest)
	}
	if err == nil && r == f.rows[len(f.rows)-1] {
		err = errors.Join(f.sink.Close(), f.onDisk.Close())
		f.sink, f.onDisk = nil, nil
	}
	return err
}
