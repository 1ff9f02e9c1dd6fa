package scale

import (
	"context"
	"errors"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/scale"
)

var fitKind = stage.Define[fit]("scale.fit",
	"Finds the scaling that standardises each feature: (x - mean) / (sd + floor·mean(sd)). The sd divides by n.")

type fit struct {
	Features   stage.In[schemas.Features] `port:"features" doc:"The training rows."`
	Model      stage.Out[schemas.Scaling] `port:"model" doc:"The means and divisors, as one row."`
	Floor      float64                    `param:"floor" default:"0.001" min:"0" max:"1e6" doc:"Keeps a nearly constant feature from being blown up; 0 gives plain z-scores."`
	UnitLength bool                       `param:"unit_length" default:"true" doc:"Also divide by one number, so that the rows' root mean square length is 1."`
}

func (f *fit) Run(ctx context.Context, _ *stage.Job) error {
	set, err := samples.ReadToLearn(ctx, &f.Features)
	if err != nil {
		return err
	}
	if set.Len() == 0 {
		return errors.New("there are no rows to fit")
	}
	model, err := scale.Fit(set.Vectors, f.Floor, f.UnitLength)
	if err != nil {
		return err
	}
	return f.Model.Write([]schemas.Scaling{schemas.Scaling(model)}, nil)
}
