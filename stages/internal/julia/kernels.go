package julia

// block is the number of pixels that the widest kernel iterates together. A row is padded to a multiple of it.
const block = 16

// An orbit is what the pixels of a row share: c1, ci, cj, ck, zj, zk, y and the bailout.
type orbit = [8]float64

type kernel struct {
	name string
	// survive counts the steps that each pixel takes before it escapes, up to steps.
	survive func(counts []int64, x []float64, o *orbit, steps int)
}

// supported lists what this CPU can run, the fastest last.
var (
	supported = append([]kernel{{"portable", survive}}, accelerated()...)
	active    = supported[len(supported)-1]
)

func survive(counts []int64, x []float64, o *orbit, steps int) {
	c1 := o[0]
	ci := o[1]
	cj := o[2]
	ck := o[3]
	zj := o[4]
	zk := o[5]
	y := o[6]
	bailout := o[7]
	for i, a := range x {
		b, j, k, n := y, zj, zk, 0
		for ; n < steps; n++ {
			aa := float64(a * a)
			bb := float64(b * b)
			jj := float64(j * j)
			kk := float64(k * k)
			twice := a + a
			if aa+bb+jj+kk > bailout {
				break
			}
			a = aa - bb - jj - kk + c1
			b = float64(twice*b) + ci
			j = float64(twice*j) + cj
			k = float64(twice*k) + ck
		}
		counts[i] = int64(n)
	}
}
