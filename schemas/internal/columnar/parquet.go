package columnar

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
	fallback "github.com/parquet-go/parquet-go"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// Parquet is a file whose footer has been read.
type Parquet struct {
	columns
	path  string
	int96 []int96Column
	// bytes is what each stored column takes when it is decoded, by its place.
	bytes []int64
	// repeats is set if it may have a dictionary of texts or blobs, which bytes counts only once.
	repeats bool
}

// OpenParquet reads the footer.
func OpenParquet(path string, skip []string) (*Parquet, error) {
	p := &Parquet{path: path}
	return p, p.open(func(s *session) error {
		return guarded(func() error {
			for _, group := range s.meta.RowGroups {
				p.rows += int(max(0, group.NumRows))
				for _, chunk := range group.Columns {
					p.repeats = p.repeats || chunk.MetaData != nil && chunk.MetaData.IsSetDictionaryPageOffset()
				}
			}
			if int64(p.rows) != s.meta.NumRows {
				return fmt.Errorf("the file is damaged: its footer counts %d rows, and its row groups %d", s.meta.NumRows, p.rows)
			}
			fields := s.reader.Manifest.Fields
			names := make([]string, len(fields))
			for i, field := range fields {
				names[i] = field.Field.Name
				p.bytes = append(p.bytes, s.fieldBytes(&fields[i]))
			}
			err := p.choose(names, skip, s.pandas, func(i int) (arrow.DataType, error) {
				return s.columnType(i, arrow.Nanosecond)
			})
			if err != nil {
				return err
			}
			return p.findInt96(s)
		})
	})
}

// A session is the file while it is open.
type session struct {
	file   *os.File
	bytes  int64
	reader *pqarrow.FileReader
	meta   *metadata.FileMetaData
	stored *arrow.Schema // the writer's own schema, if the footer has it
	pandas string
	// The same file in parquet-go, opened when first needed:
	fallback, widened *fallback.File
}

func (p *Parquet) open(use func(*session) error) error {
	in, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	s := &session{file: in, bytes: info.Size()}
	err = guarded(func() error {
		props := parquet.NewReaderProperties(&boundedAllocator{fileBytes: s.bytes})
		props.BufferedStreamEnabled = true // or a column's whole row group is read at once
		reader, err := file.NewParquetReader(in, file.WithReadProps(props))
		if err != nil {
			return fmt.Errorf("the file is cut short, damaged or encrypted (%w)", err)
		}
		s.meta = reader.MetaData()
		if pandas := s.meta.KeyValueMetadata().FindValue(pandasKey); pandas != nil {
			s.pandas = *pandas
		}
		s.stored = detachSchema(s.meta)
		s.reader, err = pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{}, &boundedAllocator{})
		return err
	})
	if err != nil {
		return err
	}
	return use(s)
}

// Only returns the file with those of its columns that are named.
func (p *Parquet) Only(names []string) *Parquet {
	named := map[string]bool{}
	for _, name := range names {
		named[nfc.Of(name)] = true
	}
	only := *p
	only.places = nil
	var fields []arrow.Field
	for i, field := range p.schema.Fields() {
		isIndex := i == len(p.places)
		if named[nfc.Of(field.Name)] || isIndex {
			fields = append(fields, field)
		}
		if named[nfc.Of(field.Name)] && !isIndex {
			only.places = append(only.places, p.places[i])
		}
	}
	only.schema = arrow.NewSchema(fields, nil)
	return &only
}

// Bytes is about what the columns take in memory.
func (p *Parquet) Bytes() (bytes int64) {
	for _, place := range p.places {
		bytes += p.bytes[place]
	}
	if !p.repeats {
		return bytes
	}
	var repeated int64
	_ = p.open(func(s *session) error { // reading will meet any fault
		for group := range s.meta.RowGroups {
			repeated += p.repeatedBytes(s, group)
		}
		return nil
	})
	return max(bytes, repeated)
}

func (s *session) fieldBytes(field *pqarrow.SchemaField) (bytes int64) {
	for i := range field.Children {
		bytes += s.fieldBytes(&field.Children[i])
	}
	for i := 0; len(field.Children) == 0 && i < len(s.meta.RowGroups); i++ {
		if chunks := s.meta.RowGroups[i].Columns; field.ColIndex < len(chunks) && chunks[field.ColIndex].MetaData != nil {
			chunk := chunks[field.ColIndex].MetaData
			bytes += max(chunk.TotalUncompressedSize, 8*chunk.NumValues)
		}
	}
	return bytes
}

// Read hands the rows to use in batches, until it returns an error.
func (p *Parquet) Read(use func(arrow.Record) error) error {
	return p.ReadRows(func(int, int) bool { return true }, func(_ int, record arrow.Record) error { return use(record) })
}

// ErrChanged is for a file that no longer has the rows that it had when it was opened.
var ErrChanged = errors.New("the file changed while it was being read")

