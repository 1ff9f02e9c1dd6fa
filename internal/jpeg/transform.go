package jpeg

import "math"

// A block is 8 x 8 coefficients. Rows are interleaved in pairs, which is how vector instructions multiply and add.
type block [64]int16

func indexOf(row, column int) int { return row/2*16 + 2*column + row%2 }

const pastTheEnd = 64

// place is where in a block each coefficient of the zigzag order goes (figure A.6).
var place = func() (place [256]uint8) {
	for k := range place {
		place[k] = pastTheEnd
	}
	k := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i++ {
			row := i
			if diagonal%2 == 0 {
				row = diagonal - i
			}
			place[k] = uint8(indexOf(row, diagonal-row))
			k++
		}
	}
	return place
}()

// A transform is an inverse DCT in whole numbers, from 8 coefficients to side samples. It is applied down the
// columns, keeping two bits of fraction, and then along the rows.
type transform struct {
	side, shift int
	// weights has a row for each sample. They are negated, since 32768 does not fit and -32768 does.
	weights [64]int16
	// transposed has them in the order of a block, with a column for each sample.
	transposed block
}

// newTransform takes the weights of the first half of the samples. The second mirrors it, with odd frequencies negated.
func newTransform(shift int, half ...[8]int) *transform {
	t := &transform{side: 2 * len(half), shift: shift}
	for i, row := range half {
		for k, weight := range row {
			t.weights[8*i+k], t.weights[8*(t.side-1-i)+k] = int16(-weight), int16(-weight*(1-2*(k%2)))
		}
	}
	for i, weight := range t.weights {
		t.transposed[indexOf(i%8, i/8)] = weight
	}
	return t
}

// transforms is indexed by side. The weights for 8 are 2^13 √2 cos((2i+1)kπ/16), as the factorisation of Loeffler, Ligtenberg
// and Moschytz (1989) rounds them. The others are their sums over neighbouring samples.
var transforms = [...]*transform{
	8: newTransform(11,
		[8]int{8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
		[8]int{8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
		[8]int{8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
		[8]int{8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363}),
	4: newTransform(12,
		[8]int{16384, 20995, 15137, 7373, 0, -4926, -6270, -4176},
		[8]int{16384, 8697, -15137, -17799, 0, 11893, 6270, -1730}),
	2: newTransform(13,
		[8]int{32768, 29692, 0, -10426, 0, 6967, 0, -5906}),
}

// paint turns the block at row y and column x into samples.
func (d *decoder) paint(c *component, b *block, y, x int) {
	switch c.side {
	case 0:
	case 1:
		c.samples[y*c.stride+x] = clamp((int32(b[0])*int32(c.quantiser[0])+4)>>3 + 128)
	default:
		d.invert(transforms[c.side], c.samples[(y*c.stride+x)*c.side:], c.stride, b, c.quantiser)
	}
}

func clamp(v int32) byte { return byte(min(max(v, 0), 255)) }

func invert(t *transform, out []byte, stride int, b, quantiser *block) {
	var between [8][8]int32
	var line, sums [8]int32
	for x := range 8 {
		for k := range line {
			line[k] = int32(b[indexOf(k, x)] * quantiser[indexOf(k, x)])
		}
		if line == [8]int32{} {
			continue
		}
		t.apply(&sums, &line, 1<<(t.shift-1))
		for y := range t.side {
			between[y][x] = min(max(sums[y]>>t.shift, math.MinInt16), math.MaxInt16)
		}
	}
	for y := range t.side {
		t.apply(&sums, &between[y], 257<<(t.shift+6)) // 128.5, to centre and round
		for x, sum := range sums[:t.side] {
			out[y*stride+x] = clamp(sum >> (t.shift + 7))
		}
	}
}

func (t *transform) apply(sums, in *[8]int32, bias int32) {
	for i := range t.side / 2 {
		w := (*[8]int16)(t.weights[8*i:])
		even := bias - int32(w[0])*in[0] - int32(w[2])*in[2] - int32(w[4])*in[4] - int32(w[6])*in[6]
		odd := int32(w[1])*in[1] + int32(w[3])*in[3] + int32(w[5])*in[5] + int32(w[7])*in[7]
		sums[i], sums[t.side-1-i] = even-odd, even+odd
	}
}
