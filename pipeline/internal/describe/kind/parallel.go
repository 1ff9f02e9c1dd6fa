package kind

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Parallel calls work for 0 to n-1 on the cores that the call can get, and returns the error of the lowest index that failed.
func (c *Call) Parallel(ctx context.Context, n int, work func(i int) error) error {
	var (
		next    atomic.Int64
		helpers sync.WaitGroup
		mu      sync.Mutex
		first   = n
		failure error
	)
	step := func() bool {
		i := int(next.Add(1)) - 1
		if i >= n || ctx.Err() != nil {
			return false
		}
		if err := Recovered(func() error { return work(i) }); err != nil {
			next.Store(int64(n))
			mu.Lock()
			defer mu.Unlock()
			if i < first {
				first, failure = i, err
			}
		}
		return true
	}
	for more := true; more; more = step() {
		for waiting := n - int(next.Load()); waiting > 1; waiting-- {
			release, ok := c.ExtraCore()
			if !ok {
				break
			}
			helpers.Go(func() {
				defer release()
				for step() {
				}
			})
		}
	}
	helpers.Wait()
	if failure != nil {
		return failure
	}
	return ctx.Err()
}

// Recovered turns a panic into an error, so that it fails one job and not the run.
func Recovered(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the kind panicked, which is a bug in it: %v\n%s", p, debug.Stack())
		}
	}()
	return work()
}
