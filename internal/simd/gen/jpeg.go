package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// invert makes one row of samples at a time: down the eight columns at once, and then along that row.
func (s isa) invert() {
	s.function("invert", "out *byte, stride int, block, quantiser, weights, transposed *int16, side, shift int")
	block, quantiser, transposed := integer("block"), integer("quantiser"), integer("transposed")
	var rows [4]reg.VecVirtual
	for pair := range rows {
		rows[pair] = YMM()
		VMOVDQU(at(block, 32*pair), rows[pair])
		VPMULLW(at(quantiser, 32*pair), rows[pair], rows[pair])
	}
	shift := integer("shift")
	firstShift := scalarIn(shift)
	DECQ(shift)
	firstBias, secondBias := table(1), table(257<<7)
	VPSLLD(scalarIn(shift), firstBias, firstBias)
	VPSLLD(scalarIn(shift), secondBias, secondBias)
	ADDQ(U8(8), shift)
	secondShift := scalarIn(shift)

	out, stride, weights := integer("out"), integer("stride"), integer("weights")
	loop("row", integer("side"), 1, func(reg.Register) {
		sum := firstBias
		for pair := range rows {
			sum = to(VPSUBD, to(VPMADDWD, rows[pair], to(VPBROADCASTD, at(weights, 4*pair))), sum)
		}
		VPSRAD(firstShift, sum, sum)
		VPACKSSDW(sum, sum, sum)
		halves := []reg.VecVirtual{to(VPERMQ, U8(0x00), sum), to(VPERMQ, U8(0xaa), sum)}
		sum = secondBias
		for pair := range rows {
			sum = to(VPSUBD, to(VPMADDWD, at(transposed, 32*pair), to(VPSHUFD, U8(0x55*(pair%2)), halves[pair/2])), sum)
		}
		VPSRAD(secondShift, sum, sum)
		narrow(sum.AsX(), upperHalf(sum))
		VMOVQ(sum.AsX(), at(out, 0))
		ADDQ(stride, out)
		ADDQ(U8(16), weights)
	})
	finish()
}

// double takes sixteen samples at a time, and reads one more at each side.
func (s isa) double() {
	s.function("double", "out, near, far *byte, n, evenBias, oddBias int")
	out, near, far := integer("out"), integer("near"), integer("far")
	biases := []reg.VecVirtual{to(VPBROADCASTW, scalarIn(integer("evenBias"))), to(VPBROADCASTW, scalarIn(integer("oddBias")))}
	three := table(0x00030003)
	loop("samples", integer("n"), 16, func(x reg.Register) {
		column := func(offset int) reg.VecVirtual {
			return to(VPADDW, to(VPMULLW, three, to(VPMOVZXBW, byteAt(near, x, offset))), to(VPMOVZXBW, byteAt(far, x, offset)))
		}
		middle := to(VPMULLW, three, column(0))
		var pixels [2]reg.VecVirtual
		for odd := range pixels {
			pixels[odd] = to(VPSRLW, U8(4), to(VPADDW, biases[odd], to(VPADDW, middle, column(2*odd-1))))
		}
		VMOVDQU(to(VPADDW, pixels[0], to(VPSLLW, U8(8), pixels[1])), Mem{Base: out, Index: x, Scale: 2})
	})
	finish()
}

// toRGB takes eight pixels at a time.
func (s isa) toRGB() {
	s.function("toRGB", "out, luma, blue, red *byte, n int")
	out, luma, blue, red := integer("out"), integer("luma"), integer("blue"), integer("red")
	half, centre := table(1<<15), table(128)
	redInRed, blueInGreen, redInGreen, blueInBlue := table(91881), table(-22554), table(-46802), table(116130)
	interleave := table(0x01080400, 0x06020905, 0x0b07030a, 0) // from four of red, four of green and four of blue
	loop("pixels", integer("n"), 8, func(x reg.Register) {
		y := to(VPADDD, half, to(VPSLLD, U8(16), to(VPMOVZXBD, byteAt(luma, x, 0))))
		cb, cr := to(VPSUBD, centre, to(VPMOVZXBD, byteAt(blue, x, 0))), to(VPSUBD, centre, to(VPMOVZXBD, byteAt(red, x, 0)))
		level := func(chroma reg.VecVirtual) reg.VecVirtual { return to(VPSRAD, U8(16), to(VPADDD, y, chroma)) }
		r, b := level(to(VPMULLD, redInRed, cr)), level(to(VPMULLD, blueInBlue, cb))
		g := level(to(VPADDD, to(VPMULLD, blueInGreen, cb), to(VPMULLD, redInGreen, cr)))
		pixels := to(VPSHUFB, interleave, to(VPACKUSWB, to(VPACKSSDW, b, b), to(VPACKSSDW, g, r)))
		VMOVDQU(pixels.AsX(), at(out, 0))
		VEXTRACTI128(U8(1), pixels, at(out, 12))
		ADDQ(U8(24), out)
	})
	finish()
}
