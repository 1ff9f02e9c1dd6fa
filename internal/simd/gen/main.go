// Command gen writes the assembly of the packages julia, dense, jpeg and resample; run it with go generate in the folder above.
// It is a module of its own so that Fovea does not depend on avo.
//
// Each lane of a kernel makes the same operations, in the same order, as the portable Go version
// makes on one value. That is why all give the same bits.
package main

import (
	"flag"
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa is an instruction set, and the number of float64 in one of its vectors.
type isa struct {
	name   string
	lanes  int
	vector func() reg.VecVirtual
}

func main() {
	flag.Parse()
	avx2, pkg := isa{"AVX2", 4, YMM}, flag.Lookup("pkg").Value.String()
	switch pkg {
	case "jpeg":
		avx2.invert()
		avx2.double()
		avx2.toRGB()
	case "resample":
		avx2.down()
		avx2.across("Grey", 1)
		avx2.across("RGB", 3)
	}
	for _, s := range []isa{avx2, {"AVX512", 8, ZMM}} {
		switch pkg {
		case "julia":
			s.survive()
		case "dense":
			s.product()
			s.tanh()
			s.tanhSlope()
			s.softmax()
			s.residual()
			s.step()
		}
	}
	Generate()
}

func (s isa) function(name, parameters string) {
	TEXT(name+s.name, NOSPLIT, "func("+parameters+")")
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }
func base(name string) reg.Register    { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register  { return Load(Param(name).Len(), GP64()) }

func element(base, index reg.Register) Mem { return Mem{Base: base, Index: index, Scale: 8} }

func (s isa) load(from Op) reg.VecVirtual {
	v := s.vector()
	VMOVUPD(from, v)
	return v
}

func (s isa) broadcast(from Op) reg.VecVirtual {
	v := s.vector()
	VBROADCASTSD(from, v)
	return v
}

func (s isa) scalar(name string) reg.VecVirtual { return s.broadcast(Load(Param(name), XMM())) }

func (s isa) zero() reg.VecVirtual {
	v := s.vector()
	VXORPD(v, v, v)
	return v
}

var constants = map[uint64]Mem{}

func (s isa) constant(value float64) reg.VecVirtual {
	bits := math.Float64bits(value)
	if _, declared := constants[bits]; !declared {
		constants[bits] = ConstData(fmt.Sprintf("f%016x", bits), U64(bits))
	}
	return s.broadcast(constants[bits])
}

// loop runs body for i = 0, step, ... below end, and at least once.
func loop(name string, end reg.Register, step int, body func(i reg.Register)) {
	i := GP64()
	XORQ(i, i)
	Label(name)
	body(i)
	ADDQ(U8(step), i)
	CMPQ(i, end)
	JLT(LabelRef(name))
}
