package columnar

import (
	"encoding/json"
	"math/big"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// pandasKey is where a file's metadata describes the data frame that it was written from.
const pandasKey = "pandas"

// A rangeIndex is row labels in even steps, which pandas stores in the metadata and not as a column.
// set_index makes one of any column such as 1, 2, 3.
type rangeIndex struct {
	Kind, Name        string
	Start, Stop, Step int64
}

// namedRange finds the index of a file of so many rows, or returns nil. One with no name is only the rows' numbers,
// and one of another length was copied from a table that the file is a part of.
func namedRange(metadata string, rows int) *rangeIndex {
	var frame struct {
		Indexes []rangeIndex `json:"index_columns"`
	}
	if json.Unmarshal([]byte(metadata), &frame) != nil || len(frame.Indexes) != 1 { // a stored index is a string here
		return nil
	}
	index := &frame.Indexes[0]
	if index.Kind != "range" || index.Name == "" || index.Step == 0 || index.length().Cmp(big.NewInt(int64(rows))) != 0 {
		return nil
	}
	return index
}

// length is that of Python's range(Start, Stop, Step).
func (r *rangeIndex) length() *big.Int {
	span := new(big.Int).Sub(big.NewInt(r.Stop), big.NewInt(r.Start))
	step := big.NewInt(r.Step)
	if span.Sign() != step.Sign() {
		return new(big.Int)
	}
	span.Add(span, big.NewInt(r.Step-int64(step.Sign()))) // so that the division rounds up
	return span.Quo(span, step)
}

func (r *rangeIndex) values(first, rows int) arrow.Array {
	b := array.NewInt64Builder(memory.DefaultAllocator)
	for i := range rows {
		b.Append(r.Start + int64(first+i)*r.Step)
	}
	return b.NewArray()
}
