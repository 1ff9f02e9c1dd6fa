package arrays

import (
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// ErrTooLarge is returned where Arrow's 32-bit offsets would wrap.
var ErrTooLarge = errors.New("it is too large to hold in one piece (2 GiB, or 2^31 numbers); work on fewer rows at a time")

// IsNull is Array.IsNull, which is false for the null type because it has no bitmap.
func IsNull(values arrow.Array, i int) bool {
	return values.DataType().ID() == arrow.NULL || values.IsNull(i)
}

// Take copies rows, where -1 is a null, into a new array of type want. That is the
// [PlainType] of values, or one with the same layout: a timestamp for an int64.
func Take(values arrow.Array, rows []int, want arrow.DataType) (arrow.Array, error) {
	switch a := values.(type) {
	case *array.Null:
		return array.NewNull(len(rows)), nil
	case array.ExtensionArray:
		return Take(a.Storage(), rows, want)
	case *array.Dictionary:
		entries := make([]int, len(rows))
		for i, row := range rows {
			entries[i] = -1
			if row >= 0 && a.IsValid(row) {
				entries[i] = a.GetValueIndex(row)
			}
		}
		return Take(a.Dictionary(), entries, want)
	}
	c := &copier{rows: make([]int, len(rows))}
	valid := make([]byte, bitutil.BytesForBits(int64(len(rows))))
	nulls := 0
	for i, row := range rows {
		c.rows[i] = row
		if row >= 0 && values.IsValid(row) {
			bitutil.SetBit(valid, i)
		} else {
			c.rows[i] = -1
			nulls++
		}
	}
	c.add(valid)
	if err := c.copy(values, want); err != nil {
		return nil, err
	}
	return array.MakeFromData(array.NewData(want, len(rows), c.buffers, c.children, nulls, 0)), nil
}

// A copier collects the buffers and children of a new array.
type copier struct {
	rows     []int
	buffers  []*memory.Buffer
	children []arrow.ArrayData
}

func (c *copier) add(buffer []byte) { c.buffers = append(c.buffers, memory.NewBufferBytes(buffer)) }

func (c *copier) copy(values arrow.Array, want arrow.DataType) error {
	switch a := values.(type) {
	case *array.Struct:
		for i, field := range want.(*arrow.StructType).Fields() {
			if err := c.child(a.Field(i), c.rows, field.Type); err != nil {
				return err
			}
		}
		return nil
	case array.ListLike:
		return c.lists(a, want.(arrow.ListLikeType).Elem())
	case interface{ Value(int) string }:
		return copyBytes(c, a.Value)
	case *array.Boolean:
		bits := make([]byte, bitutil.BytesForBits(int64(len(c.rows))))
		c.each(func(i, row int) { bitutil.SetBitTo(bits, i, a.Value(row)) })
		c.add(bits)
		return nil
	case *array.Date64:
		return c.days(a)
	}
	fixed, ok := want.(arrow.FixedWidthDataType)
	if !ok {
		return copyBytes(c, values.(interface{ Value(int) []byte }).Value)
	}
	width, data := fixed.BitWidth()/8, values.Data()
	out := make([]byte, width*len(c.rows))
	c.each(func(i, row int) { copy(out[i*width:], data.Buffers()[1].Bytes()[(data.Offset()+row)*width:][:width]) })
	c.add(out)
	return nil
}

func (c *copier) days(dates *array.Date64) (err error) {
	const perDay = 86_400_000
	days := make([]arrow.Date32, len(c.rows))
	c.each(func(i, row int) {
		day := dates.Value(row) / perDay
		if dates.Value(row)%perDay < 0 {
			day-- // division rounds towards 1970
		}
		if day < math.MinInt32 || day > math.MaxInt32 {
			err = fmt.Errorf("%d milliseconds from 1970 is too far for a date; check the unit that it was saved in",
				dates.Value(row))
		}
		days[i] = arrow.Date32(day)
	})
	c.add(arrow.Date32Traits.CastToBytes(days))
	return err
}

// each visits the rows that are not null.
func (c *copier) each(visit func(i, row int)) {
	for i, row := range c.rows {
		if row >= 0 {
			visit(i, row)
		}
	}
}

func (c *copier) child(values arrow.Array, rows []int, want arrow.DataType) error {
	taken, err := Take(values, rows, want)
	if err == nil {
		c.children = append(c.children, taken.Data())
	}
	return err
}

// offsets adds the buffer that tells where each row starts, and returns where the last ends.
func (c *copier) offsets(length func(row int) int) (total int, err error) {
	offsets := make([]int32, len(c.rows)+1)
	for i, row := range c.rows {
		if row >= 0 {
			total += length(row)
		}
		if total > math.MaxInt32 {
			return 0, ErrTooLarge
		}
		offsets[i+1] = int32(total)
	}
	c.add(arrow.Int32Traits.CastToBytes(offsets))
	return total, nil
}

func copyBytes[B string | []byte](c *copier, at func(row int) B) error {
	total, err := c.offsets(func(row int) int { return len(at(row)) })
	if err != nil {
		return err
	}
	out := make([]byte, 0, total)
	c.each(func(_, row int) { out = append(out, at(row)...) })
	c.add(out)
	return nil
}

func (c *copier) lists(a array.ListLike, want arrow.DataType) error {
	inside := true
	total, err := c.offsets(func(row int) int {
		from, to := a.ValueOffsets(row)
		inside = inside && 0 <= from && from <= to && to <= int64(a.ListValues().Len())
		return int(to - from)
	})
	if !inside {
		return errors.New("a list lies outside its values")
	} else if err != nil {
		return err
	}
	items := make([]int, 0, total)
	c.each(func(_, row int) {
		for at, end := a.ValueOffsets(row); at < end; at++ {
			items = append(items, int(at))
		}
	})
	return c.child(a.ListValues(), items, want)
}
