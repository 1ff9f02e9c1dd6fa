// Package parallel does the same work on many items at once.
package parallel

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Each works on at most limit items at a time. It returns the first error, after which it starts no more.
func Each[T any](limit int, items []T, work func(T) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(limit)
	for _, item := range items {
		if failed.Err() == nil {
			group.Go(func() error { return work(item) })
		}
	}
	return group.Wait()
}
