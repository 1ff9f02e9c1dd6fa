package keyed

import (
	"iter"

	"github.com/fovea-dag/fovea/schemas"
)

// Zip reads two tables of one length side by side, and hands use the same rows of each: at least once, perhaps with none.
func Zip(left, right *schemas.Reader, use func(first int, left, right *schemas.Table) error) error {
	next, stop := iter.Pull2(ahead(right, func(t *schemas.Table) *schemas.Table { return t }))
	defer stop()
	first := 0
	var held *schemas.Table
	for batch, err := range left.Batches() {
		for err == nil && (held == nil || batch.Len() > 0) {
			if held == nil || held.Len() == 0 {
				held, err, _ = next() // a reader yields an error if its rows run out
			}
			if err == nil {
				n := min(batch.Len(), held.Len())
				err = use(first, batch.Slice(0, n), held.Slice(0, n))
				first, batch, held = first+n, batch.Slice(n, batch.Len()), held.Slice(n, held.Len())
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ahead reads the next batch on another core while the last is used.
func ahead[T any](reader *schemas.Reader, convert func(*schemas.Table) T) iter.Seq2[T, error] {
	type item struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		items, stop := make(chan item), make(chan struct{})
		go func() {
			defer close(items)
			for batch, err := range reader.Batches() {
				next := item{err: err}
				if err == nil {
					next.value = convert(batch)
				}
				select {
				case items <- next:
				case <-stop:
					return
				}
			}
		}()
		defer func() {
			close(stop)
			for range items { //nolint:revive // which waits for the reader to let go of its files
			}
		}()
		for next := range items {
			if !yield(next.value, next.err) {
				return
			}
		}
	}
}
