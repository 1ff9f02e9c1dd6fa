package mlp

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
)

func randomRows(n, features int) [][]float64 {
	r, rows := num.NewRand(7), make([][]float64, n)
	for i := range rows {
		for range features {
			rows[i] = append(rows[i], (r.Normal()+0.3)/math.Sqrt(float64(features)))
		}
	}
	return rows
}

func cycle(n, count int, weight float64) Labels {
	set := Labels{Count: count, Weight: weight}
	for i := range n {
		set.Classes = append(set.Classes, i%count)
	}
	return set
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	rows := randomRows(11, 4)
	autoencoder, err := Autoencode(rows)
	if err != nil {
		t.Fatal(err)
	}
	for name, task := range map[string]*Task{
		"labels":      Classify(rows, []Labels{cycle(11, 3, 1), cycle(11, 5, 0.3)}),
		"autoencoder": autoencoder,
	} {
		for _, o := range []Options{{Hidden: []int{3}}, {Hidden: []int{9, 2, 5}, Linear: []int{2}}} {
			network := task.start(o, 1)
			p := task.newPass(network)
			p.forward()
			p.backward()
			for l, layer := range network {
				for u := range layer.Weights.Rows {
					weights := layer.Weights.Row(u)
					for k, w := range weights {
						const h = 1e-5
						weights[k] = w + h
						above := task.score(p.forward()).Loss
						weights[k] = w - h
						below := task.score(p.forward()).Loss
						weights[k] = w
						if got, want := p.gradient[l].Row(u)[k], (above-below)/(2*h); math.Abs(got-want) > 1e-8 {
							t.Fatalf("%s %v: the gradient of weight %d of unit %d in layer %d is %v, not %v",
								name, o.Hidden, k, u, l, got, want)
						}
					}
				}
			}
		}
	}
}

func TestSpanFormIsPlainDescent(t *testing.T) {
	rows, sets := randomRows(10, 37), []Labels{cycle(10, 4, 1), cycle(10, 2, 0.5)}
	o := Options{Hidden: []int{6, 2, 5}, Linear: []int{2}, Epochs: 200, Rate: 0.1, Momentum: 0.9, Decay: 0.01}
	span, plain := newTask(rows, true).classify(sets), newTask(rows, false).classify(sets)
	got, _ := span.Train(t.Context(), o, 3)
	want, _ := plain.descend(t.Context(), span.plain(span.start(o, 3)), o)
	if want.Accuracy != 1 {
		t.Fatalf("plain descent reached an accuracy of only %v", want.Accuracy)
	}
	for l := range want.Network {
		if !floats.EqualApprox(got.Network[l].Weights.Flat(), want.Network[l].Weights.Flat(), 1e-10) {
			t.Errorf("the weights of layer %d differ", l)
		}
	}
}

func TestAutoencoderGivesFeaturesBack(t *testing.T) {
	for _, rows := range [][][]float64{randomRows(4, 20), randomRows(20, 3)} {
		task, err := Autoencode(rows)
		if err != nil {
			t.Fatal(err)
		}
		trial, _ := task.Train(t.Context(), Options{Hidden: []int{3}, Linear: []int{1}, Epochs: 2000, Rate: 0.1, Momentum: 0.9}, 1)
		if got := trial.Network.Run(rows)[1].Transposed().Flat(); !floats.EqualApprox(got, slices.Concat(rows...), 1e-6) {
			t.Errorf("%d rows were not reproduced; the loss is %v", len(rows), trial.Loss)
		}
	}
}

// BenchmarkTrial has the sizes of the fractal study.
func BenchmarkTrial(b *testing.B) {
	task := Classify(randomRows(72, 784), []Labels{cycle(72, 18, 1)})
	for name, o := range map[string]Options{
		"mlp":        {Hidden: []int{5}, Epochs: 500, Rate: 0.5, Momentum: 0.9, Decay: 1e-3},
		"bottleneck": {Hidden: []int{30, 2, 18}, Linear: []int{2}, Epochs: 1500, Rate: 0.1, Momentum: 0.9, Decay: 1e-3},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := task.Train(b.Context(), o, 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
