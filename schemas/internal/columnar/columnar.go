// Package columnar reads Parquet and Arrow IPC files as Arrow records of plain types.
package columnar

import (
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/fovea-dag/fovea/internal/machine"
	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// A batch has at most batchRows rows, and about batchBytes bytes.
const (
	batchBytes = 8 << 20
	batchRows  = 1 << 16
)

func rowsPerBatch(rows, bytes int64) int {
	return int(min(batchRows, max(1, rows/max(1, bytes/batchBytes))))
}

// guarded turns a decoder's panic into an error. It reaches only this
// goroutine, so nothing that it guards may start another.
func guarded(decode func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the file is damaged, or uses something that is not supported (%v)", p)
		}
	}()
	return decode()
}

// A boundedAllocator panics at an implausible size from a damaged file.
// A panic can be recovered from, and running out of memory cannot.
type boundedAllocator struct {
	memory.GoAllocator
	// fileBytes, if set, also refuses more than such a file could unpack to. No codec passes 1 to 40,000.
	fileBytes int64
}

func (w *boundedAllocator) Allocate(size int) []byte { return w.Reallocate(size, nil) }

func (w *boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size > 1<<24 && (uint64(size) > machine.Memory()/2 || w.fileBytes > 0 && int64(size)/40_000 > w.fileBytes) {
		panic(fmt.Sprintf("it asks for %d bytes in one piece", size))
	}
	if old == nil {
		return w.GoAllocator.Allocate(size)
	}
	return w.GoAllocator.Reallocate(size, old)
}

// columns are those of a file that are to be read.
type columns struct {
	schema  *arrow.Schema
	places  []int       // of each that the file stores
	index   *rangeIndex // the last, if pandas stored only its start and step
	skipped []string
	rows    int
}

// choose keeps the columns that are not skipped, and refuses by name one that has no type.
// pandas is the file's metadata under [pandasKey].
func (c *columns) choose(names, skip []string, pandas string, typeOf func(i int) (arrow.DataType, error)) error {
	var fields []arrow.Field
	for i, name := range names {
		if nfc.Contains(skip, name) {
			c.skipped = append(c.skipped, name)
			continue
		}
		t, err := typeOf(i)
		if err != nil {
			return fmt.Errorf("column %q: %w; save it as another type, or leave it out with the drop of table.import", name, err)
		}
		fields = append(fields, arrays.Field(name, t))
		c.places = append(c.places, i)
	}
	index := namedRange(pandas, c.rows)
	if index != nil && !nfc.Contains(names, index.Name) {
		c.index = index
		fields = append(fields, arrays.Field(index.Name, arrow.PrimitiveTypes.Int64))
	}
	c.schema = arrow.NewSchema(fields, nil)
	return nil
}

// record makes a batch of the stored columns' values, which start at the file's row first.
func (c *columns) record(values []arrow.Array, first, rows int) arrow.Record {
	if c.index != nil {
		values = append(values, c.index.values(first, rows))
	}
	return array.NewRecord(c.schema, values, int64(rows))
}

// Skipped names the columns that were left out.
func (c *columns) Skipped() []string { return c.skipped }

// Schema lists the columns.
func (c *columns) Schema() *arrow.Schema { return c.schema }

// Rows is the number of rows.
func (c *columns) Rows() int { return c.rows }

// each decodes something for every column, and names the one that fails.
func (c *columns) each(decode func(i int, field arrow.Field) error) error {
	for i := range c.places {
		field := c.schema.Field(i)
		if err := guarded(func() error { return decode(i, field) }); err != nil {
			return fmt.Errorf("column %q: %w", field.Name, err)
		}
	}
	return nil
}