// ReadRows passes over the row groups that are not wanted, and gives use the index of each batch's first row.
func (p *Parquet) ReadRows(wanted func(from, to int) bool, use func(first int, record arrow.Record) error) error {
	return p.open(func(s *session) error {
		first := 0
		for group, meta := range s.meta.RowGroups {
			end := first + int(max(0, meta.NumRows))
			if end > p.rows {
				return ErrChanged
			}
			if wanted(first, end) {
				if err := p.readGroup(s, group, first, use); err != nil {
					return err
				}
			}
			first = end
		}
		if first < p.rows {
			return ErrChanged
		}
		return nil
	})
}

// A decoder gives a column's next rows.
type decoder func(rows int) (arrow.Array, error)

func (p *Parquet) readGroup(s *session, group, first int, use func(first int, record arrow.Record) error) error {
	meta := s.meta.RowGroups[group]
	if meta.NumRows <= 0 {
		return nil
	}
	decoders := make([]decoder, len(p.places))
	err := p.each(func(i int, field arrow.Field) (err error) {
		decoders[i], err = s.decoder(group, p.places[i], field.Type)
		return err
	})
	step := rowsPerBatch(meta.NumRows, max(decodedBytes(s.meta, group), p.repeatedBytes(s, group)))
	for left := int(meta.NumRows); err == nil && left > 0; left -= step {
		rows := min(step, left)
		values := make([]arrow.Array, len(decoders))
		err = p.each(func(i int, _ arrow.Field) (err error) {
			// Arrow takes a page that it cannot decode for the end of the column.
			values[i], err = decoders[i](rows)
			if err == nil && values[i].Len() != rows {
				return errCutShort
			}
			return err
		})
		if err == nil {
			at := first + int(meta.NumRows) - left
			err = use(at, p.record(values, at, rows))
		}
	}
	return err
}

var errCutShort = errors.New("the file is damaged: there are fewer values than its footer counts")

// decodedBytes allows for dictionaries and runs, in which a value takes less room than it will in memory.
func decodedBytes(meta *metadata.FileMetaData, group int) (bytes int64) {
	for _, chunk := range meta.RowGroups[group].Columns {
		if m := chunk.MetaData; m != nil {
			bytes += max(m.TotalUncompressedSize, 8*m.NumValues)
		}
	}
	return bytes
}

func (s *session) decoder(group, column int, want arrow.DataType) (decoder, error) {
	field := &s.reader.Manifest.Fields[column]
	leaf := field
	for leaf.Field.Type.ID() == arrow.LIST {
		leaf = &leaf.Children[0]
	}
	// Arrow reads the fields of a struct or map on goroutines of its own, where a panic would end the process.
	if len(leaf.Children) > 0 || !s.arrowCanDecode(group, leaf) {
		return s.fallbackDecoder(group, field, want)
	}
	reader, err := s.reader.GetFieldReader(context.Background(), column, map[int]bool{leaf.ColIndex: true}, []int{group})
	return func(rows int) (arrow.Array, error) {
		chunks, err := reader.NextBatch(int64(rows))
		if err != nil {
			return nil, err
		} else if len(chunks.Chunks()) != 1 {
			return nil, errCutShort
		}
		if leaf == field {
			return arrays.As(chunks.Chunk(0), want)
		}
		return relabel(chunks.Chunk(0).Data(), want)
	}, err
}

// relabel gives lists the type want without copying them, having checked that their values are all there.
func relabel(data arrow.ArrayData, want arrow.DataType) (arrow.Array, error) {
	list, ok := want.(*arrow.ListType)
	if !ok {
		return arrays.As(array.MakeFromData(data), want)
	}
	items, err := relabel(data.Children()[0], list.Elem())
	if err != nil {
		return nil, err
	}
	children := []arrow.ArrayData{items.Data()}
	lists := array.NewListData(array.NewData(want, data.Len(), data.Buffers(), children, data.NullN(), data.Offset()))
	if data.Len() > 0 && int(lists.Offsets()[data.Len()]) > items.Len() {
		return nil, errCutShort
	}
	return lists, nil
}

// arrowCanDecode reports a chunk that Arrow v15 decodes correctly. It lacks LZ4 and
// BYTE_STREAM_SPLIT, misreads negative decimals of more than 38 digits, lets INT96 times wrap,
// and knows no UUIDs; of the other encodings, it is trusted with the commonest only.
func (s *session) arrowCanDecode(group int, leaf *pqarrow.SchemaField) bool {
	chunk, err := s.meta.RowGroup(group).ColumnChunk(leaf.ColIndex)
	if err != nil {
		return false
	}
	_, err = compress.GetCodec(chunk.Compression())
	e := parquet.Encodings
	known := []parquet.Encoding{e.Plain, e.PlainDict, e.RLEDict, e.RLE, e.BitPacked}
	isUnknown := func(used parquet.Encoding) bool { return !slices.Contains(known, used) }
	return err == nil && !slices.ContainsFunc(chunk.Encodings(), isUnknown) &&
		chunk.Type() != parquet.Types.Int96 && leaf.Field.Type.ID() != arrow.DECIMAL256 &&
		!isUUID(s.meta.Schema.Column(leaf.ColIndex))
}
