package num

import "math"

// Rand is SplitMix64, which takes a few lines in any language, so that a result can be reproduced outside Go.
type Rand struct{ state uint64 }

// NewRand starts a sequence.
func NewRand(seed int) *Rand { return &Rand{uint64(seed)} }

// Uint64 also makes Rand a source for math/rand/v2.
func (r *Rand) Uint64() uint64 {
	r.state += 0x9E3779B97F4A7C15
	z := (r.state ^ r.state>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// Float is uniform in [0, 1).
func (r *Rand) Float() float64 { return float64(r.Uint64()>>11) / (1 << 53) }

// Normal is standard normal, by Marsaglia's polar method.
func (r *Rand) Normal() float64 {
	for {
		x, y := float64(2*r.Float())-1, float64(2*r.Float())-1
		if s := float64(x*x) + float64(y*y); s > 0 && s < 1 {
			return x * math.Sqrt(-2*math.Log(s)/s)
		}
	}
}

// Perm is a random order of 0 to n-1.
func (r *Rand) Perm(n int) []int {
	order := make([]int, n)
	for i := range order {
		j := int(r.Float() * float64(i+1))
		order[i], order[j] = order[j], i
	}
	return order
}
