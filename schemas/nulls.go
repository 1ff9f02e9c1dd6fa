package schemas

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// NewColumnWithNulls is [NewColumn], with a null in each row where null is true.
func NewColumnWithNulls[V Value](name string, values []V, null []bool) Column {
	full := build(values)
	valid := make([]byte, bitutil.BytesForBits(int64(len(values))))
	missing := 0
	for i := range values {
		if null[i] || full.IsNull(i) {
			missing++
		} else {
			bitutil.SetBit(valid, i)
		}
	}
	data := full.Data()
	buffers := append([]*memory.Buffer{memory.NewBufferBytes(valid)}, data.Buffers()[1:]...)
	return Column{name, array.MakeFromData(array.NewData(data.DataType(), data.Len(), buffers, data.Children(), missing, 0))}
}

// ValuesOrZero is [Values] for a column that may hold nulls, which read as the zero V.
func ValuesOrZero[V Value](c Column) ([]V, error) {
	values := make([]V, c.Array.Len())
	if err := c.read(values); err != nil {
		return nil, err
	}
	for i := range values {
		if c.IsNull(i) {
			values[i] = *new(V)
		}
	}
	return values, nil
}

// IsNull reports a missing value.
func (c Column) IsNull(row int) bool { return arrays.IsNull(c.Array, row) }

func nulls(of arrow.DataType, n int) arrow.Array {
	b := array.NewBuilder(heap, of)
	b.AppendNulls(n)
	return b.NewArray()
}
