// Package network holds the kinds that train and run multilayer perceptrons and RBF networks.
package network

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/scale"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{mlpFitKind, mlpApplyKind, rbfFitKind, rbfApplyKind} }

// predicted starts the name of a column of predicted classes.
const predicted = "predicted_"

func readLabelled(ctx context.Context, job *stage.Job, in *stage.In[schemas.Features],
	columns ...string) (samples.Set, []samples.Labels, error) {
	all, err := samples.ReadToLearn(ctx, in)
	if err != nil {
		return all, nil, err
	}
	set, labels, err := all.Labelled(columns...)
	if err == nil && set.Len() < all.Len() {
		job.Logf("%d of %d rows lack a label, and are left out", all.Len()-set.Len(), all.Len())
	}
	return set, labels, err
}

// scaled is the parameter of a network that keeps the scaling of its inputs in its model.
type scaled struct {
	Scale string `param:"scale" default:"each" oneof:"each together none" doc:"each standardises the inputs as scale.fit does by default; together centres them and divides all by one number, which keeps their shape. The model holds the scaling."`
}

func (s scaled) fitScaling(rows [][]float64) (scale.Model, error) {
	switch s.Scale {
	case "none":
		return scale.Identity(len(rows[0])), nil
	case "together":
		return scale.FitTogether(rows)
	}
	return scale.Fit(rows, scale.DefaultFloor, true)
}

// stream writes what change makes of a few rows at a time. There is at least one call, which may have no rows.
func stream(ctx context.Context, job *stage.Job, in *stage.In[schemas.Features], features int, out *stage.Out[schemas.Features],
	change func(samples.Set) (samples.Set, error),
) error {
	const piece = 128
	reader, err := in.Open()
	if err != nil {
		return err
	}
	for batch, err := range in.Batches(ctx) {
		if err != nil {
			return err
		}
		set, err := samples.FromBatch(batch, features)
		if err != nil {
			return err
		}
		for from := 0; from == 0 || from < set.Len(); from += piece {
			to := min(from+piece, set.Len())
			changed, err := change(samples.Set{Vectors: set.Vectors[from:to], Others: set.Others.Slice(from, to)})
			if err != nil {
				return err
			}
			if err := changed.Write(out); err != nil {
				return err
			}
			job.Progress(batch.First+to, reader.Len())
		}
	}
	return nil
}
