package mlp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/stages/internal/dense"
	"github.com/fovea-dag/fovea/stages/internal/pca"
)

// Labels gives each row a class from 0 to Count-1, and weighs this set's loss against the others'.
type Labels struct {
	Classes []int
	Count   int
	Weight  float64
}

// A head is the run of outputs that one loss judges: cross-entropy after a softmax, or else half the squared error.
type head struct {
	first   int
	targets dense.Matrix
	weight  float64
	softmax bool
}

func (h head) of(outputs dense.Matrix) dense.Matrix {
	return outputs.Slice(h.first, h.first+h.targets.Rows)
}

// A Task is what all trials share.
//
// With fewer rows than features it takes the span form. Descent never moves the first layer out of the span
// of the rows Z, so that layer is written AZ. Its input is then the Gram matrix ZZᵀ, and since the gradient
// of AZ is delta·Z, a step of delta in A is the ordinary step, at a cost that does not depend on the number of features.
type Task struct {
	rows    dense.Matrix
	span    bool
	input   dense.Matrix
	inputT  dense.Matrix // unused in the span form
	heads   []head
	outputs int
	// axes, if any, turn an autoencoder's outputs back into features.
	axes *pca.Model
}

func newTask(rows [][]float64, span bool) *Task {
	t := &Task{rows: dense.FromRows(rows), span: span}
	if span {
		t.input = blank(len(rows), len(rows))
		units(t.input).Product(t.rows, t.rows.Transposed())
	} else {
		t.input = aboveOnes(t.rows)
		t.inputT = t.input.Transposed()
	}
	return t
}

func (t *Task) add(targets dense.Matrix, weight float64, softmax bool) {
	t.heads = append(t.heads, head{t.outputs, targets, weight, softmax})
	t.outputs += targets.Rows
}

func (t *Task) classify(sets []Labels) *Task {
	for _, set := range sets {
		targets := dense.New(set.Count, len(set.Classes))
		for i, class := range set.Classes {
			targets.Row(class)[i] = 1
		}
		t.add(targets, set.Weight, true)
	}
	return t
}

// Classify is the task of naming each row's class in every set.
func Classify(rows [][]float64, sets []Labels) *Task {
	return newTask(rows, len(rows) < len(rows[0])).classify(sets)
}

// Autoencode is the task of reproducing the rows. In the span form the targets
// are their principal coordinates, which are fewer and have the same squared error.
func Autoencode(rows [][]float64) (*Task, error) {
	t := newTask(rows, len(rows) < len(rows[0]))
	targets := rows
	if t.span && len(rows) > 1 {
		axes, err := pca.Fit(rows, len(rows))
		if err != nil {
			return nil, err
		}
		if len(axes.Axes) > 0 {
			t.axes, targets = axes, xslices.Map(rows, axes.Project)
		}
	}
	t.add(dense.FromRows(targets).Transposed(), 1, false)
	return t, nil
}

// A Score is how well a network does on the rows that it was trained on.
type Score struct {
	// Loss is the weighted sum of the heads' mean losses, without the decay.
	Loss float64
	// Accuracy is the share of rows that are right in the first set of labels.
	Accuracy float64
}

// score takes outputs that have been through their softmax.
func (t *Task) score(outputs dense.Matrix) (s Score) {
	right := 0
	for number, h := range t.heads {
		for i := range outputs.Cols {
			got, want := h.of(outputs).Column(i), h.targets.Column(i)
			if !h.softmax {
				floats.Sub(got, want)
				s.Loss += float64(h.weight * floats.Dot(got, got) / 2)
				continue
			}
			class := floats.MaxIdx(want)
			s.Loss -= float64(h.weight * math.Log(got[class]))
			if number == 0 && floats.MaxIdx(got) == class {
				right++
			}
		}
	}
	return Score{s.Loss / float64(outputs.Cols), float64(right) / float64(outputs.Cols)}
}

// plain rewrites a trained network to take, and if it is an autoencoder to give, features.
func (t *Task) plain(n Network) Network {
	if t.span {
		rows := make([][]float64, n[0].Weights.Rows)
		for u := range rows {
			a := n[0].Weights.Row(u)
			rows[u] = make([]float64, t.rows.Cols, t.rows.Cols+1)
			for i, weight := range a[:t.rows.Rows] {
				floats.AddScaled(rows[u], weight, t.rows.Row(i))
			}
			rows[u] = append(rows[u], a[t.rows.Rows])
		}
		n[0].Weights = dense.FromRows(rows)
	}
	if t.axes != nil {
		last := &n[len(n)-1].Weights
		turned := dense.New(len(t.axes.Mean), last.Cols)
		turned.TransposedProduct(dense.FromRows(t.axes.Axes), *last)
		for j, mean := range t.axes.Mean {
			turned.Row(j)[last.Cols-1] += mean
		}
		*last = turned
	}
	return n
}
