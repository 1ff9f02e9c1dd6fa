package columnar

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/decimal128"
	"github.com/apache/arrow/go/v15/arrow/decimal256"
	"github.com/apache/arrow/go/v15/arrow/float16"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
	"github.com/parquet-go/parquet-go"
)

// fallbackDecoder uses parquet-go, for the columns that Arrow cannot decode safely.
func (s *session) fallbackDecoder(group int, field *pqarrow.SchemaField, want arrow.DataType) (decoder, error) {
	root, err := s.newAssembler(group, field)
	if err != nil {
		return nil, err
	}
	return func(rows int) (arrow.Array, error) {
		b := array.NewBuilder(&boundedAllocator{}, want)
		for range rows {
			root.add(b)
		}
		for _, leaf := range root.leaves {
			if leaf.err != nil {
				return nil, leaf.err
			}
		}
		return b.NewArray(), nil
	}, nil
}

// A cursor walks the values of one leaf column. After the last, it gives nulls.
type cursor struct {
	values        parquet.ValueReader
	buffer, ahead []parquet.Value
	ended         bool
	err           error
}

func (s *session) newCursor(group, leaf int) (_ *cursor, err error) {
	if s.fallback == nil {
		s.fallback, err = openFallback(s.file, s.bytes)
		if err != nil {
			return nil, err
		}
	}
	values := parquet.ValueReader(parquet.NewColumnChunkValueReader(s.fallback.RowGroups()[group].ColumnChunks()[leaf]))
	if isDelta32(s.fallback.Metadata().RowGroups[group].Columns[leaf].MetaData) {
		values, err = s.delta32(group, leaf)
	}
	return &cursor{values: values, buffer: make([]parquet.Value, 256)}, err
}

func openFallback(in io.ReaderAt, size int64) (*parquet.File, error) {
	return parquet.OpenFile(in, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

func (c *cursor) peek() parquet.Value {
	if len(c.ahead) == 0 && !c.ended {
		n, err := c.values.ReadValues(c.buffer)
		c.ahead, c.ended = c.buffer[:n], err != nil || n == 0
		if !errors.Is(err, io.EOF) {
			c.err = err
		}
	}
	if len(c.ahead) == 0 {
		return parquet.Value{}
	}
	return c.ahead[0]
}

func (c *cursor) next() parquet.Value {
	v := c.peek()
	if len(c.ahead) > 0 {
		c.ahead = c.ahead[1:]
	} else if c.err == nil {
		c.err = errCutShort
	}
	return v
}

// An assembler rebuilds a field from its leaves, by the definition and repetition level of each value.
type assembler struct {
	defined, repeated int
	children          []*assembler
	leaves            []*cursor
}

func (s *session) newAssembler(group int, field *pqarrow.SchemaField) (*assembler, error) {
	a := &assembler{defined: int(field.LevelInfo.DefLevel), repeated: int(field.LevelInfo.RepLevel)}
	if len(field.Children) == 0 {
		leaf, err := s.newCursor(group, field.ColIndex)
		a.leaves = []*cursor{leaf}
		return a, err
	}
	for i := range field.Children {
		child, err := s.newAssembler(group, &field.Children[i])
		if err != nil {
			return nil, err
		}
		a.children = append(a.children, child)
		a.leaves = append(a.leaves, child.leaves...)
	}
	return a, nil
}

func (a *assembler) add(b array.Builder) {
	first := a.leaves[0]
	level := first.peek().DefinitionLevel()
	list, isList := b.(array.ListLikeBuilder)
	if level < a.defined || len(first.ahead) == 0 {
		if isList && level == a.defined-1 {
			list.Append(true) // a list's own level says that it has an item
		} else {
			b.AppendNull()
		}
		for _, leaf := range a.leaves {
			leaf.next()
		}
		return
	}
	if record, ok := b.(*array.StructBuilder); ok {
		record.Append(true)
		for i, child := range a.children {
			child.add(record.FieldBuilder(i))
		}
	} else if isList {
		list.Append(true)
		for more := true; more; more = first.peek().RepetitionLevel() == a.repeated {
			a.children[0].add(list.ValueBuilder())
		}
	} else {
		addValue(b, first.next())
	}
}

func addValue(b array.Builder, v parquet.Value) {
	switch b := b.(type) {
	case *array.BooleanBuilder:
		b.Append(v.Boolean())
	case *array.Float16Builder:
		b.Append(float16.FromBits(binary.LittleEndian.Uint16(v.ByteArray())))
	case *array.Float32Builder:
		b.Append(v.Float())
	case *array.Float64Builder:
		b.Append(v.Double())
	case *array.Decimal128Builder:
		b.Append(decimal128.FromBigInt(unscaled(v)))
	case *array.Decimal256Builder:
		b.Append(decimal256.FromBigInt(unscaled(v)))
	case *array.StringBuilder:
		if id := v.ByteArray(); v.Kind() == parquet.FixedLenByteArray {
			b.Append(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
		} else {
			b.BinaryBuilder.Append(id)
		}
	case *array.TimestampBuilder:
		if v.Kind() == parquet.Int96 {
			b.Append(ticks(int96Time(v), b.Type().(*arrow.TimestampType).Unit))
		} else {
			b.Append(arrow.Timestamp(v.Int64()))
		}
	case interface{ Append([]byte) }:
		b.Append(v.ByteArray())
	default:
		n := integer(v)
		added := addAs[int8](b, n) || addAs[int16](b, n) || addAs[int32](b, n) || addAs[int64](b, n) ||
			addAs[uint8](b, n) || addAs[uint16](b, n) || addAs[uint32](b, n) || addAs[uint64](b, n) ||
			addAs[arrow.Date32](b, n) || addAs[arrow.Time32](b, n) || addAs[arrow.Time64](b, n) ||
			addAs[arrow.Duration](b, n)
		if !added {
			b.AppendNull() // the null type
		}
	}
}

func addAs[N int8 | int16 | ~int32 | ~int64 | uint8 | uint16 | uint32 | uint64](b array.Builder, n int64) bool {
	typed, ok := b.(interface{ Append(N) })
	if ok {
		typed.Append(N(n))
	}
	return ok
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// unscaled reads a decimal's digits, which as bytes are big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(integer(v))
	}
	bytes := v.ByteArray()
	n := new(big.Int).SetBytes(bytes)
	if bytes[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	return n
}
