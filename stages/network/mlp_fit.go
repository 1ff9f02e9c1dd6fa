package network

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/mlp"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var mlpFitKind = stage.Define[mlpFit]("mlp.fit",
	"Trains multilayer perceptrons, as classifiers on one or more sets of labels or as autoencoders. "+
		"Units are tanh, and training is full-batch descent with momentum, on cross-entropy or on half the squared error. "+
		"Each trial starts from other weights, and is dropped if it diverges or is not accurate enough.")

type mlpFit struct {
	Features stage.In[schemas.Features] `port:"features" doc:"The training rows. One that lacks any of its labels is left out."`
	Model    stage.Out[schemas.MLP]     `port:"model,default" doc:"A row for each accepted trial."`
	Metrics  stage.Out[schemas.Metric]  `port:"metrics" doc:"accepted_trials, then each trial's training_loss and, for a classifier, training_accuracy."`

	Labels  []string  `param:"labels" default:"[class]" doc:"The label columns, each with a softmax of its own. With [] the network is an autoencoder."`
	Weights []float64 `param:"weights" default:"[]" above:"0" doc:"How much each label column's loss counts; 1 each if empty."`
	Hidden  []int     `param:"hidden" default:"[5]" min:"1" doc:"The size of each hidden layer."`
	Linear  []int     `param:"linear" default:"[]" min:"1" doc:"The hidden layers, counted from 1, that have no tanh."`
	scaled

	Epochs   int     `param:"epochs" default:"500" min:"0" doc:"Steps of descent."`
	Rate     float64 `param:"rate" default:"0.5" above:"0" doc:"The learning rate."`
	Momentum float64 `param:"momentum" default:"0.9" min:"0" below:"1" doc:"The share of one step that is carried into the next."`
	Decay    float64 `param:"decay" default:"0.001" min:"0" doc:"Weight decay; biases have none."`

	Trials      int     `param:"trials" default:"1" min:"1" max:"100000" doc:"How many networks to train."`
	Seed        int     `param:"seed" default:"1" doc:"The first trial's seed; the others count on from it."`
	MinAccuracy float64 `param:"min_accuracy" default:"0.8" min:"0" max:"1" doc:"The share of training rows that a classifier must get right, in its first label column, to be accepted."`
	MinAccepted int     `param:"min_accepted" default:"1" min:"0" doc:"Fail if fewer trials are accepted. With 0, the model may have no rows."`
}

func (f *mlpFit) Check() error {
	switch {
	case len(f.Hidden) == 0:
		return errors.New("hidden needs at least one layer")
	case len(f.Linear) > 0 && slices.Max(f.Linear) > len(f.Hidden):
		return fmt.Errorf("linear names layer %d, and hidden has %d", slices.Max(f.Linear), len(f.Hidden))
	case len(f.Weights) > 0 && len(f.Weights) != len(f.Labels):
		return fmt.Errorf("there are %d weights for %d label columns", len(f.Weights), len(f.Labels))
	case f.MinAccepted > f.Trials:
		return fmt.Errorf("min_accepted is %d, and there are only %d trials", f.MinAccepted, f.Trials)
	}
	return nil
}

func (f *mlpFit) Run(ctx context.Context, job *stage.Job) error {
	set, labels, err := readLabelled(ctx, job, &f.Features, f.Labels...)
	if err != nil {
		return err
	}
	if set.Len() == 0 || len(labels) > 0 && !slices.ContainsFunc(labels, func(l samples.Labels) bool { return len(l.Names) > 1 }) {
		if f.MinAccepted > 0 {
			return errors.New("there are no labelled rows to train on, or all are of one class")
		}
		return errors.Join(f.Model.Write(nil, nil), f.writeMetrics(nil, 0))
	}
	work := fmt.Sprintf("training %d networks with hidden layers %v on %d rows",
		f.Trials, f.Hidden, set.Len())
	if err := job.Need(f.memory(set, labels), work); err != nil {
		return err
	}
	scaling, err := f.fitScaling(set.Vectors)
	if err != nil {
		return err
	}
	trials, err := f.train(ctx, job, scaling.ApplyAll(set.Vectors), labels)
	if err != nil {
		return err
	}
	var accepted []schemas.MLP
	var fault string
	for i, trial := range trials {
		if why := f.whyRejected(trial); why != "" {
			fault = fmt.Sprintf("trial %d %s", f.Seed+i, why)
			job.Logf("%s", fault)
			continue
		}
		row := encodeMLP(trial.Network, f.Labels, labels)
		row.Trial, row.Scaling = f.Seed+i, schemas.Scaling(scaling)
		accepted = append(accepted, row)
	}
	job.Logf("%d of %d trials accepted", len(accepted), len(trials))
	if len(accepted) < f.MinAccepted {
		return fmt.Errorf("%d of %d trials were accepted, and min_accepted is %d: %s", len(accepted), len(trials), f.MinAccepted, fault)
	}
	return errors.Join(f.Model.Write(accepted, nil), f.writeMetrics(trials, len(accepted)))
}

