package view

import "slices"

// An exposure is the histogram of grey images of one whole-numbered type.
type exposure struct {
	counts []int
	mixed  bool // some image was in colour, or of another type
}

func (e *exposure) add(samples []float64, white float64, channels int) {
	if e.counts == nil {
		e.counts = make([]int, int(white)+1)
	}
	e.mixed = e.mixed || white == 0 || channels != 1 || len(e.counts) != int(white)+1
	if !e.mixed {
		for _, sample := range samples {
			e.counts[int(sample)]++
		}
	}
}

// brightened is the range of values to spread from black to white, or nil if the images can be seen as they are.
// The least value does not count, since it may be the background of something bright.
func (e *exposure) brightened() []float64 {
	least := slices.IndexFunc(e.counts, func(n int) bool { return n > 0 })
	if e.mixed || least < 0 {
		return nil
	}
	above, total := e.counts[least+1:], 0
	for _, n := range above {
		total += n
	}
	percentile := func(p int) int {
		seen := 0
		return least + 1 + slices.IndexFunc(above, func(n int) bool { seen += n; return 100*seen >= p*total })
	}
	if total == 0 || percentile(75) >= len(e.counts)/8 {
		return nil
	}
	return []float64{float64(least), float64(percentile(97))}
}
