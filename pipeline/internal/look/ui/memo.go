package ui

import (
	"math"
	"sync"
)

// A memo computes each value once, however many ask for it at a time, and forgets those that were used longest ago. It keeps no error.
type memo[K comparable, V any] struct {
	budget int
	weigh  func(V) int

	mu          sync.Mutex
	entries     map[K]*memoEntry[V]
	held, clock int
}

type memoEntry[V any] struct {
	value        func() (V, error)
	weight, used int
}

func (m *memo[K, V]) limit(budget int, weigh func(V) int) {
	m.budget, m.weigh, m.entries = budget, weigh, map[K]*memoEntry[V]{}
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	entry := m.entries[key]
	if entry == nil {
		entry = &memoEntry[V]{value: sync.OnceValues(compute)}
		m.entries[key] = entry
	}
	m.clock++
	entry.used = m.clock
	m.mu.Unlock()

	value, err := entry.value()
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.entries[key] != entry || entry.weight > 0:
	case err != nil:
		delete(m.entries, key)
	default:
		entry.weight = max(1, m.weigh(value))
		m.held += entry.weight
		m.trim(entry)
	}
	return value, err
}

func (m *memo[K, V]) forget(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if entry := m.entries[key]; entry != nil {
		m.held -= entry.weight
		delete(m.entries, key)
	}
}

// trim keeps the newest, even if that alone is over the budget.
func (m *memo[K, V]) trim(newest *memoEntry[V]) {
	for m.held > max(m.budget, newest.weight) {
		var oldest K
		used := math.MaxInt
		for key, entry := range m.entries {
			if entry.weight > 0 && entry != newest && entry.used < used {
				oldest, used = key, entry.used
			}
		}
		m.held -= m.entries[oldest].weight
		delete(m.entries, oldest)
	}
}
