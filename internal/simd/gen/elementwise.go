package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// reduce follows the function of that name in package num, and returns 2^k and expm1(r). It overwrites x.
func (s isa) reduce(x reg.VecVirtual) (power, m reg.VecVirtual) {
	// Adding this rounds to a whole number, and leaves that number in the low bits.
	const shift = 0x1.8p52
	power, k := s.vector(), s.vector()
	VMULPD(s.constant(math.Log2E), x, power)
	VADDPD(s.constant(shift), power, power)
	VSUBPD(s.constant(shift), power, k)
	VPSLLQ(U8(52), power, power)
	VPADDQ(s.constant(1), power, power)
	VFMADD231PD(s.constant(-0x1.62e42fefa39efp-1), k, x)
	VFMADD231PD(s.constant(-0x1.abc9e3b39803fp-56), k, x)
	factorial := 6227020800.0
	m = s.constant(1 / factorial)
	for n := 13.0; n > 2; n-- {
		factorial /= n
		VFMADD213PD(s.constant(1/factorial), x, m)
	}
	VMULPD(x, m, m)
	VFMADD213PD(x, x, m)
	return power, m
}

func (s isa) tanh() {
	s.function("tanh", "values []float64")
	values := base("values")
	loop("next", length("values"), s.lanes, func(i reg.Register) {
		x := s.load(element(values, i))
		sign := s.vector()
		sum := s.vector()
		VANDPD(s.constant(math.Copysign(0, -1)), x, sign)
		VXORPD(sign, x, x)
		VMINPD(x, s.constant(20), x) // in this order a NaN stays one
		VADDPD(x, x, x)
		power, m := s.reduce(x)
		e := s.vector()
		VSUBPD(s.constant(1), power, e)
		VFMADD231PD(power, m, e)
		VADDPD(s.constant(2), e, sum)
		VDIVPD(sum, e, e)
		VORPD(sign, e, e)
		VMOVUPD(e, element(values, i))
	})
	finish()
}

func (s isa) tanhSlope() {
	s.function("tanhSlope", "deltas, outputs []float64")
	deltas, outputs := base("deltas"), base("outputs")
	loop("next", length("deltas"), s.lanes, func(i reg.Register) {
		h, slope := s.load(element(outputs, i)), s.constant(1)
		VFNMADD231PD(h, h, slope)
		VMULPD(element(deltas, i), slope, slope)
		VMOVUPD(slope, element(deltas, i))
	})
	finish()
}

func (s isa) softmax() {
	s.function("softmax", "values []float64, stride int")
	values := base("values")
	end := length("values")
	stride := integer("stride")
	loop("columns", stride, s.lanes, func(column reg.Register) {
		down := func(name string, body func(x reg.VecVirtual)) {
			i := GP64()
			MOVQ(column, i)
			Label(name)
			x := s.load(element(values, i))
			body(x)
			VMOVUPD(x, element(values, i))
			ADDQ(stride, i)
			CMPQ(i, end)
			JLT(LabelRef(name))
		}
		peak := s.constant(math.Inf(-1))
		sum := s.zero()
		share := s.vector()
		down("peak", func(x reg.VecVirtual) { VMAXPD(x, peak, peak) })
		down("exp", func(x reg.VecVirtual) {
			VSUBPD(peak, x, x)
			VMAXPD(x, s.constant(-300), x) // in this order a NaN stays one
			power, m := s.reduce(x)
			VADDPD(s.constant(1), m, m)
			VMULPD(power, m, x)
			VADDPD(x, sum, sum)
		})
		VDIVPD(sum, s.constant(1), share)
		down("divide", func(x reg.VecVirtual) { VMULPD(share, x, x) })
	})
	finish()
}

func (s isa) residual() {
	s.function("residual", "outputs, targets []float64, weight float64")
	outputs := base("outputs")
	targets := base("targets")
	weight := s.scalar("weight")
	loop("next", length("outputs"), s.lanes, func(i reg.Register) {
		x := s.load(element(outputs, i))
		VSUBPD(element(targets, i), x, x)
		VMULPD(weight, x, x)
		VMOVUPD(x, element(outputs, i))
	})
	finish()
}

func (s isa) step() {
	s.function("step", "weights, velocity, gradient, decay []float64, momentum, rate float64")
	weights := base("weights")
	velocity := base("velocity")
	gradient := base("gradient")
	decay := base("decay")
	momentum, rate := s.scalar("momentum"), s.scalar("rate")
	loop("next", length("weights"), s.lanes, func(i reg.Register) {
		w := s.load(element(weights, i))
		g := s.load(element(gradient, i))
		v := s.vector()
		VFMADD231PD(element(decay, i), w, g)
		VMULPD(element(velocity, i), momentum, v)
		VFNMADD231PD(g, rate, v)
		VADDPD(v, w, w)
		VMOVUPD(v, element(velocity, i))
		VMOVUPD(w, element(weights, i))
	})
	finish()
}
