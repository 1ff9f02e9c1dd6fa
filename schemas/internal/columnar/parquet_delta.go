package columnar

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// isDelta32 reports a chunk of 32-bit numbers that are all stored as differences. DuckDB takes those differences in
// 64 bits, so they may need 33, which parquet-go's 32-bit decoder turns into other numbers without an error.
func isDelta32(chunk format.ColumnMetaData) bool {
	isOther := func(e format.Encoding) bool {
		return e != format.DeltaBinaryPacked && e != format.RLE && e != format.BitPacked
	}
	return chunk.Type == format.Int32 && slices.Contains(chunk.Encoding, format.DeltaBinaryPacked) &&
		!slices.ContainsFunc(chunk.Encoding, isOther)
}

// delta32 decodes such a chunk in 64 bits and keeps the lower 32, which is right whichever width the writer used.
func (s *session) delta32(group, leaf int) (_ parquet.ValueReader, err error) {
	if s.widened == nil {
		s.widened, err = s.openWidened()
		if err != nil {
			return nil, err
		}
	}
	wide := parquet.NewColumnChunkValueReader(s.widened.RowGroups()[group].ColumnChunks()[leaf])
	return parquet.ValueReaderFunc(func(values []parquet.Value) (int, error) {
		n, err := wide.ReadValues(values)
		for i, v := range values[:n] {
			if !v.IsNull() {
				values[i] = parquet.Int32Value(int32(v.Int64())).Level(v.RepetitionLevel(), v.DefinitionLevel(), v.Column())
			}
		}
		return n, err
	}), nil
}

// openWidened opens the file as if a second footer followed it, which calls every INT32 an INT64.
// parquet-go has no other way to choose a decoder.
func (s *session) openWidened() (*parquet.File, error) {
	meta := *s.fallback.Metadata()
	meta.Schema = slices.Clone(meta.Schema)
	for i, element := range meta.Schema {
		if element.Type == thrift.New(format.Int32) {
			meta.Schema[i] = format.SchemaElement{
				Name: element.Name, RepetitionType: element.RepetitionType, Type: thrift.New(format.Int64),
			}
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &meta)
	if err != nil {
		return nil, err
	}
	footer = append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), "PAR1"...)
	return openFallback(extended{s.file, s.bytes, bytes.NewReader(footer)}, s.bytes+int64(len(footer)))
}

// extended is a file with more bytes after it. No read spans both, since a file ends in its own footer.
type extended struct {
	file io.ReaderAt
	size int64
	more io.ReaderAt
}

func (e extended) ReadAt(into []byte, offset int64) (int, error) {
	if offset < e.size {
		return e.file.ReadAt(into, offset)
	}
	return e.more.ReadAt(into, offset-e.size)
}
