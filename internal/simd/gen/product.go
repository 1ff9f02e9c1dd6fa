package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// product fills four rows of c. It keeps a tile of 4 rows by up to 3 vectors in registers,
// which with 3 vectors of b and one value of a is all 16 that AVX2 has.
func (s isa) product() {
	s.function("product", "c, a *[4]*float64, aStep int, b *float64, stride, depth int")
	var a [4]reg.Register
	rows := integer("a")
	for r := range a {
		a[r] = GP64()
		MOVQ(Mem{Base: rows, Disp: 8 * r}, a[r])
	}
	aStep := integer("aStep")
	stride := integer("stride")
	column := GP64()
	XORQ(column, column)
	for vectors := 3; vectors > 0; vectors-- {
		tile := fmt.Sprint("tile", vectors)
		narrower := fmt.Sprint("below", vectors)
		Label(tile)
		end := GP64()
		LEAQ(Mem{Base: column, Disp: vectors * s.lanes}, end)
		CMPQ(end, stride)
		JGT(LabelRef(narrower))
		s.tile(a, aStep, stride, column, vectors)
		ADDQ(U8(vectors*s.lanes), column)
		JMP(LabelRef(tile))
		Label(narrower)
	}
	finish()
}

func (s isa) tile(a [4]reg.Register, aStep, stride, column reg.Register, vectors int) {
	var sums [4][]reg.VecVirtual
	for r := range sums {
		for range vectors {
			sums[r] = append(sums[r], s.zero())
		}
	}
	b, at := integer("b"), GP64()
	LEAQ(element(b, column), b)
	XORQ(at, at)
	loop(fmt.Sprint("sum", vectors), integer("depth"), 1, func(reg.Register) {
		var row []reg.VecVirtual
		for v := range vectors {
			row = append(row, s.load(Mem{Base: b, Disp: 8 * v * s.lanes}))
		}
		for r := range sums {
			weight := s.broadcast(element(a[r], at))
			for v, sum := range sums[r] {
				VFMADD231PD(row[v], weight, sum)
			}
		}
		LEAQ(element(b, stride), b)
		ADDQ(aStep, at)
	})
	rows, c := integer("c"), GP64()
	for r := range sums {
		MOVQ(Mem{Base: rows, Disp: 8 * r}, c)
		for v, sum := range sums[r] {
			VMOVUPD(sum, element(c, column).Offset(8*v*s.lanes))
		}
	}
}
