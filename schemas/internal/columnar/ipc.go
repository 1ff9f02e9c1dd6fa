package columnar

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/arrio"
	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// IPC is an Arrow file (Feather version 2) or stream whose batches have been counted.
type IPC struct {
	columns
	path     string
	isStream bool
	bytes    int64
}

type recordReader interface {
	arrio.Reader
	Schema() *arrow.Schema
}

// OpenIPC reads the schema and the header of each batch.
func OpenIPC(path string, isStream bool, skip []string) (*IPC, error) {
	f := &IPC{path: path, isStream: isStream}
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return nil, err
	}
	f.bytes = info.Size()
	return f, guarded(func() error {
		var o outline
		read := o.readFile
		if isStream {
			read = o.readStream
		}
		if err := read(in, f.bytes); err != nil {
			return err
		}
		f.rows = o.rows
		reader, err := f.reader(in)
		if err != nil {
			return withColumnName(err, o.names)
		}
		schema := reader.Schema()
		pandas, _ := schema.Metadata().GetValue(pandasKey)
		return f.choose(o.names, skip, pandas, func(i int) (arrow.DataType, error) {
			return arrays.PlainType(schema.Field(i).Type)
		})
	})
}

// withColumnName names the column whose type is too new for Arrow v15, whose own error gives only the column's number.
func withColumnName(err error, names []string) error {
	for i, name := range names {
		if _, cause, found := strings.Cut(err.Error(), fmt.Sprintf("could not convert field %d from flatbuf", i)); found {
			return fmt.Errorf("column %q: its type is not supported (%s); save it as another type",
				name, cause[strings.LastIndex(cause, ": ")+2:])
		}
	}
	return err
}

func (f *IPC) reader(in *os.File) (recordReader, error) {
	if f.isStream {
		return ipc.NewReader(bufio.NewReader(in), ipc.WithAllocator(&boundedAllocator{fileBytes: f.bytes}))
	}
	return ipc.NewFileReader(in, ipc.WithAllocator(&boundedAllocator{fileBytes: f.bytes}))
}

// Read hands the rows to use in batches, until it returns an error.
func (f *IPC) Read(use func(arrow.Record) error) error {
	in, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer in.Close()
	var reader recordReader
	err = guarded(func() (err error) {
		reader, err = f.reader(in)
		return err
	})
	for left := f.rows; err == nil && left > 0; {
		var record arrow.Record
		err = guarded(func() (err error) {
			record, err = reader.Read()
			return err
		})
		if errors.Is(err, io.EOF) {
			return errCutShort
		} else if err != nil {
			return fmt.Errorf("from row %d on: %w", f.rows-left+1, err)
		}
		err = f.split(record, f.rows-left, use)
		left -= int(record.NumRows())
	}
	return err
}

// split copies a record in pieces. Arrow checks no offset that it reads, and the copy does.
func (f *IPC) split(record arrow.Record, first int, use func(arrow.Record) error) error {
	step := rowsPerBatch(int64(f.rows), f.bytes)
	for from := 0; from < int(record.NumRows()); from += step {
		rows := arrays.Span(from, min(from+step, int(record.NumRows())))
		values := make([]arrow.Array, len(f.places))
		err := f.each(func(i int, field arrow.Field) (err error) {
			values[i], err = arrays.Take(record.Column(f.places[i]), rows, field.Type)
			return err
		})
		if err == nil {
			err = use(f.record(values, first+from, len(rows)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
