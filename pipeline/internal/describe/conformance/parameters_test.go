package conformance

import (
	"context"
	"flag"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/internal/machine"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
)

const (
	// The kinds are told that the machine is small, so that one which ignores that is found before it does harm.
	memory = 64 << 20
	// A kind's own estimate is rough, and the heap holds garbage too.
	mostHeap = 6 * memory
)

var working = flag.Duration("working", 40*time.Millisecond,
	"cancel a kind that is still at work after this long; seconds find memory that grows slowly")

// extremeParameters sets all sizes to their largest and, among the long tests, each number in turn to the ends of its range.
// The kind must finish, refuse, or work within the memory until it is cancelled.
func extremeParameters(t *testing.T, j job) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("large sizes take too long under the race detector")
	}
	defer func(actual func() uint64) { machine.Memory = actual }(machine.Memory)
	machine.Memory = func() uint64 { return memory }
	all := j.with
	for _, p := range j.kind.Params {
		values := extremes(p, p.Type, j.with.Get(p.Name))
		for _, value := range values {
			if !testenv.IsLong() {
				break
			}
			pair := node.Pair{Key: parse(p.Name), Value: value}
			withinMemory(t, job{j.kind, j.with.With(pair), j.inputs}, fmt.Sprintf("%s: %.100s", p.Name, value))
		}
		if p.Type.Name == "integer" && !j.with.Get(p.Name).IsNull() {
			all = all.With(node.Pair{Key: parse(p.Name), Value: values[0]})
		}
	}
	withinMemory(t, job{j.kind, all, j.inputs}, "every whole number large")
}

// extremes are values for a parameter, or for the part of it that has the type t and is now given.
func extremes(p params.Param, t *params.Type, given *node.Node) (values []*node.Node) {
	switch t.Name {
	case "integer", "number":
		low, high := -1e300, 1e300
		if t.Name == "integer" {
			low, high = -1, 1<<62
		}
		for _, bound := range p.Bounds {
			switch bound.Tag {
			case "min":
				low = bound.Limit
			case "above":
				low = math.Nextafter(bound.Limit, math.Inf(1))
			case "max":
				high = bound.Limit
			case "below":
				high = math.Nextafter(bound.Limit, math.Inf(-1))
			}
		}
		for _, v := range slices.Compact([]float64{min(high, 1e9), high, low}) {
			values = append(values, parse(strconv.FormatFloat(v, map[string]byte{"integer": 'f', "number": 'g'}[t.Name], -1, 64)))
		}
	case "list":
		items := given.AsList()
		if len(items) == 0 && t.Elem.Fields == nil {
			items = parse("[1, 2]").Items // most lists of numbers that may be empty are a range or a size
		}
		for _, i := range slices.Compact([]int{0, len(items) - 1})[:min(2, len(items))] {
			for _, value := range extremes(p, t.Elem, items[i]) {
				changed := slices.Replace(slices.Clone(items), i, i+1, value)
				values = append(values, &node.Node{Pos: value.Pos, Shape: node.List, Items: changed})
			}
		}
	case "record":
		for _, field := range t.Fields {
			for _, value := range extremes(field, field.Type, given.Get(field.Name)) {
				values = append(values, given.With(node.Pair{Key: parse(field.Name), Value: value}))
			}
		}
	}
	return values
}

func withinMemory(t *testing.T, j job, what string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	finished, peak := make(chan struct{}), make(chan uint64)
	go func() {
		heap, most := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		for start, more := time.Now(), true; more; {
			select {
			case <-finished:
				more = false
			case <-time.After(2 * time.Millisecond):
			}
			metrics.Read(heap)
			most = max(most, heap[0].Value.Uint64())
			if most > 8*mostHeap {
				panic(fmt.Sprintf("%s, %s: it took %d MB", j.kind.Name, what, most>>20)) // before it takes the machine's
			}
			if time.Since(start) > *working {
				cancel()
			}
		}
		peak <- most
	}()
	_, err := j.run(ctx, t, what, 0)
	t.Logf("%s: %v", what, err)
	close(finished)
	most := <-peak
	if most > mostHeap {
		t.Errorf("%s: it took %d MB of a machine of %d; call job.Need first", what, most>>20, memory>>20)
	}
	if most > memory {
		runtime.GC()
	}
}