// memory is a rough bound: a few copies of every network's weights, and of the activity of those in training.
func (f *mlpFit) memory(set samples.Set, labels []samples.Labels) float64 {
	features, outputs := len(set.Vectors[0]), 0
	for _, l := range labels {
		outputs += len(l.Names)
	}
	if len(labels) == 0 {
		outputs = features
	}
	weights := 0.0
	units := float64(features)
	inputs := float64(features)
	for _, size := range append(slices.Clone(f.Hidden), outputs) {
		weights += float64(size) * (inputs + 8)
		units += float64(size)
		inputs = float64(size)
	}
	return 8 * (4*weights*float64(f.Trials+1) + 8*units*float64(set.Len()+8))
}

func (f *mlpFit) train(ctx context.Context, job *stage.Job, rows [][]float64, labels []samples.Labels) (trials []mlp.Trial, err error) {
	sets := make([]mlp.Labels, len(labels))
	for i, l := range labels {
		sets[i] = mlp.Labels{Classes: l.Of, Count: len(l.Names), Weight: 1}
		if len(f.Weights) > 0 {
			sets[i].Weight = f.Weights[i]
		}
	}
	var task *mlp.Task
	if len(sets) > 0 {
		task = mlp.Classify(rows, sets)
	} else {
		task, err = mlp.Autoencode(rows)
	}
	if err != nil {
		return nil, err
	}
	options := mlp.Options{Hidden: f.Hidden, Linear: f.Linear, Epochs: f.Epochs, Rate: f.Rate, Momentum: f.Momentum, Decay: f.Decay}
	trials = make([]mlp.Trial, f.Trials)
	var done atomic.Int64
	return trials, job.Parallel(ctx, len(trials), func(i int) (err error) {
		trials[i], err = task.Train(ctx, options, f.Seed+i)
		job.Progress(int(done.Add(1)), len(trials))
		return err
	})
}

// whyRejected says why a trial is dropped, if it is.
func (f *mlpFit) whyRejected(trial mlp.Trial) string {
	switch {
	case trial.Diverged || slices.ContainsFunc(trial.Network, func(l mlp.Layer) bool { return !num.Finite(l.Weights.Flat()) }):
		return "diverged; lower rate"
	case len(f.Labels) > 0 && trial.Accuracy < f.MinAccuracy:
		return fmt.Sprintf("reached a training accuracy of %.3f; add epochs or hidden units, or lower min_accuracy from %v",
			trial.Accuracy, f.MinAccuracy)
	}
	return ""
}

func (f *mlpFit) writeMetrics(trials []mlp.Trial, accepted int) error {
	var (
		metrics []schemas.Metric
		seeds   []int
		overall []bool
	)
	add := func(name string, value float64, trial int) {
		metrics = append(metrics, samples.Metric(name, value))
		seeds = append(seeds, f.Seed+trial)
		overall = append(overall, trial < 0)
	}
	if len(trials) > 0 {
		add("accepted_trials", float64(accepted), -1)
	}
	for i, trial := range trials {
		add("training_loss", trial.Loss, i)
		if len(f.Labels) > 0 {
			add("training_accuracy", trial.Accuracy, i)
		}
	}
	return f.Metrics.Write(metrics, schemas.NewTable(schemas.NewColumnWithNulls(samples.TrialColumn, seeds, overall)))
}
