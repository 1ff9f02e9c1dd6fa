// Package bytepool lends the buffers that a picture passes through. New ones would cost a page fault for every 4 kB.
package bytepool

import (
	"math/bits"
	"sync"
)

// pools is indexed by the number of bits in a buffer's capacity.
var pools [64]sync.Pool

// Get returns n bytes, which may hold anything.
func Get(n int) []byte {
	if buffer, has := pools[bits.Len(uint(n))].Get().(*[]byte); has && cap(*buffer) >= n {
		return (*buffer)[:n]
	}
	return make([]byte, n)
}

// Put takes back a buffer that nothing refers to any more.
func Put(buffer []byte) { pools[bits.Len(uint(cap(buffer)))].Put(&buffer) }
