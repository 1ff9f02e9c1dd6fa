package textual

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// A batcher builds records of about batchBytes.
type batcher struct {
	*array.RecordBuilder
	use   func(arrow.Record) error
	bytes int
}

func newBatcher(schema *arrow.Schema, use func(arrow.Record) error) *batcher {
	return &batcher{RecordBuilder: array.NewRecordBuilder(memory.DefaultAllocator, schema), use: use}
}

func (b *batcher) endRow(bytes int) error {
	b.bytes += max(bytes, 8*len(b.Fields()))
	if b.bytes < batchBytes {
		return nil
	}
	return b.finish(nil)
}

func (b *batcher) finish(err error) error {
	if err != nil || b.bytes == 0 {
		return err
	}
	b.bytes = 0
	return b.use(b.NewRecord())
}
