package rows

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// A Digest is the SHA-256 of a row's values, and of its columns' names and types.
type Digest = [sha256.Size]byte

// Columns spells each column's name and type.
func Columns(t *schemas.Table) []string {
	return xslices.Map(t.Columns(), func(c schemas.Column) string { return fmt.Sprintf("%+q %s", c.Name, c.Type()) })
}

// Digests names each row. Rows that differ in any bit, or in a null, have different digests.
func Digests(t *schemas.Table) []Digest {
	head := sha256.Sum256(fmt.Append(nil, Columns(t)))
	columns, text := t.Columns(), head[:]
	return xslices.Generate(t.Len(), func(row int) Digest {
		text = appendRow(text[:len(head)], columns, row)
		return sha256.Sum256(text)
	})
}

func appendRow(text []byte, columns []schemas.Column, row int) []byte {
	for _, c := range columns {
		text = appendValue(text, c.Array, row)
	}
	return text
}

// Marks that start a value, or the items of a list.
const (
	null byte = iota
	present
	packed
)

// appendValue is the same for any layout of the same values, and never the start of another value of their type.
func appendValue(text []byte, values arrow.Array, i int) []byte {
	if isNull(values, i) {
		return append(text, null)
	}
	switch a := values.(type) {
	case *array.Dictionary:
		return appendValue(text, a.Dictionary(), a.GetValueIndex(i))
	case array.ExtensionArray:
		return appendValue(text, a.Storage(), i)
	}
	text = append(text, present)
	if width := widthOf(values); width > 0 {
		return append(text, fixedBytes(values, width, i, i+1)...)
	}
	switch a := values.(type) {
	case interface{ Value(int) []byte }:
		return append(binary.AppendUvarint(text, uint64(len(a.Value(i)))), a.Value(i)...)
	case *array.Struct:
		for field := range a.NumField() {
			text = appendValue(text, a.Field(field), i)
		}
		return text
	case array.ListLike:
		from, to := a.ValueOffsets(i)
		return appendItems(text, a.ListValues(), int(from), int(to))
	}
	word := values.ValueStr(i) // text, true or false
	return append(binary.AppendUvarint(text, uint64(len(word))), word...)
}

func appendItems(text []byte, items arrow.Array, from, to int) []byte {
	text = binary.AppendUvarint(text, uint64(to-from))
	width := widthOf(items)
	for i := from; i < to && width > 0 && items.NullN() > 0; i++ {
		if items.IsNull(i) {
			width = 0
		}
	}
	if width > 0 && from < to {
		return append(append(text, packed), fixedBytes(items, width, from, to)...)
	}
	for i := from; i < to; i++ {
		text = appendValue(text, items, i)
	}
	return text
}

// isNull also knows the type null, which has no bitmap to say so.
func isNull(values arrow.Array, i int) bool {
	return values.DataType().ID() == arrow.NULL || values.IsNull(i)
}

// widthOf is the bytes that each value takes, or 0 if they are not laid side by side.
func widthOf(values arrow.Array) int {
	fixed, is := values.DataType().(arrow.FixedWidthDataType)
	if !is || fixed.ID() == arrow.DICTIONARY {
		return 0
	}
	return fixed.BitWidth() / 8
}

func fixedBytes(values arrow.Array, width, from, to int) []byte {
	data := values.Data()
	return data.Buffers()[1].Bytes()[(data.Offset()+from)*width : (data.Offset()+to)*width]
}
