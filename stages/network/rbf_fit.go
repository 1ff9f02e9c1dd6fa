package network

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/rbf"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var rbfFitKind = stage.Define[rbfFit]("rbf.fit", "Trains a network of Gaussian radial basis functions to name each row's class. "+
	"It has a bias and one output a class, whose weights are found by least squares.")

type rbfFit struct {
	Features stage.In[schemas.Features] `port:"features" doc:"The training rows. One that lacks its label is left out."`
	Centres  stage.In[schemas.Features] `port:"centres,optional" doc:"Where to put the units, unscaled. Left out, one on each training row."`
	Model    stage.Out[schemas.RBF]     `port:"model" doc:"The network, as one row."`
	Label    string                     `param:"label" default:"class" doc:"The column of classes."`
	Width    float64                    `param:"width" default:"1" above:"0" doc:"The units' σ, as a multiple of the mean distance between training rows."`
	Ridge    float64                    `param:"ridge" default:"0" min:"0" doc:"The penalty on squared weights. With 0 they come from the pseudoinverse."`
	scaled
}

func (f *rbfFit) Run(ctx context.Context, job *stage.Job) error {
	set, labels, err := readLabelled(ctx, job, &f.Features, f.Label)
	if err != nil {
		return err
	}
	if set.Len() == 0 {
		return errors.New("there are no labelled rows to train on")
	}
	centres := set
	if f.Centres.Connected() {
		batch, err := f.Centres.Read(ctx)
		if err != nil {
			return err
		}
		centres, err = samples.FromBatch(batch, len(set.Vectors[0]))
		if err != nil {
			return fmt.Errorf("input centres: %w", err)
		}
		if centres.Len() == 0 {
			return errors.New("input centres has no rows")
		}
	}
	if err := job.Need(rbf.Memory(set.Len(), centres.Len()), fmt.Sprintf("%d rows with %d centres", set.Len(), centres.Len())); err != nil {
		return err
	}
	scaling, err := f.fitScaling(set.Vectors)
	if err != nil {
		return err
	}
	classes := labels[0]
	network, err := rbf.Fit(scaling.ApplyAll(set.Vectors), classes.Of,
		len(classes.Names), scaling.ApplyAll(centres.Vectors), f.Width, f.Ridge)
	if err != nil {
		return err
	}
	return f.Model.Write([]schemas.RBF{{
		Scaling: schemas.Scaling(scaling), Centres: slices.Concat(network.Centres...), Sigma: network.Sigma,
		Weights: slices.Concat(network.Weights...), Label: f.Label, Classes: classes.Names,
	}}, nil)
}
