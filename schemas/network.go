package schemas

import (
	"errors"
	"fmt"
	"slices"
)

// Scaling is a row of the contract "scaling": x becomes (x - mean) / divisor, feature by feature.
type Scaling struct {
	Mean    []float64 `col:"mean" doc:"What is subtracted from each feature."`
	Divisor []float64 `col:"divisor" doc:"What each feature is then divided by."`
}

// MLP is a row of the contract "mlp": one trained multilayer perceptron, and the scaling of its inputs.
type MLP struct {
	Trial int `col:"trial" doc:"The seed that training started from."`
	Scaling
	Units       []int     `col:"units" doc:"The size of each layer after the inputs; the last is the outputs."`
	Activations []string  `col:"activations" doc:"For each layer, tanh or linear."`
	Weights     []float64 `col:"weights" doc:"Layer by layer and unit by unit: a weight for each input, then the bias."`
	Labels      []string  `col:"labels" doc:"The label columns that it was taught, each with a softmax; none for an autoencoder."`
	ClassCounts []int     `col:"class_counts" doc:"The number of outputs for each label column."`
	Classes     []string  `col:"classes" doc:"The class that each output stands for."`
}

// RBF is a row of the contract "rbf": one network of Gaussian units, and the scaling of its inputs.
type RBF struct {
	Scaling
	Centres []float64 `col:"centres" doc:"The units' centres after scaling, one after another."`
	Sigma   float64   `col:"sigma" doc:"A unit's response at the distance d is exp(-d²/2σ²)."`
	Weights []float64 `col:"weights" doc:"For each unit, and last for the bias, a weight for each class."`
	Label   string    `col:"label" doc:"The label column that it was taught."`
	Classes []string  `col:"classes" doc:"The class that each output stands for."`
}

// Distances is a row of the contract "distances": one row of a square, symmetric table.
type Distances struct {
	To []float64 `col:"distances" doc:"The distance from this row to each row of the table, in order."`
}

// Validate reports lists whose lengths disagree.
func (s Scaling) Validate() error {
	if len(s.Mean) == 0 || len(s.Mean) != len(s.Divisor) {
		return fmt.Errorf("a model has a mean and a divisor for each feature; this has %d and %d", len(s.Mean), len(s.Divisor))
	}
	if slices.Contains(s.Divisor, 0) {
		return errors.New("a divisor is 0")
	}
	return nil
}

// Validate reports lists whose lengths disagree.
func (m MLP) Validate() error {
	if err := m.Scaling.Validate(); err != nil {
		return err
	}
	if len(m.Units) < 2 || len(m.Activations) != len(m.Units) || slices.Min(m.Units) < 1 {
		return errors.New("a perceptron has two or more layers, each with some units and an activation")
	}
	weights, inputs := 0.0, float64(len(m.Mean))
	for l, units := range m.Units {
		if a := m.Activations[l]; a != "tanh" && a != "linear" {
			return fmt.Errorf("the activation %q is not tanh or linear", a)
		}
		weights += float64(units) * (inputs + 1)
		inputs = float64(units)
	}
	if weights != float64(len(m.Weights)) {
		return fmt.Errorf("these layers have %.0f weights, and the row has %d", weights, len(m.Weights))
	}
	classes, outputs := 0.0, len(m.Mean)
	for _, count := range m.ClassCounts {
		classes += float64(count)
		outputs = len(m.Classes)
		if count < 1 {
			return errors.New("a label column has no classes")
		}
	}
	if len(m.Labels) != len(m.ClassCounts) || classes != float64(len(m.Classes)) || inputs != float64(outputs) {
		return errors.New("a perceptron has an output for each class of each label column or, with no labels, for each feature")
	}
	return nil
}

// Validate reports lists whose lengths disagree.
func (r RBF) Validate() error {
	if err := r.Scaling.Validate(); err != nil {
		return err
	}
	if len(r.Centres)%len(r.Mean) != 0 || len(r.Classes) == 0 || len(r.Weights) != (len(r.Centres)/len(r.Mean)+1)*len(r.Classes) {
		return errors.New("an RBF network has centres as long as its mean, and a weight for each class at each centre and at the bias")
	}
	return nil
}
