package columnar

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
)

func (p *Parquet) repeatedBytes(s *session, group int) (bytes int64) {
	for _, place := range p.places {
		if place < len(s.reader.Manifest.Fields) { // unless the file has changed, which reading reports
			bytes += s.repeatedBytes(group, &s.reader.Manifest.Fields[place])
		}
	}
	return bytes
}

// repeatedBytes is what a field's texts or blobs would take if each were the longest of its dictionary,
// which the file stores once and memory must hold for every row.
func (s *session) repeatedBytes(group int, field *pqarrow.SchemaField) (bytes int64) {
	for i := range field.Children {
		bytes += s.repeatedBytes(group, &field.Children[i])
	}
	if len(field.Children) > 0 {
		return bytes
	}
	_ = guarded(func() error { // decoding will meet any fault, and name it
		chunk, err := s.meta.RowGroup(group).ColumnChunk(field.ColIndex)
		if err != nil || chunk.Type() != parquet.Types.ByteArray || !chunk.HasDictionaryPage() {
			return err
		}
		pages, err := s.reader.ParquetReader().RowGroup(group).GetColumnPageReader(field.ColIndex)
		if err != nil || !pages.Next() {
			return err
		}
		if dictionary, is := pages.Page().(*file.DictionaryPage); is {
			bytes = int64(longestEntry(dictionary.Data())) * chunk.NumValues()
		}
		return nil
	})
	return bytes
}

// longestEntry reads plain encoding, in which each has its length before it.
func longestEntry(page []byte) (longest int) {
	for len(page) >= 4 {
		length := min(int(binary.LittleEndian.Uint32(page)), len(page)-4)
		longest, page = max(longest, length), page[4+length:]
	}
	return longest
}
