package dataset

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// shards cuts a split by content, as parts are, so that a new row changes one of them.
func (s *set) shards(p split) (files []*file) {
	const leastRowBytes = 8 << 10 // so that a shard of tiny images is quick to write too
	ids := xslices.Map(p.rows, func(r *row) string { return r.ID })
	sizes := xslices.Map(p.rows, func(r *row) int { return max(r.Bytes, leastRowBytes) })
	madeFrom, from := fmt.Sprintf("%t %q", s.marked, slices.Sorted(maps.Keys(s.numbers))), 0
	for _, to := range (rows.Size{Rows: math.MaxInt, Bytes: s.ShardBytes}).Ends(ids, sizes) {
		files, from = append(files, &file{rows: p.rows[from:to], madeFrom: madeFrom}), to
	}
	return files
}

func (s *set) parquetShards(p split) []*file {
	files := s.shards(p)
	for i, f := range files {
		f.name = fmt.Sprintf("data/%s-%05d-of-%05d.parquet", p.name, i, len(files))
		f.open = func(to *os.File) sink {
			writer := schemas.NewWriter(to)
			if s.numbers != nil {
				writer.SetClasses(s.label, s.classes)
			}
			return parquetSink{s, writer}
		}
	}
	return files
}

type parquetSink struct {
	*set
	*schemas.Writer
}

func (p parquetSink) add(r *row, image encoded.File, rest *schemas.Table) error {
	if p.numbers != nil {
		rest = rest.With(schemas.NewColumnWithNulls(p.label, []int{p.numbers[r.Label]}, []bool{r.Label == ""}))
	}
	return p.Write(schemas.NewTable(schemas.Column{Name: "image", Array: encoded.Array([]encoded.File{image})}).With(rest.Columns()...))
}

// tarExtension is the commonest. Readers need one for all samples, and go by an image's content.
func (s *set) tarExtension() string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(s.extensions)), func(a, b string) int { return s.extensions[a] - s.extensions[b] })
}

// hasClassNumbers reports labels that are whole numbers, or are given them.
func (s *set) hasClassNumbers() bool {
	label, err := s.shape.Column(s.label)
	return s.numbers != nil || err == nil && len(s.classes) > 0 && schemas.Holds[int](label)
}

func (s *set) tarShards(p split) []*file {
	files, taken := s.shards(p), names{}
	for i, f := range files {
		// A sample's key ends at the first dot of its name, and one that came twice would join two samples.
		keys := xslices.Map(f.rows, func(r *row) string { return taken.unique(plain(r.ID, "-")) })
		f.name = fmt.Sprintf("%s/%[1]s-%06d.tar", p.name, i)
		f.madeFrom += fmt.Sprint(s.tarExtension(), s.hasClassNumbers(), keys)
		f.open = func(to *os.File) sink {
			buffer := bufio.NewWriterSize(to, 1<<16)
			return &tarSink{s, keys, buffer, tar.NewWriter(buffer)}
		}
	}
	return files
}

type tarSink struct {
	*set
	keys    []string
	buffer  *bufio.Writer
	archive *tar.Writer
}

func (t *tarSink) add(r *row, image encoded.File, rest *schemas.Table) error {
	var fields bytes.Buffer
	err := schemas.WriteJSONL(&fields, only(rest))
	put := func(extension string, content []byte) {
		if err == nil {
			header := tar.Header{Name: t.keys[0] + extension, Size: int64(len(content)), Mode: 0o644, ModTime: time.Unix(0, 0)}
			err = t.archive.WriteHeader(&header)
		}
		if err == nil {
			_, err = t.archive.Write(content)
		}
	}
	put(t.tarExtension(), image.Bytes)
	if number, named := t.numbers[r.Label]; named {
		put(".cls", []byte(strconv.Itoa(number)))
	} else if t.hasClassNumbers() {
		put(".cls", []byte(cmp.Or(r.Label, "-1")))
	}
	put(".json", fields.Bytes())
	t.keys = t.keys[1:]
	return err
}

func (t *tarSink) Close() error { return errors.Join(t.archive.Close(), t.buffer.Flush()) }

func only(t *schemas.Table) func(yield func(*schemas.Table, error) bool) {
	return func(yield func(*schemas.Table, error) bool) { yield(t, nil) }
}
