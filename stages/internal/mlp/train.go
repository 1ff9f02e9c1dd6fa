package mlp

import (
	"context"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/stages/internal/dense"
)

// Options shape a network and its full-batch descent: v = Momentum·v - Rate·(gradient + Decay·W). Biases do not decay.
type Options struct {
	Hidden []int
	// Linear lists the hidden layers, counted from 1, that have no tanh.
	Linear                []int
	Epochs                int
	Rate, Momentum, Decay float64
}

// A Trial is one trained network.
type Trial struct {
	Network Network
	Score
	// Diverged says that the loss ended at more than twice its start, or as no number.
	Diverged bool
}

// Train runs one trial. It fails only if ctx ends.
func (t *Task) Train(ctx context.Context, o Options, seed int) (Trial, error) {
	return t.descend(ctx, t.start(o, seed), o)
}

// start draws the weights uniformly, with a variance of 1/fan-in, or in ±0.1 for the span form's A.
func (t *Task) start(o Options, seed int) (n Network) {
	random, inputs := num.NewRand(seed), t.input.Rows-1
	for l, size := range append(slices.Clone(o.Hidden), t.outputs) {
		weights := dense.New(size, inputs+1)
		limit := math.Sqrt(3 / float64(inputs))
		if l == 0 && t.span {
			limit = 0.1
		}
		for k := range inputs {
			for u := range size {
				weights.Row(u)[k] = (float64(2*random.Float()) - 1) * limit
			}
		}
		n = append(n, Layer{weights, l < len(o.Hidden) && !slices.Contains(o.Linear, l+1)})
		inputs = size
	}
	return n
}

func (t *Task) descend(ctx context.Context, n Network, o Options) (Trial, error) {
	p := t.newPass(n)
	velocity := make([]dense.Matrix, len(n))
	decay := make([]dense.Matrix, len(n))
	for l, layer := range n {
		size, inputs := layer.Weights.Rows, layer.Weights.Cols-1
		velocity[l] = dense.New(size, inputs+1)
		decay[l] = dense.FromRows(slices.Repeat([][]float64{append(slices.Repeat([]float64{o.Decay}, inputs), 0)}, size))
	}
	first := t.score(p.forward())
	for range o.Epochs {
		if err := ctx.Err(); err != nil {
			return Trial{}, err
		}
		p.backward()
		for l, layer := range n {
			layer.Weights.Step(velocity[l], p.gradient[l], decay[l], o.Momentum, o.Rate)
		}
		p.forward()
	}
	last := t.score(p.outputs())
	return Trial{t.plain(n), last, last.Loss > 2*first.Loss || math.IsNaN(last.Loss)}, nil
}

// A pass holds the working memory of backpropagation, so that an epoch allocates nothing.
type pass struct {
	*Task
	network  Network
	activity []dense.Matrix
	// These have an entry for each layer. bySample is its input, transposed.
	bySample, delta, gradient []dense.Matrix
}

func (t *Task) newPass(n Network) *pass {
	p := &pass{Task: t, network: n, activity: n.allocate(t.input), bySample: []dense.Matrix{t.inputT}}
	for l, layer := range n {
		p.gradient = append(p.gradient, dense.New(layer.Weights.Rows, layer.Weights.Cols))
		if l > 0 {
			p.bySample = append(p.bySample, p.activity[l].Transposed())
			p.delta = append(p.delta, dense.New(n[l-1].Weights.Rows, t.input.Cols))
		}
	}
	p.delta = append(p.delta, p.outputs())
	return p
}

func (p *pass) outputs() dense.Matrix { return units(p.activity[len(p.network)]) }

func (p *pass) forward() dense.Matrix {
	p.network.forward(p.activity)
	for _, h := range p.heads {
		if h.softmax {
			h.of(p.outputs()).Softmax()
		}
	}
	return p.outputs()
}

// backward follows forward, whose outputs it turns into the last layer's delta.
func (p *pass) backward() {
	for _, h := range p.heads {
		h.of(p.outputs()).Residual(h.targets, h.weight/float64(p.input.Cols))
	}
	for l := len(p.network) - 1; l > 0; l-- {
		below := units(p.activity[l])
		p.bySample[l].Transpose(below)
		p.gradient[l].Product(p.delta[l], p.bySample[l])
		p.delta[l-1].TransposedProduct(p.network[l].Weights, p.delta[l])
		if p.network[l-1].Tanh {
			p.delta[l-1].TanhSlope(below)
		}
	}
	if !p.span {
		p.gradient[0].Product(p.delta[0], p.bySample[0])
		return
	}
	for u := range p.delta[0].Rows {
		delta, gradient := p.delta[0].Row(u), p.gradient[0].Row(u)
		copy(gradient, delta)
		gradient[len(delta)] = num.Sum(delta)
	}
}
