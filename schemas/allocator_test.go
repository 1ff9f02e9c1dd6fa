package schemas

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"testing"
)

func TestWritingShortListsAllocatesInProportion(t *testing.T) {
	table := NewTable(NewColumn("v", slices.Repeat([][]float64{make([]float64, 32)}, 10_000)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w := NewWriter(io.Discard)
	if err := errors.Join(w.Write(table), w.Close()); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > 50*table.Size() {
		t.Errorf("%d bytes for a table of %d", allocated, table.Size())
	}
}
