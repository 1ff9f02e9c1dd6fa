package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The places of the values in a julia.orbit.
const (
	c1 = iota
	ci
	cj
	ck
	zj
	zk
	y
	bailout
)

// notGreater is the comparison that a NaN passes, as it passes Go's !(a > b).
const notGreater = 0x1a

// pixels is one vector of orbits. Those that have escaped run on, and are no longer counted.
type pixels struct {
	a, b, j, k, count reg.VecVirtual
	live              reg.Register
}

// survive iterates two vectors together, because one alone would wait on its own results.
func (s isa) survive() {
	s.function("survive", "counts []int64, x []float64, o *[8]float64, steps int")
	counts := base("counts")
	x := base("x")
	o := integer("o")
	steps := integer("steps")
	value := func(place int) reg.VecVirtual { return s.broadcast(Mem{Base: o, Disp: 8 * place}) }
	var pair [2]pixels
	loop("block", length("x"), len(pair)*s.lanes, func(i reg.Register) {
		for n := range pair {
			pair[n] = pixels{s.load(element(x, i).Offset(8 * n * s.lanes)), value(y), value(zj), value(zk), s.zero(), s.allLive()}
		}
		loop("step", steps, 1, func(reg.Register) {
			for _, p := range pair {
				norm, square := s.vector(), s.vector()
				VMULPD(p.a, p.a, norm)
				re := s.load(norm)
				for _, part := range []reg.VecVirtual{p.b, p.j, p.k} {
					VMULPD(part, part, square)
					VADDPD(square, norm, norm)
					VSUBPD(square, re, re)
				}
				s.countLive(p, norm, value(bailout))
				VADDPD(p.a, p.a, p.a)
				for n, part := range []reg.VecVirtual{p.b, p.j, p.k} {
					VMULPD(p.a, part, part)
					VADDPD(value(ci+n), part, part)
				}
				VADDPD(value(c1), re, p.a)
			}
			s.testLive(pair[0].live, pair[1].live)
			JZ(LabelRef("escaped"))
		})
		Label("escaped")
		for n, p := range pair {
			VMOVUPD(p.count, element(counts, i).Offset(8*n*s.lanes))
		}
	})
	finish()
}

func (s isa) masks() bool { return s.name == "AVX512" }

func (s isa) allLive() reg.Register {
	if s.masks() {
		live := K()
		KXNORB(live, live, live)
		return live
	}
	live := s.vector()
	VPCMPEQQ(live, live, live)
	return live
}

// countLive subtracts a lane of all ones, which is -1, from the count of each pixel that stays within limit.
func (s isa) countLive(p pixels, norm, limit reg.VecVirtual) {
	if s.masks() {
		VCMPPD(U8(notGreater), limit, norm, p.live, p.live)
		VPMOVM2Q(p.live, norm)
		VPSUBQ(norm, p.count, p.count)
		return
	}
	VCMPPD(U8(notGreater), limit, norm, norm)
	VANDPD(norm, p.live, p.live)
	VPSUBQ(p.live, p.count, p.count)
}

// testLive sets the zero flag if no pixel is live.
func (s isa) testLive(first, second reg.Register) {
	if s.masks() {
		KORTESTB(first, second)
		return
	}
	either := s.vector()
	VORPD(first, second, either)
	VTESTPD(either, either)
}
