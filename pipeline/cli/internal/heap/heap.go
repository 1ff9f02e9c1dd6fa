// Package heap keeps the garbage collector idle while less than about 50 MB are in
// use, which most commands never reach. It is a package of its own so that this
// starts before the libraries' start-up has set off a collection.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// ballast counts as live, and takes no memory that is not written.
var ballast []byte //nolint:unused // it works by being held

// limit is the one to set after the first collection.
var limit atomic.Int64

// Limit has the collector work hard from about so many bytes, unless the user has said otherwise.
func Limit(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		limit.Store(bytes)
		debug.SetMemoryLimit(bytes)
	}
}

func init() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// A limit, not a large percentage: on busy cores the clean-up runs late, and a percentage would multiply the heap until then.
	percent := debug.SetGCPercent(-1)
	limit.Store(debug.SetMemoryLimit(64 << 20))
	runtime.AddCleanup(new(*int), func(struct{}) {
		ballast = make([]byte, 24<<20)
		debug.SetMemoryLimit(limit.Load())
		pace(percent)
	}, struct{}{})
}

// large is the live heap from which room to double would be much memory.
const large = 128 << 20

// spare is the least room above that.
const spare = 96 << 20

// peak is the most that has been live.
var peak int64

// pace collects more often while the heap is large, and looks again after each collection. A collection costs only
// what has pointers, so pixels and numbers need little room to spare; and under a limit, freed pages go back to the system at once.
func pace(usual int) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, pointers := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
	peak = max(peak, live)
	if live > large {
		ballast = nil
		debug.SetGCPercent(usual / 2)
	} else {
		debug.SetGCPercent(usual)
	}
	if peak > large {
		debug.SetMemoryLimit(min(limit.Load(), peak+max(spare, peak/8, 2*pointers)))
	}
	runtime.AddCleanup(new(*int), pace, usual)
}
