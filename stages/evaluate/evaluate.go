// Package evaluate holds the kinds that measure a representation or a classifier.
package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

// Kinds lists the family.
func Kinds() []stage.Kind {
	return []stage.Kind{transferKind, nearestKind, layoutKind, orderKind, classesKind, claimsKind}
}

// A learner returns a classifier, which gives an index into the labels' names.
type learner func(rows [][]float64, labels samples.Labels) (func(x []float64) int, error)

// heldOut is the ports of a kind that teaches a classifier on some rows and counts its errors on others.
type heldOut struct {
	Train   stage.In[schemas.Features] `port:"train" doc:"The rows to learn from. If there is a column trial, each trial is learnt and tested on its own."`
	Test    stage.In[schemas.Features] `port:"test" doc:"The rows to test on, with the same trials."`
	Metrics stage.Out[schemas.Metric]  `port:"metrics" doc:"The share of test rows that are misclassified, for each trial."`
}

func (h *heldOut) measure(ctx context.Context, job *stage.Job, metric, label string, learn learner) error {
	train, taught, err := readTrials(ctx, &h.Train, "train")
	if err != nil {
		return err
	}
	test, tested, err := readTrials(ctx, &h.Test, "test")
	if err != nil {
		return err
	}
	metrics := make([]schemas.Metric, len(test))
	err = job.Parallel(ctx, len(test), func(t int) error {
		same := slices.Index(taught, tested[t])
		switch {
		case len(train) == 0:
			return errors.New("input train has no rows")
		case same < 0:
			return fmt.Errorf("inputs train and test must have the same trials; they have %q and %q", taught, tested)
		}
		rate, err := errorRate(ctx, train[same], test[t], label, learn)
		metrics[t] = samples.Metric(metric, rate)
		return err
	})
	if err != nil {
		return err
	}
	var trials []*schemas.Table
	for _, trial := range test {
		if column, err := trial.Others.Select(samples.TrialColumn); err == nil {
			trials = append(trials, column.Slice(0, 1))
		}
	}
	others, err := schemas.Concat(trials...)
	if err != nil {
		return err
	}
	return h.Metrics.Write(metrics, others)
}

func readTrials(ctx context.Context, in *stage.In[schemas.Features], port string) (trials []samples.Set, names []string, err error) {
	set, err := samples.ReadToLearn(ctx, in)
	if err == nil {
		trials, names, err = set.Trials()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s rows: %w", port, err)
	}
	return trials, names, nil
}

func errorRate(ctx context.Context, train, test samples.Set, label string, learn learner) (float64, error) {
	taught, err := samples.ReadLabels(train.Others, label)
	if err != nil {
		return 0, fmt.Errorf("train rows: %w", err)
	}
	truth, err := samples.ReadLabels(test.Others, label)
	if err == nil {
		err = samples.Check(test.Vectors[0], len(train.Vectors[0]))
	}
	if err != nil {
		return 0, fmt.Errorf("test rows: %w", err)
	}
	classify, err := learn(train.Vectors, taught)
	if err != nil {
		return 0, err
	}
	wrong := 0
	for i := 0; i < test.Len() && ctx.Err() == nil; i++ {
		if !nfc.Equal(taught.Names[classify(test.Vectors[i])], truth.Names[truth.Of[i]]) {
			wrong++
		}
	}
	return float64(wrong) / float64(test.Len()), ctx.Err()
}
