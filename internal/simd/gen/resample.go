package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const weightBits = 22

// down blends rows, 32 bytes at a time.
func (s isa) down() {
	s.function("down", "out, in *byte, n, stride int, weights *int32, taps int")
	out, in, stride, weights, taps := integer("out"), integer("in"), integer("stride"), integer("weights"), integer("taps")
	half, order := table(1<<(weightBits-1)), table(0, 4, 1, 5, 2, 6, 3, 7)
	loop("bytes", integer("n"), 32, func(x reg.Register) {
		var sums [4]reg.VecVirtual
		for i := range sums {
			sums[i] = YMM()
			VMOVDQA(half, sums[i])
		}
		row := GP64()
		LEAQ(byteAt(in, x, 0), row)
		loop("tap", taps, 1, func(tap reg.Register) {
			weight := to(VPBROADCASTD, Mem{Base: weights, Index: tap, Scale: 4})
			for i, sum := range sums {
				VPADDD(to(VPMULLD, weight, to(VPMOVZXBD, at(row, 8*i))), sum, sum)
			}
			ADDQ(stride, row)
		})
		for _, sum := range sums {
			VPSRAD(U8(weightBits), sum, sum)
		}
		packed := to(VPACKUSWB, to(VPACKSSDW, sums[3], sums[2]), to(VPACKSSDW, sums[1], sums[0]))
		VMOVDQU(to(VPERMD, packed, order), byteAt(out, x, 0))
	})
	finish()
}

// across blends the pixels of a row. A step multiplies eight bytes by eight weights, and moves on by 8 grey pixels or 2 of colour.
// It writes four bytes for a pixel.
func (s isa) across(name string, channels int) {
	s.function("across"+name, "out, in *byte, starts, weights *int32, n, steps int")
	out, in, starts, weights, steps := integer("out"), integer("in"), integer("starts"), integer("weights"), integer("steps")
	half, second := table(1<<(weightBits-1)), table(3, 4, 5, 6)
	loop("pixel", integer("n"), 1, func(x reg.Register) {
		from, sum := GP64(), s.zero()
		MOVLQSX(Mem{Base: starts, Index: x, Scale: 4}, from)
		loop("step", steps, 1, func(reg.Register) {
			VPADDD(to(VPMULLD, at(weights, 0), to(VPMOVZXBD, byteAt(in, from, 0))), sum, sum)
			ADDQ(U8(8-8%channels), from)
			ADDQ(U8(32), weights)
		})
		pixel := sum.AsX()
		if channels == 1 {
			VPADDD(upperHalf(sum), pixel, pixel)
			VPHADDD(pixel, pixel, pixel)
			VPHADDD(pixel, pixel, pixel)
		} else {
			VPADDD(to(VPERMD, sum, second).AsX(), pixel, pixel)
		}
		VPADDD(half.AsX(), pixel, pixel)
		VPSRAD(U8(weightBits), pixel, pixel)
		narrow(pixel, pixel)
		VMOVD(pixel, at(out, 0))
		ADDQ(U8(channels), out)
	})
	finish()
}
