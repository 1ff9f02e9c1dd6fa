package schemas

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/schemas/internal/arrays"
	"github.com/fovea-dag/fovea/schemas/internal/columnar"
)

// batchBytes is about the size of a row group, and of a batch that is read.
const batchBytes = 8 << 20

// A Writer streams a table to Parquet. The same calls give the same bytes.
type Writer struct {
	out      *bufio.Writer
	file     *pqarrow.FileWriter
	shape    *Table
	pending  []*Table
	bytes    int
	features map[string]feature
}

// NewWriter starts a Parquet file on out, which it does not close.
func NewWriter(out io.Writer) *Writer {
	return &Writer{out: bufio.NewWriterSize(out, 1<<16), features: map[string]feature{}}
}

// Write appends rows. The first call, which may have no rows, fixes the columns.
func (w *Writer) Write(t *Table) error {
	t, err := t.remake(t.rows, arrays.As)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkUTF8(t), checkSeconds(t)); err != nil {
		return err
	}
	if w.file == nil {
		if err := w.start(t); err != nil {
			return err
		}
	}
	if !t.schema().Equal(w.shape.schema()) {
		return fmt.Errorf("a batch has the columns %s, and the first had %s", describe(t), describe(w.shape))
	}
	bytes := t.Size()
	groups := max(1, bytes/batchBytes)
	for i := range groups {
		w.pending = append(w.pending, t.Slice(t.rows*i/groups, t.rows*(i+1)/groups))
		w.bytes += bytes / groups
		if w.bytes >= batchBytes/2 {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) start(t *Table) error {
	if len(t.columns) == 0 {
		return errors.New("a table needs at least one column")
	}
	options := []parquet.WriterProperty{
		parquet.WithDictionaryDefault(false), // Arrow's fallback from a dictionary ranges over a map
		parquet.WithCreatedBy("fovea"),
		parquet.WithCompression(compress.Codecs.Snappy),
	}
	for _, c := range t.columns {
		if c.Type() == "binary" {
			options = append(options, parquet.WithStatsFor(c.Name, false)) // the least and greatest image are no use
		}
		if encoded.IsStruct(c.Array.DataType()) {
			options = append(options, parquet.WithStatsFor(c.Name+".bytes", false))
		}
	}
	t, err := t.Take(nil) // a slice would keep the first batch in memory
	if err != nil {
		return err
	}
	w.shape = t
	stored, err := t.remake(t.rows, storable)
	if err != nil {
		return err
	}
	schema := arrow.NewSchema(stored.schema().Fields(), w.metadata())
	w.file, err = pqarrow.NewFileWriter(schema, w.out, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	return err
}

func (w *Writer) flush() error {
	group, err := Concat(w.pending...)
	if err != nil {
		return err
	}
	w.pending, w.bytes = nil, 0
	if group.rows == 0 {
		return nil
	}
	group, err = group.remake(group.rows, storable)
	if err != nil {
		return err
	}
	return w.file.Write(group.record())
}

// storable turns durations, which Parquet lacks, into their numbers. It also swaps
// zones round: Arrow v15 marks a time as an instant if its zone is "" or UTC, and as local if it has any other.
func storable(values arrow.Array, plain arrow.DataType) (arrow.Array, error) {
	var retype func(int, arrow.DataType) (arrow.DataType, error)
	retype = func(_ int, t arrow.DataType) (arrow.DataType, error) {
		if t.ID() == arrow.DURATION {
			return arrow.PrimitiveTypes.Int64, nil
		}
		stamp, ok := t.(*arrow.TimestampType)
		if !ok {
			return arrays.MapChildren(t, retype)
		}
		zone := "UTC"
		if stamp.TimeZone == "" {
			zone = "Local"
		}
		return &arrow.TimestampType{Unit: stamp.Unit, TimeZone: zone}, nil
	}
	stored, _ := retype(0, plain) // fails for no plain type
	return arrays.As(values, stored)
}

// metadata holds the Arrow schema if Parquet's own would lose a duration or a zone's name. Readers then look only inside that.
func (w *Writer) metadata() *arrow.Metadata {
	entries := map[string]string{}
	if info := w.huggingFaceInfo(); info != "" {
		entries["huggingface"] = info
	}
	if slices.ContainsFunc(w.shape.columns, func(c Column) bool {
		return strings.Contains(c.Type(), "duration[") || strings.Contains(c.Type(), "tz=")
	}) {
		var message bytes.Buffer
		schema := arrow.NewSchema(w.shape.schema().Fields(), new(arrow.MetadataFrom(entries)))
		_ = ipc.NewWriter(&message, ipc.WithSchema(schema)).Close() // a Buffer cannot fail
		entries[columnar.SchemaKey] = base64.StdEncoding.EncodeToString(message.Bytes())
	}
	return new(arrow.MetadataFrom(entries))
}

var errNoColumns = errors.New("nothing was written, so the table has no columns")

// Close writes the remaining rows and the footer.
func (w *Writer) Close() error {
	if w.file == nil {
		return errNoColumns
	}
	if err := w.flush(); err != nil {
		return err
	}
	if err := w.file.Close(); err != nil {
		return err
	}
	return w.out.Flush()
}

func describe(t *Table) []string {
	return perColumn(t, func(c Column) string { return c.Name + ":" + c.Type() })
}
