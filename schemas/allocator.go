package schemas

import "github.com/apache/arrow/go/v15/arrow/memory"

// Arrow v15's Parquet writer enlarges its buffer of levels by 64 bytes for each row of a list, and always through the
// default allocator. With no room to spare, each row would copy the buffer, and a row group would take quadratic time.
func init() {
	if plain, is := memory.DefaultAllocator.(*memory.GoAllocator); is {
		memory.DefaultAllocator = roomyAllocator{plain}
	}
}

type roomyAllocator struct{ *memory.GoAllocator }

// Reallocate leaves a quarter to spare if a buffer grows by less than that.
func (a roomyAllocator) Reallocate(size int, b []byte) []byte {
	room := cap(b) + cap(b)/4
	if size <= cap(b) || size >= room {
		return a.GoAllocator.Reallocate(size, b)
	}
	return a.GoAllocator.Reallocate(room, b)[:size]
}
