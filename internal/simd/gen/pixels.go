package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The kernels for pixels work on whole numbers, and only with AVX2.

func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }
func byteAt(base, index reg.Register, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: 1, Disp: offset}
}

// to applies an instruction that writes a new vector.
func to(instruction func(...Op), operands ...Op) reg.VecVirtual {
	v := YMM()
	instruction(append(operands, v)...)
	return v
}

func scalarIn(from reg.Register) reg.VecVirtual {
	v := XMM()
	VMOVQ(from, v)
	return v
}

var declared = map[string]Mem{}

// table loads eight numbers of 32 bits, which repeat the values.
func table(values ...int32) reg.VecVirtual {
	name := fmt.Sprintf("table%d", len(declared))
	key := fmt.Sprint(values)
	if _, known := declared[key]; !known {
		declared[key] = GLOBL(name, RODATA|NOPTR)
		for i := range 8 {
			DATA(4*i, U32(values[i%len(values)]))
		}
	}
	v := YMM()
	VMOVDQU(declared[key], v)
	return v
}

func upperHalf(v reg.VecVirtual) reg.VecVirtual {
	half := XMM()
	VEXTRACTI128(U8(1), v, half)
	return half
}

// narrow clamps four numbers of 32 bits, and four more, to the first bytes of the first.
func narrow(first, second Op) {
	VPACKSSDW(second, first, first)
	VPACKUSWB(first, first, first)
}
